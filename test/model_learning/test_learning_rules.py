"""Models are judged against the true domain, on instances that they were not learned from."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import LAMPS, SHARED, bundled_problem, needs_shared, problem_of

from rrl_ros.domains.service_robot import HIDDEN
from rrl_ros.errors import InputError
from rrl_ros.model_learning.accuracy import accuracy_of
from rrl_ros.model_learning.experiments import gather
from rrl_ros.model_learning.learner import learn_domain
from rrl_ros.model_learning.predictions import prediction
from rrl_ros.rddl.domain_writer import domain_text
from rrl_ros.rddl.parser import parse
from rrl_ros.rddl.problem import check_problem, load_problem, load_problems
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.writer import formula_text

RING = """
domain ring {
    types { cell : object; gear : {@low, @high, @off}; };
    pvariables {
        NEXT(cell, cell) : { non-fluent, bool, default = false };
        PRIZE(cell) : { non-fluent, real, default = 0.0 };
        at(cell) : { state-fluent, bool, default = false };
        drive : { state-fluent, gear, default = @low };
        wear : { state-fluent, int, default = 0 };
        grips : { interm-fluent, bool };
        go(cell) : { action-fluent, bool, default = false };
        shift : { action-fluent, gear, default = @off };
    };
    cpfs {
        grips = Bernoulli(0.7);
        at'(?c) = if (grips ^ exists_{?d : cell} [go(?d)]) then go(?c) else at(?c);
        drive' = if (shift == @off) then drive else shift;
        wear' = wear + [drive == @high ^ exists_{?c : cell} [go(?c)]];
    };
    reward = [sum_{?c : cell} [PRIZE(?c) * at(?c)]] - 0.25 * wear;
    action-preconditions {
        forall_{?c : cell} [go(?c) => exists_{?d : cell} [at(?d) ^ NEXT(?d, ?c)]];
    };
    termination { wear > 5; };
}
"""


def ring(size):
    cells = [f"c{each}" for each in range(size)]
    facts = (f"NEXT({c}, {cells[n - 1]}); PRIZE({c}) = {n * n / 2};" for n, c in enumerate(cells))
    return problem_of(f"""{RING} instance round {{
        objects {{ cell : {{{", ".join(cells)}}}; }}; non-fluents {{ {" ".join(facts)} }};
        init-state {{ at(c0); }}; horizon = 25; max-nondef-actions = 1; }}""")


def learned(problems, hidden=(), transitions=500):
    """By way of its text, as users get it."""
    return parse(domain_text(learn_domain(gather(problems, transitions, hidden)))).domain()


def accuracy(model, problems):
    return accuracy_of(model, gather(problems, 40, seed=7, rearrange=False), problems)


def assert_good(result):
    assert result["variational_distance"] <= 0.05
    assert (
        min(result["rewards_right"], result["legality_right"], result["termination_right"]) >= 0.99
    )


def test_a_small_domain_comes_out_as_it_was_written():
    model = learned([problem_of(LAMPS.replace("default = 1.0", "default = 0.8"))])
    assert formula_text(model.cpfs["lit"].body) == (
        "if (press(?l) ^ ~lit(?l)) then [Bernoulli(CHANCE)] "
        "else [if (press(?l) ^ lit(?l)) then [false] else [lit(?l)]]"
    )
    assert [*map(formula_text, model.constraints)] == [
        "forall_{?l : lamp} [press(?l) => ~BROKEN(?l)]"
    ]
    assert formula_text(model.reward) == (
        "[sum_{?l : lamp} [-0.5 * press(?l)]] + [sum_{?l : lamp} [WANTED(?l) ^ lit(?l)]]"
    )


@pytest.mark.parametrize(
    "reward",
    [
        "-1 + [sum_{?l : lamp} [4 * [WANTED(?l) ^ lit(?l)]]]",
        "sum_{?l : lamp} [3 * [WANTED(?l) ^ lit(?l)] - 3 * ~lit(?l)]",
    ],
)
def test_a_constant_is_not_confused_with_a_count_of_objects(reward):
    text = re.sub("reward = .*;", f"reward = {reward};", LAMPS.replace("BROKEN(attic);", ""))
    larger = text.replace("attic}", "attic, shed, den}").replace(
        "WANTED(hall);", "WANTED(hall); WANTED(den);"
    )
    assert accuracy(learned([problem_of(text)]), [problem_of(larger)])["rewards_right"] == 1


def test_a_prize_that_is_paid_once_is_not_worded_as_a_prize_and_a_penalty():
    problem = problem_of("""
    domain once {
        pvariables {
            there : { state-fluent, bool, default = false };
            paid : { state-fluent, bool, default = false };
            go : { action-fluent, bool, default = false };
        };
        cpfs { there' = there | go ^ Bernoulli(0.5); paid' = there; };
        reward = if (paid) then 0 else if (there) then 100 else -1;
    }
    instance short { horizon = 8; }""")
    assert formula_text(learned([problem]).reward) == "-1 + [101 * [there ^ ~paid]] + paid"


def test_a_counter_is_followed_to_its_end_and_set_to_a_non_fluent():
    problem = problem_of("""
    domain lock {
        pvariables {
            START : { non-fluent, int, default = 2 };
            n : { state-fluent, int, default = 0 };
            up : { action-fluent, bool, default = false };
            jiggle : { action-fluent, bool, default = false };
        };
        cpfs { n' = if (up) then min[n + 1, 12] else START; };
        reward = 10 * (n >= 12);
    }
    instance door { horizon = 30; max-nondef-actions = 1; }""")
    model = learned([problem])
    world = Simulator(check_problem(model, problem.instance))
    assert [world.step([1]) for _ in range(14)] == [0] * 12 + [10] * 2
    assert "START" in formula_text(model.cpfs["n"].body)


def test_enums_numbers_and_termination_carry_over_to_a_larger_instance():
    model = learned([ring(4)])
    assert_good(accuracy(model, [ring(7)]))
    assert [*map(formula_text, model.termination)] == ["wear > 5"]


def test_a_move_that_slips_never_leaves_the_robot_in_two_places_or_in_none():
    world = Simulator(check_problem(learned([ring(4)]), ring(7).instance))
    places = []
    for _ in range(300):
        world.step(world.random_action())
        assert world.state[:7].sum() == 1
        places.append(world.state[:7].argmax())
    assert len(set(places)) == 7


@pytest.mark.parametrize(
    ("domain", "small", "large"),
    [
        ("recon", "rc3", "rc6"),
        ("robot_fetch", "rf1", "rf2"),
        ("robot_inspection", "ri1", "ri2"),
        ("triangle_tireworld", "tt3", "tt6"),
        ("blocks_world", "on5", "on10"),
    ],
)
def test_the_bundled_domains(domain, small, large):
    assert_good(accuracy(learned(load_problems(domain, [small])), load_problems(domain, [large])))


@needs_shared
@pytest.mark.parametrize(
    ("domain", "small", "large"),
    [
        ("recon", "rc3", "rc6"),
        ("robot_fetch", "rf1", "rf2"),
        ("robot_inspection", "ri1", "ri2"),
        ("service_robot", "sr1", "sr3"),
    ],
)
def test_the_thesiss_domains_and_pyrddlgym_agrees_with_what_is_written(
    domain, small, large, tmp_path
):
    pyrddlgym, folder = pytest.importorskip("pyRDDLGym"), SHARED / "rddl" / domain
    model = learn_domain(gather(load_problems(folder / "domain.rddl", [small]), 500))
    assert_good(
        accuracy(model, load_problems(folder / "domain.rddl", [f"{large}_11", f"{large}_12"]))
    )
    (path := tmp_path / "model.rddl").write_text(domain_text(model))
    ours = Simulator(load_problem(path, instance := folder / f"{large}_11.rddl"))
    theirs = pyrddlgym.make(str(path), str(instance), enforce_action_constraints=True)
    state, _ = theirs.reset(seed=0)
    for _ in range(ours.engine.horizon):
        ours.state = ours.names.read(state)
        actions = ours.random_action()
        state, reward, *_ = theirs.step(ours.names.describe_action(actions))
        assert reward == pytest.approx(ours.step(actions))


def test_what_is_hidden_is_declared_and_never_used():
    problem = bundled_problem("service_robot/sr1")
    model = learned([problem], HIDDEN, 100)
    used = (*(each.body for each in model.cpfs.values()), model.reward, *model.constraints)
    assert set(HIDDEN) <= set(model.fluents)
    assert not {atom.name for each in used for atom in each.atoms()} & set(HIDDEN)
    assert "Bernoulli" in formula_text(model.cpfs["person_at"].body)


def test_without_lists_of_legal_actions_preconditions_come_from_what_was_done():
    histories = gather([bundled_problem("robot_fetch/rf2")], 500, rearrange=False)
    tried = [replace(e, steps=[step._replace(legal=None) for step in e.steps]) for e in histories]
    assert_good(accuracy(learn_domain(tried), [bundled_problem("robot_fetch/rf1")]))


def test_no_action_has_more_transitions_than_were_asked_for_and_a_seed_repeats():
    first, again = (gather([bundled_problem("recon/rc3")], 30, seed=3) for _ in range(2))
    names = [
        each.names.actions[max(step.actions, default=0)].name
        for each in first
        for step in each.steps
    ]
    assert np.unique(names, return_counts=True)[1].max() == 30
    assert domain_text(learn_domain(first)) == domain_text(learn_domain(again))


def test_variational_distance_as_in_figure_2_4():
    """The true chance is 0.75, and that of the model 0.5."""
    truth, model = (problem_of(LAMPS.replace("= 1.0 }", f"= {each} }}")) for each in (0.75, 0.5))
    (history,) = gather([truth], 50, rearrange=False)
    history.steps = [e for e in history.steps if len(e.actions) and not e.state[e.actions[0] - 1]]
    distance = accuracy_of(model.domain, [history], [truth])["variational_distance"]
    assert distance == pytest.approx(0.25, abs=0.02)
    lit = next(each for each in history.steps if (each.state != each.next_state).any())
    assert prediction(Simulator(truth), lit)[0] == pytest.approx(0.75, abs=0.05)


def test_several_actions_at_once():
    problem = problem_of(LAMPS.replace("actions = 1", "actions = 2").replace("BROKEN(attic);", ""))
    model = check_problem(learned([problem]), problem.instance)
    returns = (play_baseline(Simulator(e), 200, random=True)[0].mean() for e in (problem, model))
    assert next(returns) == pytest.approx(next(returns), abs=0.5)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("wear + [drive", "wear + Poisson(500) + [drive", "more than 24 values"),
        ("grips : {", "here : { state-fluent, cell, default = @c0 }; grips : {", "is an object"),
    ],
)
def test_what_it_cannot_learn_is_refused_by_name(old, new, cause):
    text = RING.replace(old, new).replace("wear > 5", "wear < 0")
    text = text.replace("grips =", "here' = here; grips =") if "here" in new else text
    with pytest.raises(InputError, match=cause):
        learned([check_problem(parse(text).domain(), ring(3).instance)])


@pytest.mark.parametrize("name", ["recon/rc3", "service_robot/sr1", "academic_advising/aa3"])
def test_any_domain_reads_back_as_it_was(name):
    problem = bundled_problem(name)
    again = check_problem(parse(domain_text(problem.domain)).domain(), problem.instance)
    assert again.domain.cpfs == problem.domain.cpfs
    assert (again.domain.reward, again.domain.constraints) == (
        problem.domain.reward,
        problem.domain.constraints,
    )
