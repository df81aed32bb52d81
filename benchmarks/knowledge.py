"""The tables of the thesis's chapter 4: ./run python benchmarks/knowledge.py STUDY FOLDER [SEEDS]

STUDY is dead_ends, situations, risks, variants, learned or continual. FOLDER has a folder for each
of the thesis's domains. Each seed has a randomised copy of a problem, where there are copies.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from common import SOURCES, learn, over_seeds, preset, problems, row, run, trained, with_error

from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.settings import DeadEnds, Intrinsic, Settings
from rrl_ros.model_learning.experiments import gather
from rrl_ros.model_learning.learner import learn_domain
from rrl_ros.rddl.problem import Problem, load_problem

DURING, FINAL, DEAD_ENDS = range(3)
WITH_DEAD_ENDS = ("tt6", "ri2")
RISKY = {
    "TriangleTireworld_MDP_ippc2014": 5, "Navigation_MDP_ippc2011": 5,
    "CrossingTraffic_MDP_ippc2011": 5,
}  # fmt: skip
VARIANTS = [
    "first_order", "mbfs_2", "mbfs", "ground", "ground_mbfs", "count", "count_approximated", "tde",
    "dowham", "t2g", "dyna", "tde_dyna", "tde_count_dyna", "tde_dowham_dyna",
]  # fmt: skip
MODEL_BASED = ["mbfs", "dyna"]
SITUATIONS = ["first_order", "lde", "lde_dt", "lde_fo", "lde_dt_fo"]


def measure(on: list[Problem], seed: int, settings: Settings, **more: Any) -> list[float]:
    """The mean return during training, that of the policy, and the dead ends met in training."""
    result = trained(on, seed, settings, **more)
    sizes = np.diff([0, *(each.episodes for each in result.curve)])
    during = np.average([each.mean_return for each in result.curve], weights=sizes)
    final = evaluate(result.policy, on, 300 // len(on), seed=seed)["mean_return"]
    return [during, final, result.dead_ends]


def changed(settings: Settings, **changes: object) -> Settings:
    return settings.model_copy(update=changes)


def short(variant: str, name: str) -> Settings:
    """The chapter's claims are about the speed of learning, which a short run shows."""
    return changed(preset(variant, name), episodes=1000)


def table(
    job: Callable[[str, int], list], columns: tuple[str, ...], names: list[str],
    figures: tuple[int, ...] = (DURING, FINAL),
) -> None:  # fmt: skip
    results = []
    for column in columns:
        results.append(over_seeds(partial(job, column)))
        print(column, results[-1].mean(axis=0).round().tolist(), file=sys.stderr, flush=True)
    row("", *map(str.upper, columns))
    for place, name in enumerate(names):
        row(name, *(" / ".join(with_error(e[:, place, n]) for n in figures) for e in results))


def carrying(name: str, learner: str, seed: int) -> list[list[float]]:
    plain = preset("first_order", name) if learner == "td" else Settings()
    careful, target = changed(plain, dead_ends=DeadEnds()), problems(name, [seed + 1])
    source = learn(problems(SOURCES[name], [seed + 1]), seed, careful)
    return [measure(target, seed, plain)] + [
        measure(target, seed, changed(each, carry="dead_ends"), start=source)
        for each in (careful, plain)
    ]


def dead_ends() -> None:
    row("problem", "learner", "situations", "dead ends", "cut", "least cut", "during", "final")
    for learner in ("td", "natural"):
        for name in WITH_DEAD_ENDS:
            results = over_seeds(partial(carrying, name, learner))
            without = results[:, 0, DEAD_ENDS]
            for place, kind in enumerate(("none", "carried, and more learned", "carried only")):
                during, final, met = results[:, place].T
                cuts = (1 - met.sum() / without.sum(), (1 - met / without).min())
                row(
                    name, learner, kind, with_error(met), *(f"{e:.1%}" * bool(place) for e in cuts),
                    with_error(during), with_error(final),
                )  # fmt: skip


def every_situation(name: str, seed: int) -> list[list[float]]:
    settings = [short(each, name) for each in SITUATIONS]
    settings.append(changed(settings[-1], dead_ends=DeadEnds(generalise=False, daring=0)))
    return [measure(problems(name, [seed + 1]), seed, each) for each in settings]


def situations() -> None:
    names = [*SITUATIONS, "lde_dt_fo, by subsumption alone"]
    table(every_situation, WITH_DEAD_ENDS, names, (DURING, FINAL, DEAD_ENDS))


def with_and_without(domain: str, seed: int) -> list[list[float]]:
    on = [load_problem(domain, str(RISKY[domain]))]
    return [
        measure(on, seed, Settings(learner=learner, dead_ends=dead_ends))
        for learner in ("td", "natural")
        for dead_ends in (None, DeadEnds())
    ]


def risks() -> None:
    names = ["td", "td, with dead ends", "natural", "natural, with dead ends"]
    table(with_and_without, (*RISKY,), names, (FINAL, DEAD_ENDS))


def every_variant(name: str, seed: int) -> list[list[float]]:
    settings = [short(each, name) for each in VARIANTS]
    td = settings[0].td.model_copy(update={"intrinsic": Intrinsic(policy="epsilon_greedy")})
    settings.append(changed(settings[0], td=td))
    return [measure(problems(name, [seed + 1]), seed, each) for each in settings]


def variants() -> None:
    table(every_variant, (*SOURCES,), [*VARIANTS, "tde, with ε-greedy"])


def with_a_learned_model(name: str, seed: int) -> list[list[float]]:
    """From 500 transitions for each action, on the small problem."""
    model = learn_domain(gather(problems(SOURCES[name], [seed + 1]), 500, (), seed=seed))
    on = problems(name, [seed + 1])
    return [measure(on, seed, short(each, name), model=model) for each in MODEL_BASED]


def learned() -> None:
    table(with_a_learned_model, ("rc6", "rf2", "ri2"), [f"{e}, learned" for e in MODEL_BASED])


def in_turn(name: str, seed: int) -> list[list[float]]:
    copies = np.random.default_rng(seed).permutation(20)[:10] + 1
    settings = [preset(each, name) for each in ("ground", "first_order", "ensemble_sum", "tde")]
    return [measure(problems(name, copies), seed, changed(e, continual=True)) for e in settings]


def continual() -> None:
    names = ["ground", "first_order", "ensemble_sum", "continual"]
    table(in_turn, ("rc6", "rf2", "ri2"), names)


if __name__ == "__main__":
    run(dead_ends, situations, risks, variants, learned, continual)
