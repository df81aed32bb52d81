"""A fleet follows a user's PDDL: in one process, and on running nodes."""

import time

from dinners import CAKE, NO_WATER, NO_WAY, SOUP, dinner, plan_of, read
from fleet_rehearsal import FleetRehearsal
from support import needs_ros, rrl

from rrl_ros.coordination.pddl.extraction import deliveries_in
from rrl_ros.coordination.pddl.plans import Answer, Feedback
from rrl_ros.coordination.pddl.script import SCRIPT, Script
from rrl_ros.coordination.pddl.search import first_answer
from rrl_ros.coordination.pddl.steward import Steward
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.scenario.fleet import setting_of
from rrl_ros.scenario.scenario import read_scenario


class Dinner(FleetRehearsal):
    def __init__(self, folder, policy, answer=None, seconds=30, **edits):
        """The first `answer` is the planner's, unless it is given."""
        path, mapping = dinner(folder, **edits)
        super().__init__(read_scenario(path), policy, "planner")
        setting, self.said = setting_of(self.scenario, mapping, seconds), []
        self.direct(Script(setting))
        self.script.adopt(answer or first_answer(setting, Feedback()))

    def direct(self, script):
        self.script = script
        Steward(script, self.dispatcher, self.said.append)

    def tick(self):
        if self.said[-1:] == ["plans again"]:  # leave the planner a core
            time.sleep(0.01)
        super().tick()

    def courses(self):
        """Who brought each, in the order in which they were served."""
        done = [(name, did) for _, name, did, outcome in self.log if not outcome.code]
        waiters = {did.arguments[0]: name for name, did in done if did.skill == "pick_up"}
        return [
            (waiters[each.item], each.item) for each in self.referee.seconds if each.to == "ana"
        ]


def test_the_courses_come_in_order_even_over_a_restart(tmp_path, policy):
    run = Dinner(tmp_path, policy, problem=NO_WATER)
    planned = [(e.delivery.parts[0].robot, e.delivery.parts[0].item) for e in run.script.stages]
    run.serve(30)
    run.restart(run.dispatcher.commons)
    run.direct(SCRIPT.validate_json(SCRIPT.dump_json(run.script)))
    result = run.serve(400)
    assert (result["served"], result["collisions"]) == (3, 0)  # the water too, without the PDDL
    assert run.courses() == planned
    assert [item for _, item in planned] == ["soup", "cake"]
    # Either robot may get the soup, and one that gets lost on the way goes on by its policy.
    lost = {name for _, name, _, outcome in run.log if outcome.code == ErrorCode.NOT_LOCALISED}
    picks = [did for _, name, did, _ in run.log if did.skill == "pick_up" and name not in lost]
    assert picks and all("plan" in each.reason for each in picks)
    assert "plans again" not in run.said


def test_a_robot_that_dies_is_planned_out_and_nobody_waits_for_the_planner(tmp_path, policy):
    deliveries = deliveries_in(plan_of(SOUP + CAKE), *read(tmp_path), Feedback())
    unasked = "  - {bring: water, to: side table}\n", ""
    run = Dinner(tmp_path, policy, Answer(deliveries), problem=NO_WATER, scenario=unasked)
    run.robots["amber"].is_on = False
    while "plans again" not in run.said:
        assert run.serve(run.world.now.time + 0.01)["sim_seconds"] < 60
    run.serve(run.world.now.time + 1)
    assert run.said[-1] == "plans again"  # the fleet has gone on without the answer
    run.serve(2000)
    assert run.courses() == [("slate", "soup"), ("slate", "cake")]


def test_with_no_plan_the_order_is_not_broken_and_other_work_is_done(tmp_path, policy):
    answer = Answer(None, ("soup", "cake"), "there is none")
    run = Dinner(tmp_path, policy, answer, 0, problem=NO_WAY)
    result = run.serve(2000)
    assert (result["served"], run.courses()) == (1, [])
    assert [each["reason"][:20] for each in result["failures"]] == ["no plan: Aries found"] * 2


@needs_ros
def test_the_example_on_running_nodes(tmp_path, policy_folder):
    scenario, mapping = dinner(tmp_path)
    options = "--coordination", "planner", "--mapping", mapping, "--planning-time", 60
    done = rrl("run", scenario, "--sim", "kinematic", *options)
    assert "Served 3 of 3 with 0 collisions" in done.stdout, done.stdout + done.stderr
    assert done.stdout.index("give soup") < done.stdout.index("give cake")
