"""Model learning and GK-RRL: ./run python benchmarks/models.py STUDY FOLDER [SEEDS]

STUDY is rules, episodes or others. FOLDER has a folder for each of the thesis's domains.
"""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np
from common import SEEDS, baseline, over_seeds, problems, row, run

from rrl_ros.domains import service_robot
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.model_based.generalised import Generalised
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.training import train
from rrl_ros.model_learning.accuracy import accuracy_of
from rrl_ros.model_learning.experiments import gather
from rrl_ros.model_learning.learner import learn_domain
from rrl_ros.rddl.problem import Problem, load_problem

TABLE_4_1 = {"rc3": 47_623, "rf1": 448, "ri1": 8_857, "sr1": 463}
LARGE = {"rc3": "rc6", "rf1": "rf2", "ri1": "ri2", "sr1": "sr3"}
OTHERS = {
    "SysAdmin_MDP_ippc2011": (1, 2), "GameOfLife_MDP_ippc2011": (1, 2),
    "Navigation_MDP_ippc2011": (2, 3), "CrossingTraffic_MDP_ippc2011": (2, 3),
    "Elevators_MDP_ippc2011": (1, 4), "SkillTeaching_MDP_ippc2011": (2, 3),
    "CooperativeRecon_MDP_ippc2011": (3, 4), "TriangleTireworld_MDP_ippc2014": (3, 5),
    "AcademicAdvising_MDP_ippc2014": (2, 4), "Wildfire_MDP_ippc2014": (1, 2),
    "Tamarisk_MDP_ippc2014": (1, 2), "Traffic_MDP_ippc2014": (1, 2),
}  # fmt: skip


def learned(
    source: list[Problem], target: list[Problem], mode: str, seed: int
) -> Sequence[float | None]:
    """A log has one instance, and no lists of legal actions."""
    hidden = service_robot.HIDDEN if mode == "hidden" else ()
    began = time.perf_counter()
    histories = gather(source, 500, hidden, seed=seed, rearrange=mode != "log")
    for each in histories if mode == "log" else ():
        each.steps = [step._replace(legal=None) for step in each.steps]
    model, seconds = learn_domain(histories), time.perf_counter() - began
    unseen = gather(target, 200, hidden, seed=seed + SEEDS, rearrange=False)
    return [seconds, *accuracy_of(model, unseen, target).values()]


def accuracy_row(title: str, job: partial, peer: float | None = None) -> None:
    seconds, distances, rewards, legality, _ = over_seeds(job).T
    row(
        title, f"{seconds.max():.1f} s", f"{peer / seconds.max():,.0f}×" if peer else "",
        f"{distances.mean():.3f} ({distances.max():.3f})",
        *(f"{each.mean():.1%} ({each.min():.1%})" for each in (rewards, legality)),
    )  # fmt: skip


def rules() -> None:
    row("learned from", "time", "against Table 4.1", "distance", "rewards", "legality")
    learned(problems("rf1"), problems("rf1"), "", 0)  # compiles the kernels
    for mode, names in (("", LARGE), ("log", LARGE), ("hidden", ["sr1"])):
        for name in names:
            job = partial(learned, problems(name), problems(LARGE[name], range(11, 21)), mode)
            accuracy_row(f"{name} {mode}".strip(), job, TABLE_4_1[name])
    accuracy_row("sr3", partial(learned, problems("sr3"), problems("sr3", range(11, 21)), ""))


def others() -> None:
    row("learned from", "time", "", "distance", "rewards", "legality")
    for domain, numbers in OTHERS.items():
        source, target = ([load_problem(domain, str(each))] for each in numbers)
        accuracy_row("{} {} to {}".format(domain, *numbers), partial(learned, source, target, ""))


def race(name: str, seed: int) -> list[float]:
    """As in the thesis, each seed has a randomised problem of its own."""
    on = problems(name, [seed + 1])
    hidden = [each for each in service_robot.HIDDEN if each in on[0].domain.fluents]
    lq, random = train(on, hidden=hidden, seed=seed), baseline(on)
    final = evaluate(lq.policy, on, 500)["mean_return"]
    mark = random + 0.9 * (final - random)
    # Its curve is known only at validations, so it is given the episodes of the last that failed.
    validated = [each for each in lq.curve if not np.isnan(each.validation_return)]
    first = next(
        (n for n, e in enumerate(validated) if e.validation_return >= mark), len(validated)
    )
    needed = validated[first - 1].episodes if first else validated[0].episodes
    began = time.perf_counter()
    gk = (learner := Generalised(on, Settings(), hidden, seed)).train()
    seconds = time.perf_counter() - began
    returns = [
        (episodes, evaluate(each, on, 500)["mean_return"]) for each, episodes in learner.policies
    ]
    reached = next((episodes for episodes, own in returns if own >= mark), np.inf)
    return [needed, reached, gk.episodes, final, returns[-1][1], seconds]


def episodes() -> None:
    row(
        "problem",
        "lq needs",
        "gk needs",
        "ratio",
        "seeds under 0.2",
        "gk stops at",
        "lq",
        "gk",
        "gk's time",
    )
    ratios = []
    for name in ("aa5", "rc6", "tt6", "rf2", "ri2", "sr3"):
        needed, reached, used, lq, gk, seconds = over_seeds(partial(race, name)).T
        ratios += (own := (reached / needed).tolist())
        row(
            name, *(f"{np.median(each):,.0f}" for each in (needed, reached)),
            f"{np.median(own):.3f}", sum(each <= 0.2 for each in own), f"{np.median(used):.0f}",
            f"{lq.mean():.1f}", f"{gk.mean():.1f}", f"{np.median(seconds):.0f} s",
        )  # fmt: skip
    row("all", "", "", f"{np.median(ratios):.3f}", sum(e <= 0.2 for e in ratios), "", "", "", "")


if __name__ == "__main__":
    run(rules, others, episodes)
