"""Exported files are read back from disk, and judged by unified-planning's validator."""

import re
from functools import cache

import pytest
from allocating import chart_for, lots_for, scheduled
from fleets import SECONDS, random_fleet
from homes import write_scenario
from support import rrl_json
from unified_planning.engines import TimeTriggeredPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

from rrl_ros.coordination.methods import by_auction
from rrl_ros.coordination.pddl.export import Fleet, write_pddl
from rrl_ros.errors import InputError


@cache
def problem_in(folder):
    return PDDLReader().parse_problem(folder / "domain.pddl", folder / "problem.pddl")


def is_valid(folder, edit=lambda plan: plan):
    problem = problem_in(folder)
    plan = PDDLReader().parse_plan_string(problem, edit((folder / "plan.pddl").read_text()))
    result = TimeTriggeredPlanValidator().validate(problem, plan)
    return result.status == ValidationResultStatus.VALID


@pytest.fixture(scope="module")
def exported(tmp_path_factory, policy_folder):
    folder = tmp_path_factory.mktemp("export")
    path = write_scenario(
        folder,
        robots={
            "at": {"at": [0, 0], "speed": 0.7},
            "At": [0, 2],
            "slow": {"at": [0, -9], "speed": 0.1, "can": ["move", "pick_up", "put_down"]},
        },
        tables={"Zoë's (table); 1": [3, 0], "zoe s table 1": [3, 3], "机": [-3, 0]},
        people={"object": [7, 1]},
        items={"tea": "Zoë's (table); 1", "TEA": "zoe s table 1", "and": "机", "猫": "object"},
        requests=[
            {"bring": ["tea", "TEA"], "to": "object", "together": True, "within": 70},
            {"id": "nothing", "bring": "and", "to": "object", "at": 300, "within": 16},
            {"bring": "猫", "to": "机", "within": 5},
        ],
    )
    result = rrl_json("allocate", path, "--method", "planner", "--pddl", folder / "new", status=1)
    return folder / "new", result


def test_the_plan_is_valid_and_has_the_schedules_times_whatever_the_names(exported):
    folder, result = exported
    assert is_valid(folder)
    starts = re.findall(r"([\d.]+): \(give", (folder / "plan.pddl").read_text())
    expected = sorted({each["start"] for each in result["allocated"]})
    assert [*map(float, starts)] == pytest.approx(expected, abs=1e-3)
    problem = (folder / "problem.pddl").read_text(encoding="utf-8")
    objects = re.findall(r"(\S+) - \w+ ;", problem)
    assert len({each.lower() for each in objects}) == len(objects) == 18
    assert "is left out: too late" in problem


@pytest.mark.parametrize("start, is_accepted", [(299.9, False), (300, True), (300.1, False)])
def test_a_hand_over_outside_its_window_is_rejected(exported, start, is_accepted):
    assert is_valid(exported[0], lambda e: e.replace("300.000:", f"{start}:")) == is_accepted


@pytest.mark.parametrize("skill", ["", "(can-give robot_slow)"])
def test_a_robot_without_the_skill_is_rejected(exported, tmp_path, skill):
    texts = {each.name: each.read_text(encoding="utf-8") for each in exported[0].iterdir()}

    def move(start, end):
        metres = re.search(rf"\(distance {start} {end}\) ([\d.]+)", texts["problem.pddl"])[1]
        return f"(move robot_slow {start} {end}) [{float(metres) * 10:.2f}]"

    texts["plan.pddl"] = re.sub(r".*(item_and|table_[ )]).*\n", "", texts["plan.pddl"]) + (
        f"0: {move('start_slow', 'table_')}\n"
        "150: (pick-up robot_slow item_and table_) [13.99]\n"
        f"170: {move('table_', 'person_object')}\n"
        "300: (give robot_slow item_and for_nothing-and nothing person_object) [15.99]\n"
    )
    texts["problem.pddl"] = texts["problem.pddl"].replace("(:init", f"(:init {skill}")
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert is_valid(tmp_path) == bool(skill)


def test_the_parts_of_a_joint_goal_cannot_be_handed_over_apart(exported):
    joint = r"([\d.]+): \(give-together-2 ((?:\S+ ){4})((?:\S+ ){4})(\S+)\) (\S+)"
    apart = r"\1: (give \2\4) \5\n\1: (give \3\4) \5"
    assert not is_valid(exported[0], lambda plan: re.sub(joint, apart, plan))


def test_a_robot_cannot_drive_faster_than_its_speed(exported):
    assert not is_valid(exported[0], lambda e: re.sub(r"(move .*)\[.*", r"\1[1]", e, count=1))


def test_a_robot_cannot_carry_two_items(exported):
    robot = re.search(r"\(give (\S+)", (exported[0] / "plan.pddl").read_text())[1]
    cat = "item_ person_object"
    assert is_valid(exported[0], lambda plan: f"{plan}400: (take {robot} {cat}) [15.99]")
    assert not is_valid(exported[0], lambda plan: f"{plan}250: (take {robot} {cat}) [15.99]")


def export(folder, policy, seed):
    fleet = random_fleet(seed, 3, 14, repeats=True, places=4)
    speeds, skills = ({name: e[n] for name, e in fleet.robots.items()} for n in range(2))
    stated = Fleet(chart_for(fleet), speeds, skills, SECONDS, fleet.items, lots_for(fleet))
    write_pddl(stated, scheduled(fleet, policy, by_auction()), folder)


@pytest.mark.parametrize("seed", [0, 2])
def test_tight_schedules_with_repeated_items_are_valid(tmp_path, policy, seed):
    export(tmp_path, policy, seed)
    assert is_valid(tmp_path)


def test_only_an_earlier_export_is_overwritten(tmp_path, policy):
    export(tmp_path, policy, 0)
    export(tmp_path, policy, 0)
    (tmp_path / "problem.pddl").write_text("(define mine)")
    with pytest.raises(InputError, match="your own file"):
        export(tmp_path, policy, 0)
    assert (tmp_path / "problem.pddl").read_text() == "(define mine)"
