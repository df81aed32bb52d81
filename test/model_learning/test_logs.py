import json
import re

import pytest
from support import LAMPS, rrl, rrl_json

from rrl_ros.errors import InputError
from rrl_ros.model_learning.history import load_histories
from rrl_ros.model_learning.logs import read_log

DECLARATIONS = re.sub(r"cpfs \{.*?\n\}", "reward = 0;\n}", LAMPS, count=1, flags=re.DOTALL)
STEP = {"state": ["lit___attic"], "action": ["press___hall"], "reward": -0.5}
STEP["next_state"] = {"lit___attic": True, "lit___hall": True, "lit___porch": False}


@pytest.fixture
def lamps(tmp_path):
    (path := tmp_path / "lamps.rddl").write_text(LAMPS)
    return path


def steps_in(text, lamps):
    (log := lamps.with_name("log.jsonl")).write_bytes(text.encode())
    read_log(log, histories := load_histories(lamps, [lamps], ()))
    return histories["lamps"].steps


def test_a_log_and_the_declarations_alone_give_the_model_that_the_simulator_does(lamps, tmp_path):
    lamps.write_text(LAMPS.replace("BROKEN(attic);", ""))
    first, second, log = (tmp_path / each for each in ("new/a.rddl", "b.rddl", "log.jsonl"))
    result = rrl_json(
        "learn-model", lamps, lamps, "--transitions", 80, "--out", first, "--save-log", log
    )
    assert (result["variational_distance"], result["rewards_right"], result["transitions"]) == (
        0,
        1,
        160,
    )
    (bare := tmp_path / "bare/lamps.rddl").parent.mkdir()
    bare.write_text(DECLARATIONS.replace("BROKEN(attic);", ""))
    result = rrl_json("learn-model", bare, bare, "--log", log, "--out", second)
    assert (result["variational_distance"], result["legality_right"]) == (None, 1)
    assert first.read_text() == second.read_text()


def test_a_reward_on_only_some_lines_is_ambiguous(lamps):
    silent = {key: value for key, value in STEP.items() if key != "reward"}
    refused = {"state": [], "action": "press___attic", "refused": True}
    assert len(steps_in(f"{json.dumps(STEP)}\n{json.dumps(refused)}", lamps)) == 2
    with pytest.raises(InputError, match="only some lines"):
        steps_in(f"{json.dumps(STEP)}\n{json.dumps(silent)}", lamps)


def test_it_never_overwrites_what_it_reads(lamps):
    done = rrl("learn-model", lamps, lamps, "--out", lamps)
    assert (done.returncode, lamps.read_text()) == (2, LAMPS)


def test_facts_are_a_list_or_a_dictionary_however_the_file_was_saved(lamps):
    line = json.dumps(STEP)
    first, second = steps_in(f"\ufeff{line}\r\n\r\n  {line}", lamps)
    assert (first.state.tolist(), second.next_state.tolist()) == ([0, 0, 1], [1, 0, 1])
    assert (first.actions.tolist(), first.reward, first.legal) == ([1], -0.5, None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"state": ["lit___hal"]}, "did you mean 'lit___hall'"),
        ({"state": {"lit___hall": "no"}}, "is of type bool"),
        ({"action": ["push___hall"]}, "did you mean 'press___hall'"),
        ({"action": {"press___hall": [1]}}, "cannot be"),
        ({"rewards": 1}, "did you mean 'reward'"),
        ({"reward": float("nan")}, "finite"),
        ({"instance": "other"}, "must be one of lamps"),
        ({"next_state": None}, "next_state"),
        ({"reward": 1e308}, "reward"),
        ({"state": ["WANTED___attic"]}, "no state variable"),
        ({"legal": ["press___porch"]}, "among those in 'legal'"),
        ({"action": ["press___hall", "press___porch"]}, "max-nondef-actions is 1"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(lamps, change, cause):
    with pytest.raises(InputError, match=f"log.jsonl:2: .*{cause}"):
        steps_in(f"{json.dumps(STEP)}\n{json.dumps(STEP | change)}\n", lamps)


@pytest.mark.parametrize(
    ("text", "cause"), [("\n", "empty"), ('{"state": [', "on each line"), ("[]", "on each line")]
)
def test_a_file_that_is_no_log(lamps, text, cause):
    with pytest.raises(InputError, match=cause):
        steps_in(text, lamps)
