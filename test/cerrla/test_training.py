from pathlib import Path
from random import Random

import pytest
from support import rrl, rrl_json

from rrl_ros.cerrla.environment import Observation
from rrl_ros.cerrla.games import Game, evaluate
from rrl_ros.cerrla.settings import Settings, read_settings
from rrl_ros.cerrla.training import arena_of, train
from rrl_ros.domains import blocks_world
from rrl_ros.errors import InputError
from rrl_ros.learning import evaluation
from rrl_ros.learning.rule_lists.reading import parse_rules
from rrl_ros.logic.literals import UNBOUNDED
from worlds import BLOCKS, OPTIMAL_ON, Orchard, blocks

THESIS = read_settings(Path("thesis"), [], ())


def score(policy, environment):
    return evaluate(policy, environment, 100)["mean_return"]


def test_the_listed_defaults_are_the_defaults():
    assert read_settings(Path("default"), [], ()) == Settings()


@pytest.mark.parametrize("goal", ["Stack", "Unstack", "Clear"])
def test_the_thesis_search_converges_on_an_optimal_rule(goal):
    trained = train(game := Game(blocks(goal)), THESIS)
    assert game.episodes < 10_000
    assert score(trained.policy, blocks(f"{goal}(20)")) == 1


def test_on_is_learned_within_its_budget_and_a_seed_repeats():
    runs = [train(Game(blocks("On")), Settings(episodes=2500, links=0)) for _ in range(2)]
    assert runs[0].policy == runs[1].policy
    assert runs[0].curve[-1].episodes <= 2500
    assert score(runs[0].policy, blocks("On")) > 0.97


def test_a_range_is_learned():
    trained = train(Game(Orchard()), Settings(episodes=1500))
    assert {each.bounds for rule in trained.rules for each in rule.conditions} - {UNBOUNDED}
    assert score(trained.policy, Orchard()) > 6.5


@pytest.mark.parametrize("settings", [THESIS, Settings(links=0)], ids=["thesis", "default"])
@pytest.mark.parametrize("episodes", [1, 300])
def test_seeds_are_not_lost_in_a_short_run(settings, episodes):
    game = Game(blocks("On"))
    seeds = parse_rules(OPTIMAL_ON, game.vocabulary).rules
    trained = train(game, settings.model_copy(update={"episodes": episodes}), start=seeds)
    assert game.episodes <= episodes
    assert score(trained.policy, blocks("On")) > 0.97


def test_on_rddl_it_finds_the_goal_and_the_relation_that_the_thesis_was_given():
    settings = Settings(episodes=1500, links=1)
    small = [blocks_world.generate(seed, blocks=7) for seed in range(8)]
    policy = train(arena_of(small, (), settings), settings).policy
    large = [blocks_world.generate(seed, blocks=16) for seed in range(4)]
    assert evaluation.evaluate(policy, large, 3)["success_rate"] == 1


def test_the_commands_train_edit_and_evaluate(tmp_path):
    env, rules = ("--env", f"{BLOCKS}:Unstack"), tmp_path / "rules.txt"
    assert rrl_json("train", *env, "--out", tmp_path, "--config", "thesis")["rules"] == 1
    assert "simplified: block(X), clear(X), clear(Y)" in (tmp_path / "observations.txt").read_text()
    assert rrl_json("evaluate", tmp_path, *env)["mean_return"] == 1
    rules.write_text("always -> move(_, _)\nflor(Y) -> move(_, Y)\n")
    done = rrl("explain", tmp_path)
    assert done.returncode == 2
    assert f"{rules}:2: there is no predicate 'flor'; did you mean 'floor'?" in done.stderr


class Basket:
    """Each ripe fruit pays and any other costs. To pick none ends the episode."""

    predicates, actions = {"ripe": 1}, {"pick": 1}

    def reset(self, seed):
        random = Random(seed)
        self.is_ripe = {name: random.random() < 0.6 for name in "abcd"}
        return self.seen(0)

    def seen(self, reward):
        facts = [("ripe", name) for name, is_ripe in self.is_ripe.items() if is_ripe]
        return Observation(
            facts, [("pick", e) for e in self.is_ripe], reward, done=not self.is_ripe
        )

    def step(self, action):
        if action is None:
            return Observation([], [], 0, done=True)
        return self.seen(1 if self.is_ripe.pop(action[1]) else -1)


@pytest.mark.parametrize("seed", range(3))
def test_it_learns_to_stop_where_that_pays(seed):
    policy = train(Game(Basket()), Settings(episodes=2000), seed=seed).policy
    assert policy.rule_list.text.endswith("\n\nripe(X) -> pick(X)\n")


def test_a_step_must_give_an_observation():
    basket = Basket()
    basket.step = lambda action: ([], 0, True, {})
    with pytest.raises(InputError, match="must return an Observation"):
        train(Game(basket))


def test_a_rule_file_seeds_no_other_method(tmp_path):
    (rules := tmp_path / "rules.txt").write_text("always -> any")
    done = rrl("train", "robot_fetch", "rf1", "--init", rules, "--out", tmp_path / "policy")
    assert (done.returncode, "can only seed --method cerrla" in done.stderr) == (2, True)
