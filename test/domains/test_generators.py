from collections import Counter, deque
from random import Random

import pytest
from scipy import stats

from rrl_ros.domains.blocks_world import random_towers
from rrl_ros.domains.generators import SIZES, generate
from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.writer import instance_text


@pytest.mark.parametrize("name", SIZES)
def test_each_bundled_instance_is_its_generators_with_seed_0(name):
    assert bundled(f"rddl/{SIZES[name][0]}/{name}.rddl").read_text() == instance_text(
        generate(name, 0)
    )


@pytest.mark.parametrize(
    ("name", "actions", "horizon"),
    [("sr1", 41, 20), ("sr2", 156, 40), ("sr3", 156, 60), ("rf1", 37, 30), ("rf2", 132, 40), ("rc3", 28, 40),
     ("rc6", 38, 50), ("tt3", 242, 40), ("tt6", 814, 40), ("aa3", 16, 40), ("aa5", 21, 40)],
)  # fmt: skip
def test_sizes_are_those_of_the_thesis(name, actions, horizon):
    simulator = Simulator(generate(name, 3))
    assert (simulator.action_count, simulator.engine.horizon) == (actions, horizon)


@pytest.mark.parametrize(
    ("name", "options", "least_return"),
    [
        ("sr1", {}, 25), ("rf1", {"items": 2, "places": 3}, 25), ("ri1", {"objects": 1, "places": 3}, 10),
        ("rc3", {"objects": 1, "side": 2}, 12), ("tt3", {}, 90), ("aa3", {"courses": 5, "required": 2}, -25),
        ("on5", {}, -8), ("stack5", {}, -8), ("unstack5", {}, -4), ("clear5", {}, -4),
    ],
)  # fmt: skip
def test_a_search_reaches_a_rewarding_terminal_state(name, options, least_return):
    simulator = Simulator(generate(name, 1, options))
    frontier, seen = deque([(simulator.state, 0)]), set()
    assert not simulator.terminal
    while frontier:
        state, earned = frontier.popleft()
        simulator.state = state
        for action in [*simulator.legal_actions()] * 3:
            simulator.state = state
            total = earned + simulator.step([action])
            if simulator.terminal and total >= least_return:
                return
            if not simulator.terminal and (key := simulator.state.tobytes()) not in seen:
                seen.add(key)
                frontier.append((simulator.state, total))
    pytest.fail("no such state was reached")


def test_all_13_states_of_three_blocks_are_as_likely():
    random = Random(0)
    drawn = Counter(frozenset(map(tuple, random_towers(random, [*"abc"]))) for _ in range(5000))
    assert len(drawn) == 13
    assert stats.chisquare([*drawn.values()]).pvalue > 0.001


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("recn", {}, "did you mean 'recon'"),
        ("recon", {"size": "3"}, "it has side, objects"),
        ("recon", {"side": "wide"}, "side=wide"),
        ("rf1", {"items": "5"}, "more places than items"),
    ],
)
def test_a_bad_size_is_refused(name, options, cause):
    with pytest.raises(InputError, match=cause):
        generate(name, 0, options)
