"""pyRDDLGym is an independent implementation: from the same states, both must do the same."""

import numpy as np
import pytest
from support import SHARED, needs_shared

from rrl_ros.domains.service_robot import generate
from rrl_ros.files import bundled
from rrl_ros.rddl.problem import load_problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.writer import instance_text

pyRDDLGym = pytest.importorskip("pyRDDLGym")


def compare(domain, instance, steps=60):
    ours, random = Simulator(load_problem(domain, instance)), np.random.default_rng(0)
    theirs = pyRDDLGym.make(str(domain), str(instance), enforce_action_constraints=True)
    state, _ = theirs.reset(seed=0)
    assert ours.describe(ours.state) == state
    for _ in range(steps):
        before = ours.state = ours.read(state)
        legal = ours.legal_actions()
        for action in {*legal[:8], *random.choice(len(ours.actions), 8)}:
            prepared = theirs.sampler.prepare_actions_for_sim(as_dict(ours, action))
            assert theirs.sampler.check_action_preconditions(prepared, silent=True) == (
                action in legal
            )
        # Choosing the kind of action first reaches the rarer ones.
        kind = random.choice([*{ours.actions[each].name: None for each in legal}])
        action = random.choice([each for each in legal if ours.actions[each].name == kind])
        state, reward, _, over, _ = theirs.step(as_dict(ours, action))
        possible = np.zeros(len(before), bool)
        for _ in range(1000):
            ours.state = before
            assert ours.step([action]) == pytest.approx(reward)
            if (possible := possible | (ours.state == ours.read(state))).all():
                break
        assert possible.all()
        if over:
            state, _ = theirs.reset()


def as_dict(simulator, action):
    return {simulator.actions[action].key: True} if action else {}


@pytest.mark.parametrize("seed", range(3))
def test_our_service_robot(tmp_path, seed):
    (instance := tmp_path / "instance.rddl").write_text(instance_text(generate(seed, 2, 4, 2)))
    compare(bundled("rddl/service_robot/domain.rddl"), instance, steps=200)


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "service_robot/sr3_01",
        "recon/rc3",
        "robot_fetch/rf1",
        "robot_inspection/ri1",
        "triangle_tireworld/tt3",
    ],
)
def test_the_thesis_domains(name):
    instance = SHARED / "rddl" / f"{name}.rddl"
    compare(instance.with_name("domain.rddl"), instance)
