"""Reading a job file, and what it makes of messages and results."""

import shutil
from dataclasses import replace

import pytest
from lamps import write_job
from support import LAMPS, rrl, rrl_json

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseWithCovarianceStamped
from rrl_msgs.action import Act
from rrl_msgs.msg import Beliefs, Fact
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float64

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.robot_jobs.facts import Facts
from rrl_ros.robot_jobs.patterns import split
from rrl_ros.robot_jobs.problems import dealt_anew
from rrl_ros.robot_jobs.reading import read_job
from rrl_ros.robot_jobs.training import policy_folder
from rrl_ros.robot_runs.preparation import prepare
from rrl_ros.robot_runs.processes import Roster, RunOptions, Sim

EXAMPLE = bundled("examples/inspection")


@pytest.fixture(scope="module")
def job():
    return read_job(EXAMPLE / "job.yaml")


@pytest.fixture
def edited(tmp_path):
    def edited(old, new):
        file = shutil.copytree(EXAMPLE, tmp_path / "my job") / "job.yaml"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))
        return file

    return edited


def holding(facts, name):
    return {", ".join(each.objects) for each in facts.now if each.name == name}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("instance: plant.rddl", "instance: plan.rddl", "plan.rddl"),
        ("hide: OBJECT_AT", "hide: OBJECTS_AT", "did you mean 'OBJECT_AT'"),
        ("notes:", "note:", "unknown key 'note'; did you mean 'notes'"),
        ("surveyed(?waypoint):", "surveyed(?place):", "named after their types"),
        ("object_found'(?obj)", "object_fund'(?obj)", "did you mean 'object_found'"),
        ("power: power.py", "power: pwr.py", "there is no program 'pwr.py'"),
        ("msg/BatteryState", "msg/Battery", "did you mean 'BatteryState'"),
        ("std_msgs/msg/Bool", "my_msgs/msg/Bool", "no package 'my_msgs'"),
        ("{topic: docked,", "{topic: dockd,", "did you mean 'docked'"),
        ("percentage, below", "percent, below", "did you mean 'percentage'"),
        ("data, below: 1.0", "data", "needs 'equals', 'above' or 'below'"),
        ("until: 0.9", "until: 0.1", "'until' needs"),
        ("localised(tiago)", "localised(rover)", "no robot called 'rover'"),
        ("localised(tiago)", "localised(tiago, ?w)", "takes (robot), not 2"),
        ("localised(tiago)", "robot_at(tiago, pump)", "already covered by"),
        ("server: survey", "server: my survey", "no ROS name"),
        ("place: ?w", "plac: ?w", "did you mean 'place'"),
        ("place: ?w", "place: ?v", "not an argument of this action"),
        ("place: ?w", "timeout: soon", "expected double, not 'soon'"),
        ("{objects: radio}", "{objects: ?o}", "needs quotes"),
        ("- seen_at(?found, ?w)", "- seen_at(?o, ?w)", "?o is neither an argument"),
        ("adds: object_inspected(?o)", "adds: docked(tiago)", "comes from 'facts'"),
    ],
)
def test_a_mistake_is_named_with_its_line(edited, old, new, cause):
    file = edited(old, new)
    with pytest.raises(InputError) as caught:
        read_job(file)
    assert cause in caught.value.cause
    assert caught.value.at.file == file
    assert new in file.read_text().splitlines()[caught.value.at.line - 1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("undock(tiago): {", "no server does undock"),
        ("localised(tiago): {", "no topic gives localised"),
    ],
)
def test_nothing_may_be_left_unmapped(edited, line, cause):
    with pytest.raises(InputError, match=cause):
        read_job(edited(line, "# "))


def test_a_domain_that_a_robot_cannot_act_out_is_refused(tmp_path):
    both = LAMPS.replace("max-nondef-actions = 1", "max-nondef-actions = 2")
    with pytest.raises(InputError, match="one action at a time"):
        read_job(write_job(tmp_path, domain=both))


def test_check_takes_jobs_and_scenarios(tmp_path):
    files = rrl_json("check", EXAMPLE / "job.yaml", EXAMPLE / "plant.yaml")["files"]
    assert files[str(EXAMPLE / "job.yaml")] == {"topics": 4, "action_servers": 8, "nodes": 2}
    done = rrl("check", write_job(tmp_path, (", attic: [5, 6]", "")))
    assert done.returncode == 2
    assert "job.yaml:15: the lookup 'switches' lacks 'attic'" in done.stderr


