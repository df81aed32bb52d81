"""The inspection example's policy at work, with its own domain standing in for the robot."""

from dataclasses import replace
from random import Random

import pytest

pytest.importorskip("rclpy")

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.learning.storage import load
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.robot_jobs.foreman import Foreman, JobOver
from rrl_ros.robot_jobs.patterns import split
from rrl_ros.robot_jobs.reading import read_job
from rrl_ros.robot_jobs.training import policy_folder, train_for

AT_THE_RADIO = ["robot_at(tiago, radio)", "undocked(tiago)", "localised(tiago)"]


@pytest.fixture(scope="module")
def job():
    return read_job(bundled("examples/inspection/job.yaml"))


@pytest.fixture(scope="module")
def policy(job):
    if not policy_folder(job).exists():
        train_for(job)
    return load(policy_folder(job))


def hiding_things_at_random(job, random):
    problem, instance = job.problem, job.problem.instance
    model = next(e for e in job.examples[0].instance.non_fluents if e.fluent == "OBJECT_AT")
    places = [(each, random.choice(problem.objects["waypoint"])) for each in problem.objects["obj"]]
    facts = [*instance.non_fluents, *(replace(model, objects=each) for each in places)]
    return replace(problem, instance=replace(instance, non_fluents=facts))


def play(foreman, world):
    def facts():
        return frozenset(
            e for e, is_true in zip(world.names.variables, world.state, strict=True) if is_true
        )

    try:
        while True:
            action = foreman.decide(facts(), 0.0).action
            world.step([] if action == NOTHING else [world.names.actions.index(action)])
            foreman.report(facts(), 1.0, "")
    except JobOver as cause:
        return foreman.finish(facts(), str(cause))


def test_it_finds_objects_wherever_they_are(job, policy):
    results = []
    for seed in range(20):
        world = Simulator(hiding_things_at_random(job, Random(seed)))
        world.seed(seed)
        results.append(play(Foreman(job, policy, seed), world))
    assert sum(each["done"] for each in results) >= 19


def test_a_low_battery_sends_it_to_its_dock(job, policy):
    facts = frozenset(map(split, [*AT_THE_RADIO, "has_energy(tiago)", "low_energy(tiago)"]))
    assert Foreman(job, policy).decide(facts, 0.0).action == split("move(tiago, charger)")


@pytest.mark.parametrize(("sent", "is_done"), [(3, True), (2, False)])
def test_to_be_stranded_is_a_failure_only_while_a_goal_is_unmet(job, policy, sent, is_done):
    told = [f"object_info_received({each})" for each in job.problem.objects["obj"][:sent]]
    foreman, facts = Foreman(job, policy), frozenset(map(split, AT_THE_RADIO + told))
    with pytest.raises(JobOver) as over:
        foreman.decide(facts, 0.0)
    result = foreman.finish(facts, str(over.value))
    assert (result["done"], "dead end" in result["cause"]) == (is_done, not is_done)


def test_a_policy_that_saw_what_the_job_hides_is_refused(job, policy):
    hiding_more = replace(job, spec=job.spec.model_copy(update={"hide": ("OBJECT_AT", "DOCK_AT")}))
    with pytest.raises(InputError, match="trained to see 'DOCK_AT'"):
        Foreman(hiding_more, policy)
