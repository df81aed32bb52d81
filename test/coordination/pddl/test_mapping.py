"""From a user's files to the planner's problem, and from its plan to deliveries."""

import pytest
from dinners import CAKE, SOUP, plan_of, read, setting_for
from unified_planning.io import PDDLReader

from rrl_ros.coordination.pddl.aries import without_idle_work
from rrl_ros.coordination.pddl.extraction import deliveries_in
from rrl_ros.coordination.pddl.plans import Feedback
from rrl_ros.coordination.pddl.updating import updated
from rrl_ros.errors import InputError


def true_in(problem, name):
    values = problem.explicit_initial_values.items()
    return {str(atom) for atom, value in values if value.is_true() and name in str(atom)}


def test_a_delivery_has_its_steps_its_bounds_and_what_it_must_wait_for(tmp_path):
    eat = """(:durative-action eat :parameters (?d - dish) :duration (= ?duration 89.5)
        :condition (at start (served ?d)) :effect (at end (eaten ?d)))"""
    problem, mapping = read(
        tmp_path,
        domain=(
            "(served ?d - dish))", f"(served ?d - dish) (eaten ?d - dish)) (:functions ; (none)\n) {eat}",
            "(served ?e)", "(eaten ?e)",
        ),
        problem=("(ordered soup ana)", "(at 40 (ordered soup ana)) (at 99 (not (ordered soup ana)))"),
        mapping=("actions:", "actions:\n  Eat: []"),
    )  # fmt: skip
    plan = plan_of(f"{SOUP}{CAKE}\n67 157 eat soup")
    soup, cake = deliveries_in(plan, problem, mapping, Feedback())
    assert [each.words for each in soup.parts[0].steps] == [
        ("move", "stove"), ("pick_up", "soup"), ("move", "ana"), ("give", "soup", "ana"),
    ]  # fmt: skip
    assert (soup.parts[0].robot, soup.after, soup.opens, soup.closes) == ("amber", {}, 40, 99)
    assert (cake.parts[0].steps[0].place, cake.after, cake.closes) == ("trolley", {0: 90}, None)


def test_deliveries_that_share_nothing_do_not_wait_for_each_other(tmp_path):
    problem, mapping = read(tmp_path, problem=("(comes_before soup cake)", ""))
    deliveries = deliveries_in(plan_of(SOUP + CAKE), problem, mapping, Feedback())
    assert [each.after for each in deliveries] == [{}, {}]


def test_feedback_updates_the_problem_and_the_next_plan_waits_for_what_is_under_way(tmp_path):
    original, mapping = read(tmp_path)
    feedback = Feedback(
        time=30,
        history=deliveries_in(plan_of(SOUP), original, mapping, Feedback()),
        absent=frozenset({"amber"}),
        barred=frozenset({("slate", "water")}),
        places={"cake": "stove"},
    )
    problem, hopeless = updated(original, mapping, setting_for(tmp_path), feedback)
    assert true_in(problem, "served") == {"served(soup)"}
    assert true_in(problem, "waiter_at") == {"waiter_at(amber, ana)", "waiter_at(slate, door)"}
    assert true_in(problem, "dish_at(cake") == {"dish_at(cake, stove)"}
    assert not any("amber" in each for each in true_in(problem, "permitted"))
    assert (hopeless, [*map(str, problem.goals)]) == ({"water"}, ["served(soup)", "served(cake)"])
    assert deliveries_in(plan_of(CAKE), original, mapping, feedback)[1].after == {0: 0}


def test_work_that_no_goal_needs_is_taken_out_of_a_plan(tmp_path):
    problem, _ = read(tmp_path, problem=(" (served cake) (served water)", ""))
    lines = (
        f"{each.start + n / 10}: ({each.name} {' '.join(each.objects)}) [{each.end - each.start}]"
        for n, each in enumerate(plan_of(SOUP + CAKE))
    )
    plan = PDDLReader().parse_plan_string(problem, "\n".join(lines))
    assert without_idle_work(problem, plan.timed_actions) == plan.timed_actions[:5]


def test_a_problem_with_none_of_the_robots_is_refused_and_not_ignored(tmp_path):
    with pytest.raises(InputError, match="no PDDL object is one of the scenario's robots"):
        read(tmp_path, problem=("amber", "r1", "slate", "r2"))


@pytest.mark.parametrize(
    "stem, old, new, message",
    [
        ("mapping", "domain.pddl", "d.pddl", "mapping.yaml:2: there is no domain at"),
        ("mapping", "drive:", "drove:", "mapping.yaml:5: .* no action 'drove'; did you mean 'drive'"),
        ("mapping", "  drive: move w to\n", "", "mapping.yaml:4: the action 'drive' is missing"),
        ("mapping", "move w to", "move w too", "mapping.yaml:5: 'drive' has no parameter 'too'"),
        ("mapping", "give w d p", "give w d", "mapping.yaml:7: .* give ROBOT ITEM PLACE"),
        ("mapping", "pick_up", "pickup", "mapping.yaml:6: .* did you mean 'pick_up'"),
        ("mapping", ": trolley", ": troley", "mapping.yaml:9: the scenario has no 'troley'"),
        ("problem", "amber slate", "amber slate - waiter amber", r"problem.pddl:4: .* amber already"),
        ("problem", "soup cake water", "soup crème water", "problem.pddl:5: PDDL is ASCII"),
        ("problem", "soup ana", "sup ana", "problem.pddl:11: not valid PDDL: .* sup"),
        ("domain", "(served ?d))", "(serve ?d))", "domain.pddl:36: not valid PDDL"),
        ("domain", ":duration (= ?duration 14)", "", "domain.pddl:23: .* Expected ':duration'"),
        ("domain", "(at end (served ?d))", "(at end (when (carries ?w ?d) (served ?d)))", "conditional"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_line(tmp_path, stem, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, **{stem: (old, new)})