def test_a_threshold_has_hysteresis_and_ignores_what_was_not_measured(job):
    facts, low = Facts(job), []
    for charge in (0.6, 0.4, 0.6, float("nan"), 0.95, 0.6):
        facts.hear("battery", BatteryState(percentage=charge))
        low.append(bool(holding(facts, "low_energy")))
    assert low == [False, True, True, True, False, False]


def test_facts_follow_their_topics(job):
    facts = Facts(job)
    told = [("robot_at", "pump"), ("robot_at", "tiago"), ("object_at", "pump")]
    facts.hear("beliefs", Beliefs(facts=[Fact(predicate=p, objects=["tiago", w]) for p, w in told]))
    facts.hear("docked", Bool(data=False))
    assert {*map(str, facts.now)} == {
        "has_energy(tiago)",
        "robot_at(tiago, pump)",
        "undocked(tiago)",
    }
    facts.hear("beliefs", Beliefs())
    facts.hear("docked", Bool(data=True))
    assert {*map(str, facts.now)} == {"has_energy(tiago)", "docked(tiago)"}


def test_a_pose_gives_the_nearest_place(tmp_path):
    kind = ("sensor_msgs/msg/JointState", "geometry_msgs/msg/PoseWithCovarianceStamped")
    job = read_job(write_job(tmp_path, kind, ("field: name", "nearest: switches, within: 1")))
    facts, message, places = Facts(job), PoseWithCovarianceStamped(), []
    message.pose.pose.position.y = 2.0
    for message.pose.pose.position.x in (2.1, 1.9, 2.1, 2.3):
        facts.hear("lit", message)
        places.append(holding(facts, "lit"))
    assert places == [set(), {"hall"}, {"hall"}, set()]


@pytest.mark.parametrize(("error", "surveyed"), [(0.0, {"pump"}), (2.0, set())])
def test_a_result_adds_facts_about_the_objects_that_it_names(job, error, surveyed):
    facts = Facts(job)
    facts.hear("calibration_error", Float64(data=error))
    facts.remember(split("survey(tiago, pump)"), Act.Result(objects=["valve", "cat"]), facts.now)
    assert (holding(facts, "seen_at"), holding(facts, "surveyed")) == ({"valve, pump"}, surveyed)


def test_a_success_that_is_not_as_expected_is_a_failure(tmp_path):
    [order] = read_job(write_job(tmp_path, ("timeout: 60", "expect: {error_code: 0}"))).orders
    assert order.fault_in(order.type.Result()) == ""
    assert order.fault_in(order.type.Result(error_code=7)) == "its error_code was 7"


def test_hidden_facts_are_dealt_anew_for_training_and_kept_from_the_robot(job):
    def hidden(problem):
        return frozenset(e.objects for e in problem.instance.non_fluents if e.fluent == "OBJECT_AT")

    assert len({*map(hidden, dealt_anew(job.examples, job.spec.hide))}) > 12
    assert not hidden(job.problem)


def test_a_policy_is_kept_until_what_it_learned_from_changes(job, edited):
    moved = read_job(edited("server: survey", "server: look_around"))
    assert policy_folder(moved) == policy_folder(job)
    assert policy_folder(replace(job, examples=job.examples[:1])) != policy_folder(job)


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("job.yaml", RunOptions(Sim.KINEMATIC), "this is a job"),
        ("plant.yaml", RunOptions(Sim.KINEMATIC, use_sim_time=False), "needs sim:=none"),
        ("plant.yaml", RunOptions(Sim.NONE, pace=2), "no pace"),
        ("plant.yaml", RunOptions(Sim.NONE, namespace="my robot"), "no ROS namespace"),
    ],
)
def test_options_that_do_not_go_together_are_refused(tmp_path, file, options, cause):
    with pytest.raises(InputError, match=cause):
        prepare(EXAMPLE / file, tmp_path, options)


@pytest.mark.parametrize("is_simulated", [None, False, True])
def test_with_no_simulator_the_nodes_go_by_the_clock_that_is_asked_for(tmp_path, is_simulated):
    roster = Roster(tmp_path, "tiago", RunOptions(Sim.NONE, use_sim_time=is_simulated))
    assert not roster.world()
    assert {"use_sim_time:=true" in each.command for each in roster.robot()} == {bool(is_simulated)}
