"""CERRLA's figures: ./run python benchmarks/rule_lists.py STUDY [--seeds N] [--folder FOLDER]

FOLDER has the thesis's blocks_world/ and service_robot/. Times leave out loading the kernels.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.cerrla.arena import Arena
from rrl_ros.cerrla.environment import load_environment
from rrl_ros.cerrla.games import Game, evaluate
from rrl_ros.cerrla.settings import Settings, read_settings
from rrl_ros.cerrla.training import Trained, arena_of, train
from rrl_ros.domains import service_robot
from rrl_ros.domains.blocks_world import random_towers
from rrl_ros.learning import evaluation
from rrl_ros.learning.storage import save
from rrl_ros.logic.literals import UNBOUNDED
from rrl_ros.rddl.parser import parse, read
from rrl_ros.rddl.problem import Problem, load_problems, problem_from

EXAMPLES = Path(__file__).parent.parent / "examples"
THESIS = read_settings(Path("thesis"), [], ())


class Run(NamedTuple):
    trained: Trained
    cost: dict[str, float]


def blocks(call: str) -> Any:
    return load_environment(f"{EXAMPLES}/blocks_world/blocks.py:{call}")


def timed(arena: Arena, settings: Settings, seed: int) -> Run:
    cpu, wall = time.process_time(), time.perf_counter()
    trained = train(arena, settings, seed=seed)
    seconds = {"CPU s": time.process_time() - cpu, "wall s": time.perf_counter() - wall}
    if OPTIONS.out:
        save(trained.policy, OPTIONS.out / f"seed-{seed}")
    return Run(trained, {"episodes": arena.episodes, "rules": len(trained.rules), **seconds})


def over_seeds(title: str, job: Callable[[int], dict[str, float]]) -> None:
    """Each figure's mean, and its range."""
    rows = [job(seed) for seed in range(OPTIONS.seeds)]
    columns = {key: np.array([each[key] for each in rows]) for key in rows[0]}
    cells = (f"{k} {v.mean():.5g} ({v.min():.5g} to {v.max():.5g})" for k, v in columns.items())
    print(f"{title}: {', '.join(cells)}", flush=True)


def in_blocks(title: str, call: str, settings: Settings, **tests: str) -> None:
    worlds = {name: blocks(each) for name, each in ({"score": call} | tests).items()}

    def job(seed: int) -> dict[str, float]:
        trained, cost = timed(Game(blocks(call)), settings, seed)
        return cost | {
            name: evaluate(trained.policy, world, 5000 // len(world.names))["mean_return"]
            for name, world in worlds.items()
        }

    over_seeds(title, job)


def thesis() -> None:
    for goal in ("Unstack", "Stack", "Clear"):
        in_blocks(goal, goal, THESIS)
    in_blocks("On", "On", THESIS, with_100="On(100)")


def defaults() -> None:
    in_blocks("On, --episodes 2500", "On", Settings(episodes=2500), with_100="On(100)")


def variants() -> None:
    """These may never converge, so they get the episodes that the thesis's last one got."""
    limited = THESIS.model_copy(update={"episodes": 20_000})
    in_blocks("stochastic", "On(noise=0.2)", limited, score="On")
    in_blocks("no floor", "On(floor=False)", limited)
    in_blocks("no simplification", "On", limited.model_copy(update={"simplify": False}))


def _on_30(domain: Path, seed: int) -> tuple[Problem, int]:
    """A uniform state and goal, and the fewest steps between them."""
    random, names = Random(seed), [f"b{number}" for number in range(30)]
    while True:
        towers, goal = random_towers(random, names), random.sample(names, 2)
        upper, lower = (next(t[t.index(b) + 1 :] for t in towers if b in t) for b in goal)
        if lower[:1] != goal[:1]:
            break
    state = [f"on_table({tower[0]}); clear({tower[-1]});" for tower in towers]
    state += [f"on({a}, {b});" for tower in towers for a, b in zip(tower[1:], tower, strict=False)]
    instance = f"""
        non-fluents facts {{ domain = blocksworld_mdp;
            objects {{ block : {{{", ".join(names)}}}; }};
            non-fluents {{ GOAL_REWARD_ON = 1; GOAL({", ".join(goal)}); }}; }}
        instance on30 {{ domain = blocksworld_mdp; non-fluents = facts; horizon = 90;
            init-state {{ {" ".join(state)} }}; max-nondef-actions = 1; discount = 1.0; }}"""
    return problem_from(read(domain), parse(instance, "on30")), len({*upper, *lower}) + 1


def rddl_blocks() -> None:
    domain = OPTIONS.folder / "blocks_world/domain.rddl"
    small = load_problems(domain, sorted(domain.parent.glob("on10*.rddl")))
    large, fewest = zip(*(_on_30(domain, seed) for seed in range(100)), strict=True)

    def job(seed: int) -> dict[str, float]:
        trained, cost = timed(arena_of(small, (), Settings()), Settings(), seed)
        # Each step in the goal pays 1.
        returns = [evaluation.evaluate(trained.policy, [each], 1)["mean_return"] for each in large]
        steps = 90 - np.array(returns)
        within = np.mean(steps <= 1.1 * np.array(fewest))
        return cost | {"solved within 1.1": within, "steps over fewest": steps.sum() / sum(fewest)}

    over_seeds("on10 to 30 blocks", job)


def service() -> None:
    domain = OPTIONS.folder / "service_robot/domain.rddl"
    problems = load_problems(domain, sorted(domain.parent.glob("sr3_*.rddl")))

    def job(seed: int) -> dict[str, float]:
        arena = arena_of(problems[:10], service_robot.HIDDEN, Settings())
        trained, cost = timed(arena, Settings(), seed)
        result = evaluation.evaluate(trained.policy, problems[10:], 100)
        return cost | {"goals": result["goals"], "return": result["mean_return"]}

    over_seeds("sr3_01 to 10, played on sr3_11 to 20", job)


def pacman() -> None:
    game = load_environment(f"{EXAMPLES}/pacman/pacman.py:MsPacMan")
    random = Random(0)

    def at_random(seed: int, draws_actions: bool) -> float:
        seen = game.reset(seed)
        while not seen.done:
            proposals = [[random.choice(seen.actions)]] if draws_actions else []
            seen = game.step(game.combine(proposals)[0])
        return game.score

    print("a random action each step:", np.mean([at_random(e, True) for e in range(300)]))
    print("straight on, and turning at random:", np.mean([at_random(e, False) for e in range(300)]))

    def job(seed: int) -> dict[str, float]:
        trained, cost = timed(Game(game), Settings(), seed)
        ranged = [e for e in trained.rules if any(c.bounds != UNBOUNDED for c in e.conditions)]
        points = evaluate(trained.policy, game, 200)["mean_return"]
        return cost | {"points": points, "rules with a range": len(ranged)}

    over_seeds("Ms. Pac-Man", job)


STUDIES = {e.__name__: e for e in (thesis, defaults, variants, rddl_blocks, service, pacman)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("study", choices=STUDIES)
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--folder", type=Path)
parser.add_argument("--out", type=Path, help="keep the last policy of each seed here")
OPTIONS = parser.parse_args()
train(Game(blocks("On")), Settings(episodes=400))  # loads the kernels
STUDIES[OPTIONS.study]()
