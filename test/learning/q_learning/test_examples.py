"""The worked examples of Ng's chapter 3."""

from dataclasses import replace

import numpy as np
import pytest
from support import LAMPS, bundled_problem, problem_of

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.learning.approximation import Approximation, Encoding
from rrl_ros.learning.base_features import BIAS, first_order_atoms, lone_types
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.contexts import new_contexts, restrict
from rrl_ros.learning.observation import Task, observe
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.q_function import Manner, new_options, object_limit
from rrl_ros.learning.q_learning.candidates import new_candidates
from rrl_ros.learning.q_learning.double_q import new_learner
from rrl_ros.learning.q_learning.ifdd import Discovery, inherited
from rrl_ros.learning.settings import Mqte, Settings, Td
from rrl_ros.learning.training import train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.logic.literals import Literal
from rrl_ros.logic.wording import literal_text

WANTED, BROKEN, LIT = (Literal(name, (0,)) for name in ("WANTED", "BROKEN", "lit"))


def feature(*literals):
    return frozenset(literals)


def texts(literals):
    return {
        literal_text(each, lambda t: f"?{t}" if type(t) is int else f"*{t}") for each in literals
    }


def pressing(weights):
    """Three base features, which all hold of the hall's lamp."""
    features = [BIAS, feature(WANTED), feature(BROKEN.opposite), feature(LIT.opposite)]
    parents = [[], [(0, 0)], [(0, 0)] * 4]
    source = Approximation([[], [BIAS], features], [[], [0.0], [0.0, *weights]], parents=parents)
    return source, infer_vocabulary([problem_of(LAMPS)], ())


def discovery_after(errors, quota):
    source, vocabulary = pressing([1.0, 2.0, 4.0])
    encoding = Encoding(source, vocabulary, room=5)
    candidates = new_candidates(encoding.features.table, 0.01)
    candidates.found[:], candidates.pairs[:3] = (2, 3), [(2, 1), (3, 1), (3, 2)]
    candidates.tallies[2, [2, 3, 3], [1, 1, 2]] = [(error, 4) for error in errors]
    Discovery(encoding, new_learner(encoding.weights, candidates), quota).admit()
    return Policy(vocabulary, (encoding.snapshot(),)), candidates.thresholds


def test_example_4_two_heirs_share_a_parents_weight_so_that_no_value_jumps():
    assert inherited(np.array([0, 1.0, 2.0, 4.0]), [(1, 2), (1, 3)]).tolist() == [2.5, 4.5]
    policy, _ = discovery_after([8, -6, 0], quota=np.inf)
    assert policy.approximations[0].weights[2] == [0, 1, 2, 4, 2.5, 4.5]
    actions, values, _ = policy.player(problem_of(LAMPS)).appraise()
    assert values[actions == 1] == 1 + 2 + 4


@pytest.mark.parametrize(("errors", "added", "threshold"), [([8, -6, 2], 2, 1), ([8, 6, -6], 1, 3)])
def test_algorithm_3_admits_whole_groups_up_to_its_quota_and_raises_the_threshold(
    errors, added, threshold
):
    policy, thresholds = discovery_after(errors, quota=2)
    assert len(policy.approximations[0].features[2]) == 4 + added
    assert thresholds == pytest.approx([threshold] * 3, rel=1e-4)


def test_example_6_the_base_features_of_advising():
    vocabulary = infer_vocabulary([bundled_problem("academic_advising/aa3")], ())
    assert texts(first_order_atoms(vocabulary, ("course",), set())) == {
        "PREREQ(?0, *course)", "PREREQ(*course, ?0)", "PROGRAM_REQUIREMENT(?0)",
        "PROGRAM_REQUIREMENT(*course)", "passed(?0)", "passed(*course)", "taken(?0)", "taken(*course)",
    }  # fmt: skip


def test_examples_9_and_10_more_people_bring_more_features_which_transfer_adds_at_weight_0():
    one, three = generate(0, people=1, items=3), generate(0)
    vocabulary = infer_vocabulary([one], HIDDEN)
    few, many = (
        texts(first_order_atoms(vocabulary, ("robot", "person"), lone_types(vocabulary, [each])))
        for each in (one, three)
    )
    assert "goal_object_with(*obj, ?1)" in few
    assert few < many and "goal_object_with(*obj, *person)" in many - few

    source = train([one], Settings(learner="td", episodes=40), hidden=HIDDEN).policy
    frozen = Td(approximation="ensemble", freeze_transferred=True)
    target = train([three], Settings(learner="td", episodes=4, td=frozen), start=source).policy
    for old, new in zip(
        source.approximations[0].rules, target.approximations[0].rules, strict=True
    ):
        assert new == dict.fromkeys(new, 0.0) | old
    assert sum(map(len, target.approximations[0].rules)) > sum(
        map(len, source.approximations[0].rules)
    )


