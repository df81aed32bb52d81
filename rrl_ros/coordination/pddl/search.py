"""One search for a temporal plan, in a process of its own and with a deadline."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

from pydantic import TypeAdapter

from rrl_ros.coordination.pddl.plans import Answer, Feedback, Setting
from rrl_ros.errors import InputError
from rrl_ros.installation.needs import PDDL

QUESTION, ANSWER = TypeAdapter(tuple[Setting, Feedback]), TypeAdapter(Answer)
_OVERHEAD = 30.0
"""The most seconds beside the search's own: to start, to read the files and to map the plan."""
_ENVIRONMENT = {
    "no_grpc_proxy": "127.0.0.1",  # or gRPC would ask a proxy for the way to Aries's server
    "ARIES_ROLL": "false",  # Aries 0.5 crashes as it merges moves that have a static condition
    "PYTHONUTF8": "1",
}


class Search:
    def __init__(self, setting: Setting, feedback: Feedback) -> None:
        PDDL.require()
        self.feedback, self._items, self._heard = feedback, setting.items, b""
        self._deadline = time.monotonic() + setting.seconds + _OVERHEAD
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rrl_ros.coordination.pddl.solving"],
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True, bufsize=0,
        )  # fmt: skip
        assert self._process.stdin and self._process.stdout
        self._output = self._process.stdout
        os.set_blocking(self._output.fileno(), False)
        self._process.stdin.write(QUESTION.dump_json((setting, feedback)) + b"\n")

    def poll(self) -> Answer | None:
        """None until the search is over. It never waits."""
        is_over = self._process.poll() is not None or time.monotonic() > self._deadline
        self._heard += self._output.read() or b""
        has_answered = self._heard.endswith(b"\n")
        if not (has_answered or is_over):
            return None
        self.close()
        if not has_answered:
            return Answer(None, self._items, "the planner did not answer")
        return ANSWER.validate_json(self._heard.splitlines()[-1])

    def close(self) -> None:
        """Ends Aries's server too, which is in the same group."""
        with self._process, suppress(ProcessLookupError):
            if not self._output.closed:
                os.killpg(self._process.pid, signal.SIGKILL)


def first_answer(setting: Setting, feedback: Feedback) -> Answer:
    """Waits for it, and refuses files with a mistake."""
    with closing(Search(setting, feedback)) as search:
        while not (answer := search.poll()):
            time.sleep(0.02)
    if answer.mistake:
        raise InputError(answer.cause, answer.mistake)
    return answer
