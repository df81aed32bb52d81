"""The learners' tables: ./run python benchmarks/learning.py STUDY FOLDER [SEEDS]

STUDY is prost, transfer, variants or additions. FOLDER has a folder for each of the
thesis's domains. Training runs go two at a time, each on one core.
"""

import time
from functools import partial
from typing import get_args

import numpy as np
from common import (
    CONTEXTS,
    FOLDER,
    SOURCES,
    baseline,
    learn,
    over_seeds,
    preset,
    problems,
    row,
    run,
    with_errors,
)

from rrl_ros.domains.generators import generate
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.settings import Addition, Natural, Settings
from rrl_ros.rddl.parser import parse, read
from rrl_ros.rddl.problem import Problem, load_problem, problem_from
from rrl_ros.rddl.writer import instance_text

PROST = {
    "rc3": 72.1, "rc6": 78.6, "rf1": 43.9, "rf2": 23.1, "ri1": 35.1, "ri2": 80.2, "sr1": 20.0,
    "sr2": 22, "sr3": -4, "tt3": 75.3, "tt6": 58, "aa3": -30.8, "aa5": -203.6,
}  # fmt: skip
VARIANTS = [
    "ground", *CONTEXTS, "first_order", "ifdd", "decoupled", "mqte", "ensemble_sum",
    "ensemble_switch", "transfer_switch", "transfer_sum", "transfer_update",
]  # fmt: skip


def trial(on: list[Problem], seed: int) -> tuple[float, ...]:
    began = time.perf_counter()
    policy = learn(on, seed)
    seconds, result = time.perf_counter() - began, evaluate(policy, on, 1000, seed=seed)
    rules = sum(np.count_nonzero(each) for each in policy.approximations[0].weights[1:])
    return result["mean_return"], seconds, result["seconds_per_decision"], rules


def prost() -> None:
    row("problem", "random", "PROST", "ours", "score", "least", "rules", "training", "decision")
    means = []
    for name, peer in PROST.items():
        returns, seconds, decisions, rules = over_seeds(partial(trial, problems(name))).T
        scores = (returns - (random := baseline(problems(name)))) / (peer - random)
        means.append(scores.mean())
        row(
            name, f"{random:.1f}", peer, f"{returns.mean():.1f}", f"{scores.mean():.2f}",
            f"{scores.min():.2f}", f"{rules.mean():.0f}", f"{seconds.max():.0f} s",
            f"{decisions.max() * 1e6:.0f} µs",
        )  # fmt: skip
    row("mean", "", "", "", f"{np.mean(means):.2f}", "", "", "", "")


def carried(source: list[Problem], target: list[Problem], key: str, seed: int) -> float:
    return evaluate(learn(source, seed), target, 20, seed=seed)[key]


def twelve_people() -> list[Problem]:
    domain = read(FOLDER / "service_robot/domain.rddl")
    texts = (
        instance_text(generate("sr3", s, {"people": 12, "items": 24, "tables": 24}))
        for s in range(5)
    )
    return [problem_from(domain, parse(text)) for text in texts]


def transfer() -> None:
    row("trained on", "played on", "measure", "mean", "least")
    for large in ("rc6", "rf2", "ri2"):
        unseen = problems(large, range(11, 21))
        small, own = (
            over_seeds(partial(carried, problems(each, range(1, 11)), unseen, "mean_return"))
            for each in (SOURCES[large], large)
        )
        shares = (small - (random := baseline(unseen))) / (own.mean() - random)
        measure = f"share of the gain from {random:.1f} to {own.mean():.1f}"
        row(SOURCES[large], large, measure, f"{shares.mean():.1%}", f"{shares.min():.1%}")
    served = (
        over_seeds(partial(carried, problems("sr3", range(1, 11)), twelve_people(), "goals")) / 24
    )
    row("sr3", "12 people", "requests served", f"{served.mean():.1%}", f"{served.min():.1%}")
    for goal in ("stack", "unstack", "on"):
        # In the third copy two blocks stand on one, and one of them can never be moved.
        large = problems(f"{goal}10") + problems(f"{goal}10", [1, 2, *range(4, 10)])
        solved = over_seeds(partial(carried, problems(f"{goal}5"), large, "success_rate"))
        row(f"{goal}5", f"{goal}10", "solved", f"{solved.mean():.1%}", f"{solved.min():.1%}")


def every_variant(name: str, seed: int) -> list[float]:
    """As in the thesis, each seed has a randomised problem of its own."""
    target = problems(name, [seed + 1])
    source = learn(problems(SOURCES[name], [seed + 1]), seed, preset("first_order", name))
    policies = (
        learn(target, seed, preset(each, name), start=source if "transfer" in each else None)
        for each in VARIANTS
    )
    return [evaluate(each, target, 300)["mean_return"] for each in (*policies, learn(target, seed))]


def variants() -> None:
    columns = {name: over_seeds(partial(every_variant, name)) for name in SOURCES}
    with_errors(columns, [*VARIANTS, "default"])


ADDITIONS = {"all": get_args(Addition), "none": ()} | {
    f"no {each}": tuple(other for other in get_args(Addition) if other != each)
    for each in get_args(Addition)
}


def every_addition(source: list[Problem], target: list[Problem], seed: int) -> list[float]:
    settings = (Settings(natural=Natural(concepts=each)) for each in ADDITIONS.values())
    return [evaluate(learn(source, seed, each), target, 100)["mean_return"] for each in settings]


def additions() -> None:
    life = [load_problem("GameOfLife_MDP_ippc2011", "5")]
    cases = {name: (problems(name), problems(name)) for name in ("aa5", "tt6", "rf2")} | {
        "rc3 to rc6": (problems("rc3", range(1, 11)), problems("rc6", range(11, 21))),
        "stack5 to 10": (problems("stack5"), problems("stack10", [1, 2, *range(4, 10)])),
        "Life 5": (life, life),
    }
    columns = {name: over_seeds(partial(every_addition, *case)) for name, case in cases.items()}
    with_errors(columns, [*ADDITIONS])


if __name__ == "__main__":
    run(prost, transfer, variants, additions)