def substitutions(problem, order, action, state=None):
    """The objects that each free variable may stand for."""
    vocabulary = infer_vocabulary([problem], ())
    task = Task(problem, vocabulary)
    view, names = task.world.sight, task.simulator.names
    if state:
        task.simulator.state = names.read(dict.fromkeys(state, True))
    observe(view, task.world.engine.circuit.values)
    number, having = [*map(str, names.actions)].index(action), new_options(view, Manner()).having
    having[range(len(having)), view.arguments[number]] = 1
    allowed = np.zeros((len(vocabulary.types), object_limit(view)), np.uint64)
    contexts = new_contexts(order, vocabulary, object_limit(view))
    restrict(contexts, view.facts, view.blocks[number], having, allowed)
    return {
        type_: {name for name, bits in zip(problem.objects[type_], row, strict=False) if bits & 1}
        for type_, row in zip(vocabulary.types, allowed, strict=True)
    }


def test_examples_17_and_20_ground_and_goal_context_in_advising():
    problem = bundled_problem("academic_advising/aa3")
    courses = problem.objects["course"]
    required = {
        e.objects[0] for e in problem.instance.non_fluents if e.fluent == "PROGRAM_REQUIREMENT"
    }
    action, done = f"takeCourse({courses[0]})", min(required)
    assert substitutions(problem, ["ground"], action)["course"] == set(courses[1:])
    assert substitutions(problem, ["goal"], action, [f"passed___{done}"])["course"] == required - {
        done
    }


@pytest.mark.parametrize(
    ("order", "goal", "expected"),
    [
        (["location"], "at___item1__table2", {"waypoint": {"table1"}}),  # Example 21
        (["goal"], "at___item1__table2", {"obj": {"item1"}, "waypoint": {"table2"}}),  # Example 19
        (["location", "goal"], "with___item2__person1", {"waypoint": {"table1"}, "obj": {"item2"}, "person": {"person1"}}),
        (["location", "goal"], "at___item1__table2", {"obj": {"item1"}, "waypoint": {"table1"}}),
        (["goal", "location"], "at___item1__table2", {"obj": {"item1"}, "waypoint": {"table2"}}),
    ],
)  # fmt: skip
def test_examples_19_to_24_the_earlier_context_wins_a_conflict(order, goal, expected):
    state = ["robot_at___tiago__table1", f"goal_object_{goal}"]
    found = substitutions(generate(0), order, "localise(tiago)", state)
    assert {type_: found[type_] for type_ in expected} == expected


CORRIDOR = """
domain corridor {
    types { spot : object; };
    pvariables {
        NEXT(spot, spot) : { non-fluent, bool, default = false };
        PRIZE(spot) : { non-fluent, bool, default = false };
        at(spot) : { state-fluent, bool, default = false };
        move(spot) : { action-fluent, bool, default = false };
    };
    cpfs { at'(?s) = move(?s) | at(?s) ^ ~[exists_{?t : spot} move(?t)]; };
    reward = [exists_{?s : spot} [at(?s) ^ PRIZE(?s)]] - 1;
    action-preconditions {
        forall_{?s : spot} [move(?s) => exists_{?t : spot} [at(?t) ^ (NEXT(?s, ?t) | NEXT(?t, ?s))]];
    };
}
non-fluents five { domain = corridor; objects { spot : {a, b, c, d, e}; };
    non-fluents { NEXT(a, b); NEXT(b, c); NEXT(c, d); NEXT(d, e); PRIZE(e); }; }
instance walk { domain = corridor; non-fluents = five; init-state { at(b); };
    max-nondef-actions = 1; horizon = 12; discount = 1.0; }
"""


@pytest.mark.parametrize(("depth", "is_resolved"), [(1, False), (2, True)])
def test_examples_16_and_25_mqte_resolves_a_plateau_if_it_looks_far_enough(depth, is_resolved):
    """The one rule sees the prize only from next door, two steps from the start."""
    problem, random = problem_of(CORRIDOR), np.random.default_rng(0)
    rules = [{}, {BIAS: 0.0}, {BIAS: 0.0, feature(Literal("PRIZE", (0,))): 1.0}]
    plain = Policy(
        infer_vocabulary([problem], ()), (Approximation.of_rules(rules),), Manner(False, False)
    )
    assert "a plateau" in plain.agent_for(problem).explain().notes[0]
    player = replace(plain, mqte=Mqte(depth=depth)).player(problem)
    player.play(100, random, Habit(epsilon=1.0))
    assert (player.play(50, random).returns == -3).all() == is_resolved
