"""The process that plans: a question on standard input, and the answer on standard output."""

import os
import signal
import sys
import threading

from rrl_ros.coordination.pddl.aries import check_support, plan_for
from rrl_ros.coordination.pddl.extraction import deliveries_in
from rrl_ros.coordination.pddl.mapping import PddlMapping
from rrl_ros.coordination.pddl.plans import Answer, Feedback, Setting
from rrl_ros.coordination.pddl.reading import read_problem
from rrl_ros.coordination.pddl.search import ANSWER, QUESTION
from rrl_ros.coordination.pddl.simplifying import simplified
from rrl_ros.coordination.pddl.updating import updated
from rrl_ros.errors import InputError, Location


def _answer(setting: Setting, feedback: Feedback) -> Answer:
    mapping = PddlMapping(setting)
    original = simplified(read_problem(mapping), Location(mapping.problem))
    check_support(original, Location(mapping.domain))
    problem, hopeless = updated(original, mapping, setting, feedback)
    items = tuple(each for each in mapping.names.values() if each in setting.items)
    plan = plan_for(problem, len(items), setting.seconds, Location(mapping.domain))
    if plan is not None:
        return Answer(deliveries_in(plan, original, mapping, feedback), (*sorted(hopeless),))
    strays = [each.name for each in problem.all_objects if each.name not in mapping.names]
    hint = f" (the scenario has nothing for {', '.join(strays)})" * bool(strays)
    return Answer(None, items, f"Aries found none within {setting.seconds:g} s{hint}")


def _end() -> None:
    """The group is this process and Aries's server."""
    os.killpg(os.getpid(), signal.SIGKILL)


def _end_with_the_parent() -> None:
    """However that ends, its pipe closes."""
    sys.stdin.read()
    _end()


def main() -> None:
    setting, feedback = QUESTION.validate_json(sys.stdin.readline())
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    try:
        answer = _answer(setting, feedback)
    except InputError as error:
        answer = Answer(cause=error.cause, mistake=error.at)
    except Exception as error:  # unified-planning has many ways to refuse a construct
        cause = f"cannot plan with this PDDL: {type(error).__name__}: {str(error)[:300]}"
        answer = Answer(cause=cause, mistake=Location(setting.mapping))
    try:
        print(ANSWER.dump_json(answer).decode(), flush=True)
    finally:
        _end()


if __name__ == "__main__":
    main()
