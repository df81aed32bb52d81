"""Intrinsic rewards by hand, the greedy-ε-greedy policy, and Dyna."""

import itertools

import numpy as np
import pytest
from support import LAMPS, problem_of

from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.explaining.rules import rules_of
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_learning.intrinsic import (
    dowham,
    new_history,
    note_goal,
    note_step,
    novelty,
    step_of,
    t2g,
)
from rrl_ros.learning.q_learning.motivation import motivate, set_out
from rrl_ros.learning.q_learning.trainer import QLearning
from rrl_ros.learning.settings import Dyna, Intrinsic, Settings, Td
from rrl_ros.learning.tally import add_one, count_of, new_tally
from rrl_ros.learning.training import train
from rrl_ros.learning.vocabulary import infer_vocabulary

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")  # digests wrap around
PROBLEM = problem_of(LAMPS)
A, B, C, D, E = (np.uint64(1000 * each) for each in range(1, 6))


def walk(history, *states, action=1):
    history.trail_length[0] = 0
    for before, after in itertools.pairwise(states):
        note_step(history, before, action, after)
    return history


def achieve(history, *states):
    note_goal(history, 0, False)
    note_goal(walk(history, *states), 0, True)


def test_a_full_tally_forgets_its_rarest_key():
    tally = new_tally(8)
    for key in [*range(1, 9), *range(2, 10)]:
        add_one(tally, np.uint64(key))
    assert [count_of(tally, np.uint64(key)) for key in (1, 2, 8, 9)] == [0, 2, 2, 1]


def test_count_is_one_over_the_tries():
    history = walk(new_history(2, 0, 3, 9), A, B, A, B)
    assert [novelty(history, step_of(each, 1), 0) for each in (A, B)] == [1 / 2, 1]
    assert novelty(history, step_of(C, 1), 1) == 1


def test_dowham_pays_for_a_rare_effect_and_less_in_a_state_seen_before():
    history = walk(new_history(2, 0, 3, 9), A, A, A, A, B)
    assert dowham(history, 1, B, 16.0) == pytest.approx((16 ** (3 / 4) - 1) / 15)
    walk(history, B, B, B, B, C)
    assert dowham(history, 1, B, 16.0) == pytest.approx(7 / 15 / 2)
    assert dowham(walk(history, C, D, action=0), 0, D, 16.0) == 0


def test_t2g_rises_along_the_shortest_trails_without_their_loops():
    history = new_history(2, 1, 2, 9)

    def rewards():
        return [t2g(history, step_of(each, 1)) for each in (A, B, C, D)]

    for _ in range(2):
        achieve(history, A, B, B, D, B, C, E)
        assert rewards() == pytest.approx([1 / 3, 2 / 3, 1, 0])
    achieve(history, A, B, C, D, E)
    assert rewards() == pytest.approx([1 / 3 + 1 / 4, 2 / 3 + 2 / 4, 1 + 3 / 4, 1])
    achieve(history, D, E)
    assert rewards() == pytest.approx([1 / 3, 2 / 3, 1, 1])


def learner(**intrinsic):
    task = Task(PROBLEM, infer_vocabulary([PROBLEM], ()))
    settings = Td(intrinsic=Intrinsic(**intrinsic), discovery="none")
    return QLearning([task], settings, None, None, [PROBLEM], [])


@pytest.mark.parametrize(("beta", "settles"), [(0.5, [True, False]), (0, [False, False])])
def test_greedy_epsilon_greedy_needs_a_bonus_and_settles_on_a_step_once_an_episode(beta, settles):
    trainer = learner(rewards=["count"], beta=beta)
    (player,), motivation = trainer.players, trainer._motivation(0, 0.3)
    for _ in range(2):
        set_out(motivation, player.task.world)
        for expected in settles:
            _, values, _ = player.appraise()
            values[:] = [1, 2]
            assert motivate(motivation, player.task.world, player.options, 2) == expected
            assert values.argmax() == 1 and values[0] == 1 + beta


@pytest.mark.parametrize(("rewards", "share"), [(["tde"], 1), (["tde", "dowham", "count"], 0.5)])
def test_the_intrinsic_approximation_learns_the_mean_of_its_rewards_apart(rewards, share):
    trainer = learner(rewards=rewards)
    (player,), (member,) = trainer.players, trainer._members
    member.encoding.weights[2, 0] = 4.0  # to press is thought worth 4, and earns -0.5
    player.play(
        1, np.random.default_rng(0), trainer._habit(1.0)._replace(epsilon=0.0, gamma=0.0),
        horizon=1, learners=(member.at_rate(0.5),), motivation=trainer._motivation(0, 0.5),
    )  # fmt: skip
    policy = trainer.policy()
    assert sum(policy.approximations[0].weights[2]) == pytest.approx(4 - 0.5 * 4.5)
    assert sum(policy.intrinsic.weights[2]) == pytest.approx(0.5 * 4.5 * share)


def test_the_intrinsic_approximation_is_carried_over():
    def policy(episodes, start=None):
        settings = Settings(learner="td", episodes=episodes, td=Td(intrinsic=Intrinsic()))
        return train([PROBLEM], settings, start=start).policy

    first = policy(20)
    first.intrinsic.weights[2][0] = 1000.0
    assert policy(1, first).intrinsic.weights[2][0] > 500 > policy(1).intrinsic.weights[2][0]


def dreaming(problem=PROBLEM, **more):
    return train(
        [problem], Settings(learner="td", episodes=2, td=Td(dyna=Dyna(rollouts=400))), **more
    )


def test_dyna_learns_in_the_model_and_counts_only_real_episodes():
    run = dreaming()
    assert (run.episodes, run.steps) == (2, 10)
    assert evaluate(run.policy, [PROBLEM], 5)["mean_return"] == 6
    lie = problem_of(LAMPS.replace("- 0.5 * press(?l)", "+ 50 * [press(?l) ^ lit(?l)]")).domain
    assert evaluate(dreaming(model=lie).policy, [PROBLEM], 5)["mean_return"] < 3
    with pytest.raises(InputError, match="'lit' differs"):
        dreaming(model=problem_of(LAMPS.replace("lit", "on")).domain)


def test_dyna_learns_the_worth_of_actions_that_only_the_model_knows_to_be_useless():
    wording = "if (press(?l) ^ ~lit(?l)) then true else lit(?l);"
    model = problem_of(
        LAMPS.replace("if (press(?l)) then ~lit(?l) ^ Bernoulli(CHANCE) else lit(?l);", wording)
    )
    policy = dreaming(model=model.domain).policy
    (rules,) = (own for action, own in rules_of(policy).items() if action.startswith("press"))
    assert any(each.condition == "lit(?lamp)" for each in rules)


def test_dyna_does_not_dream_of_hidden_facts():
    problem = problem_of(LAMPS.replace("WANTED(hall);", "WANTED(hall); CHANCE = 0.0;"))
    for hidden, lights_up in (([], False), (["CHANCE"], True)):
        player = dreaming(problem, hidden=hidden).policy.player(PROBLEM)
        assert (player.appraise()[1].max() > 0) == lights_up
