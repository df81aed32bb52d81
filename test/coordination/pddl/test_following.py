"""A fleet follows a user's PDDL: in one process, and on running nodes."""

import time

from dinners import NO_WATER, dinner
from fleet_rehearsal import FleetRehearsal
from support import needs_ros, rrl

from rrl_ros.coordination.pddl.plans import Feedback
from rrl_ros.coordination.pddl.search import first_answer
from rrl_ros.coordination.pddl.steward import SCRIPT, Script, Steward
from rrl_ros.scenario.fleet import setting_of
from rrl_ros.scenario.scenario import read_scenario


class Dinner(FleetRehearsal):
    def __init__(self, folder, policy, seconds=30, **edits):
        path, mapping = dinner(folder, **edits)
        super().__init__(read_scenario(path), policy, "planner")
        setting, self.said = setting_of(self.scenario, mapping, seconds), []
        self.direct(Script.beginning_with(setting, first_answer(setting, Feedback())))

    def direct(self, script):
        self.script = script
        Steward(script, self.dispatcher, self.said.append)

    def tick(self):
        if self.said[-1:] == ["plans again"]:  # leave the planner a core
            time.sleep(0.002)
        super().tick()

    def courses(self):
        """Who brought each, in the order in which they were served."""
        done = [(name, did) for _, name, did, outcome in self.log if not outcome.code]
        waiters = {did.arguments[0]: name for name, did in done if did.skill == "pick_up"}
        return [
            (waiters[each.item], each.item) for each in self.referee.seconds if each.to == "ana"
        ]


def test_the_courses_come_in_order_even_over_a_restart(tmp_path, policy):
    run = Dinner(tmp_path, policy, **NO_WATER)
    planned = [(e.delivery.parts[0].robot, e.delivery.parts[0].item) for e in run.script.stages]
    run.serve(30)
    run.restart(run.dispatcher.commons)
    run.direct(SCRIPT.validate_json(SCRIPT.dump_json(run.script)))
    result = run.serve(400)
    assert (result["served"], result["collisions"]) == (3, 0)  # the water too, without the PDDL
    assert run.courses() == planned
    assert [item for _, item in planned] == ["soup", "cake"]
    assert next("plan" in did.reason for _, _, did, _ in run.log if did.arguments == ("cake",))
    assert "plans again" not in run.said


def test_a_robot_that_dies_is_planned_out_while_the_other_works(tmp_path, policy):
    run = Dinner(tmp_path, policy, **NO_WATER)
    victim = run.script.stages[0].delivery.parts[0].robot
    (survivor,) = run.robots.keys() - {victim}
    run.robots[victim].is_on = False
    while "plans again" not in run.said:
        assert run.serve(run.world.now.time + 0.01)["sim_seconds"] < 60
    run.serve(run.world.now.time + 1)
    assert run.said[-1] == "plans again"  # the fleet has gone on without the answer
    assert run.serve(600)["served"] == 3
    assert run.courses() == [(survivor, "soup"), (survivor, "cake")]


def test_with_no_plan_the_order_is_not_broken_and_other_work_is_done(tmp_path, policy):
    circle = "(comes_before soup cake)", "(comes_before soup cake) (comes_before cake soup)"
    extra = (
        "items:",
        "items:\n  pen: trolley",
        "requests:",
        "requests:\n  - {bring: pen, to: stove}",
    )
    run = Dinner(tmp_path, policy, 0.3, problem=circle, scenario=extra)
    result = run.serve(600)
    assert (result["served"], run.courses()) == (1, [])
    assert all(each["reason"].startswith("no plan: Aries found") for each in result["failures"])


@needs_ros
def test_the_example_on_running_nodes(tmp_path, policy_folder):
    scenario, mapping = dinner(tmp_path)
    done = rrl(
        "run", scenario, "--sim", "kinematic", "--coordination", "planner", "--mapping", mapping
    )
    assert "Served 3 of 3 with 0 collisions" in done.stdout, done.stdout + done.stderr
    assert done.stdout.index("give soup") < done.stdout.index("give cake")
