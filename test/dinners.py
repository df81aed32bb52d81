"""The dinner example, with changes."""

import shutil

from rrl_ros.coordination.pddl.aries import check_support
from rrl_ros.coordination.pddl.mapping import PddlMapping
from rrl_ros.coordination.pddl.plans import Setting, Timed
from rrl_ros.coordination.pddl.reading import read_problem
from rrl_ros.coordination.pddl.simplifying import simplified
from rrl_ros.errors import Location
from rrl_ros.files import bundled
from rrl_ros.robot.site import SKILLS

NO_WATER = " (served water)", ""
NO_WAY = "(comes_before soup cake)", "(comes_before soup cake) (comes_before cake soup)"
"""Edits of the problem."""
SOUP = """
0 12 drive amber door side_table
12 24 drive amber side_table stove
24 38 collect amber soup stove
38 50 drive amber stove ana
50 66 serve amber soup ana"""
CAKE = """
0 12 drive slate door dessert_trolley
12 26 collect slate cake dessert_trolley
26 38 drive slate dessert_trolley ana
200 216 serve slate cake ana"""


def dinner(folder, **edits):
    """Each edit is a file's stem, with pairs of an old text and a new one. Gives the scenario and
    the mapping.
    """
    shutil.copytree(bundled("examples/dinner"), folder, dirs_exist_ok=True)
    for stem, pairs in edits.items():
        path = next(folder.glob(f"{stem}.*"))
        text = path.read_text(encoding="utf-8")
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")
    return folder / "scenario.yaml", folder / "mapping.yaml"


def setting_for(mapping, seconds=30):
    skills, items = {"amber": SKILLS, "slate": SKILLS}, ("soup", "cake", "water")
    return Setting(
        mapping, skills, items, ("stove", "trolley", "side table"), ("ana",), True, seconds
    )


def plan_of(text):
    rows = map(str.split, text.strip().splitlines())
    return [Timed(float(start), float(end), name, (*rest,)) for start, end, name, *rest in rows]


def read(folder, **edits):
    mapping = PddlMapping(setting_for(dinner(folder, **edits)[1]))
    problem = simplified(read_problem(mapping), Location(mapping.problem))
    check_support(problem, Location(mapping.domain))
    return problem, mapping
