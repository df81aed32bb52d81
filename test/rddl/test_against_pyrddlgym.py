"""pyRDDLGym is an independent implementation: from the same states, both must do the same.

It plays a trajectory. At each step we draw many outcomes of the same state and action, with both
of our engines. Where those are all alike, its outcome must be the same. Elsewhere, its deviations
from our mean and variance must add up to no more than chance explains.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from support import SHARED

from rrl_ros.files import bundled
from rrl_ros.gym import RddlVectorEnv
from rrl_ros.rddl.engine import Counter
from rrl_ros.rddl.problem import load_problem
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator

pyRDDLGym = pytest.importorskip("pyRDDLGym")
COMPETITIONS = Path(pytest.importorskip("rddlrepository").__file__).parent / "archive/competitions"
BEYOND_PYRDDLGYM = {
    SHARED / "rddl/academic_advising": "it stops on 0 / 0 in a branch that is not taken",
    SHARED / "rddl/blocks_world": "it cannot parse a unary plus",
}


def instances(root):
    folders = (
        each.parent for each in sorted(root.rglob("domain.rddl")) if "POMDP" not in str(each)
    )
    return [
        [each for each in sorted(folder.glob("*.rddl")) if each.stem != "domain"]
        for folder in folders
    ]


ROOTS = (
    bundled("rddl"),
    SHARED / "rddl",
    *(COMPETITIONS / f"IPPC{year}" for year in (2011, 2014, 2018)),
)
BY_DOMAIN = [each for root in ROOTS for each in instances(root)]


def pytest_generate_tests(metafunc):
    if "instance" in metafunc.fixturenames:
        chosen = [each for files in BY_DOMAIN for each in files]
        if not metafunc.config.getoption("exhaustive"):
            chosen = [
                files[0] for files in BY_DOMAIN if len(files) > 1 or files[0].parent.name == "p1"
            ]
        metafunc.parametrize("instance", chosen, ids=lambda path: "/".join(path.parts[-4:]))


def test_all_320_competition_instances_are_found():
    assert sum(COMPETITIONS in each.parents for files in BY_DOMAIN for each in files) == 320


def test_it_loads_and_random_actions_are_legal(instance):
    simulator = Simulator(load_problem(instance.with_name("domain.rddl"), instance))
    for batch in (1, 2):
        assert play_baseline(simulator, 2, random=True, batch=batch)[1] > 0
    assert simulator.count(Counter.ILLEGAL) == simulator.count(Counter.APPROXIMATE) == 0


class Outcomes:
    """Rows of the next state, with the reward as one more column."""

    def __init__(self, domain, instance):
        self.simulator, self.lanes = (
            Simulator(load_problem(domain, instance)),
            RddlVectorEnv(domain, instance, 448),
        )
        self.lanes.reset(seed=0)

    def draw(self, state, actions):
        rows, lanes = [], self.lanes
        for _ in range(64):
            self.simulator.state = state
            reward = self.simulator.step(actions)
            rows.append([*self.simulator.state, reward])
        lanes._rows.states[:] = state
        actors, nobody = (
            np.arange(lanes.num_envs).repeat(len(actions)),
            np.zeros(lanes.num_envs, bool),
        )
        lanes._advance(
            actors, np.resize(actions, len(actors)).astype(int), resetting=nobody, resting=nobody
        )
        return np.vstack((rows, np.column_stack((lanes._rows.states, lanes._rows.rewards))))


def test_it_agrees_with_pyrddlgym(instance):
    if reason := BEYOND_PYRDDLGYM.get(instance.parent):
        pytest.skip(reason)
    domain, random = instance.with_name("domain.rddl"), np.random.default_rng(0)
    outcomes, theirs = Outcomes(domain, instance), pyRDDLGym.make(str(domain), str(instance))
    ours, scores = outcomes.simulator, defaultdict(list)
    names = np.array([*(each.name for each in ours.names.variables), "reward"])
    state = ours.names.read(theirs.reset(seed=0)[0])
    assert state.tolist() == ours.state.tolist()
    for _ in range(40):
        ours.state = state
        if "state-action-constraints" not in domain.read_text(errors="replace"):  # it ignores them
            compare_legality(ours, theirs, state, random)
        actions = ours.random_action()
        described, reward, terminated, truncated, _ = theirs.step(
            ours.names.describe_action(actions)
        )
        seen, drawn = np.append(ours.names.read(described), reward), outcomes.draw(state, actions)
        for _ in range(200):  # a rare outcome looks impossible at first
            if not (
                unexplained := (drawn.std(axis=0) < 1e-9) & ~np.isclose(drawn[0], seen, atol=1e-6)
            ).any():
                break
            drawn = np.vstack((drawn[:512], outcomes.draw(state, actions)))
        assert not unexplained.any(), names[unexplained]
        for name in set(names):
            columns = names == name
            totals = drawn[:, columns].sum(axis=1)
            scores[name].append((seen[columns].sum() - totals.mean(), totals.var()))
        ours.state = state = seen[:-1]
        assert ours.terminal == terminated
        if terminated or truncated:
            state = ours.names.read(theirs.reset()[0])
    for name, steps in scores.items():
        deviation, variance = np.sum(steps, axis=0)
        largest = max(abs(each) for each, _ in steps)  # one rare outcome proves nothing
        assert abs(deviation) <= 4.5 * np.sqrt(variance) + largest + 1e-6, name


def compare_legality(ours, theirs, state, random):
    def is_legal_there(actions):
        prepared = theirs.sampler.prepare_actions_for_sim(ours.names.describe_action(actions))
        return theirs.sampler.check_action_preconditions(prepared, silent=True)

    legal, count = ours.legal_actions(), len(ours.names.actions)
    for action in {*random.permutation(legal)[:2], *random.integers(count, size=2)}:
        assert is_legal_there([action]) == (action in legal)
    together = ours.random_action()
    assert is_legal_there(together)
    changed = {*together} ^ {random.integers(1, count)}
    if len(changed) <= ours.engine.concurrency:
        before = ours.count(Counter.ILLEGAL)
        ours.step(changed)
        assert is_legal_there(changed) == (ours.count(Counter.ILLEGAL) == before)
        ours.state = state
