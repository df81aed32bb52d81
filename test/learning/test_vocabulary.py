import pytest
from support import SHARED, needs_shared

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.learning.features import base_features
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.rddl.problem import load_problem


def goals(vocabulary):
    return [
        ([each.predicate for each in goal.given], goal.target[-1].predicate)
        for goal in vocabulary.goals
    ]


def test_goals_and_location_are_read_from_the_domain():
    vocabulary = infer_vocabulary([generate(0)], HIDDEN)
    assert goals(vocabulary) == [
        (["goal_object_at"], "object_at"),
        (["goal_object_with"], "object_with"),
    ]
    assert vocabulary.location == "robot_at"
    assert not set(HIDDEN) & set(vocabulary.predicates)


@needs_shared
@pytest.mark.parametrize(
    ("name", "expected", "location"),
    [
        ("triangle_tireworld/tt3", [(["goal-location"], "vehicle-at")], "vehicle-at"),
        ("academic_advising/aa3", [(["PROGRAM_REQUIREMENT"], "passed")], None),
        ("robot_inspection/ri1", [([], "object_info_received")], "robot_at"),
        ("blocks_world/on10", [(["GOAL"], "on")], None),
    ],
)
def test_the_thesis_domains(name, expected, location):
    instance = SHARED / "rddl" / f"{name}.rddl"
    vocabulary = infer_vocabulary([load_problem(instance.with_name("domain.rddl"), instance)], ())
    assert (goals(vocabulary), vocabulary.location) == (expected, location)


@needs_shared
def test_base_features_are_those_of_example_6():
    folder = SHARED / "rddl/academic_advising"
    vocabulary = infer_vocabulary([load_problem(folder / "domain.rddl", folder / "aa3.rddl")], ())
    features = base_features(vocabulary, ("course",), set(), shared=False)
    assert {str(literal) for feature in features if len(feature) == 1 for literal in feature} >= {
        "PREREQ(?0, *course)", "PREREQ(*course, ?0)", "PROGRAM_REQUIREMENT(?0)",
        "PROGRAM_REQUIREMENT(*course)", "passed(?0)", "passed(*course)", "taken(?0)",
        "taken(*course)", "~passed(?0)",
    }  # fmt: skip
