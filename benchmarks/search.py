"""The search's tables: ./run python benchmarks/search.py STUDY FOLDER EPISODES [POLICIES]

STUDY is prost, competition, variants or hidden. FOLDER has a folder for each of the thesis's
domains. Policies are trained with seed 0, and kept in POLICIES if that is given. Problems go two at
a time, each on one core; a search that is bounded by time needs that core to itself.
"""

import sys
from collections.abc import Callable
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import yaml
from common import SOURCES, learn, preset, problems, row

from rrl_ros.files import bundled
from rrl_ros.learning.evaluation import evaluate, no_policy
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import Search, Uct, with_variants
from rrl_ros.learning.settings import read_settings
from rrl_ros.learning.storage import load, save
from rrl_ros.rddl.problem import Problem, load_problem

PROST = {
    "TriangleTireworld_MDP_ippc2014": {3: 77.7, 5: 70.9, 6: 72.6, 10: -39},
    "AcademicAdvising_MDP_ippc2014": {3: -42.5, 5: -203.5},
    "CooperativeRecon_MDP_ippc2011": {3: 13.8, 5: 14.5, 6: 10.3},
    "SysAdmin_MDP_ippc2011": {1: 335, 5: 577, 10: 555},
    "GameOfLife_MDP_ippc2011": {1: 203, 5: 314, 10: 604},
}
TIMED, COUNTED = Search(seconds=0.1), Search(rollouts=300)
VARIANTS = {
    **{each: with_variants(COUNTED, each) for each in ("plain", "A", "B", "C", "D", "ABCD")},
    "ABCD, no reuse": with_variants(Search(rollouts=300, uct=Uct(reuse=False)), "ABCD"),
    "default": COUNTED,
}
EPISODES = int(sys.argv[3])


def kept(name: str, train: Callable[[], Policy]) -> Policy:
    if len(sys.argv) < 5:
        return train()
    if not (folder := Path(sys.argv[4], name)).exists():
        save(train(), folder)
    return load(folder)


def cell(result: dict[str, float]) -> str:
    return f"{result['mean_return']:.1f} ± {result['stderr']:.1f}"


def with_and_without(case: tuple) -> list[dict[str, float]]:
    """The policy over many episodes, then alone and with search over the same few.

    A case is a domain, an instance, and any preset.
    """
    on = [load_problem(case[0], str(case[1]))]
    settings = read_settings(Path(case[2]), on[0], ()) if case[2:] else None
    policy = kept("_".join(map(str, case)), lambda: learn(on, 0, settings))
    few = (evaluate(policy, on, EPISODES, search=each) for each in (None, TIMED))
    return [evaluate(policy, on, 2000), *few]


def compared(cases: list[tuple]) -> None:
    row("instance", "policy", "on these episodes", "with search", "decision", "PROST")
    for case, results in zip(cases, POOL.imap(with_and_without, cases), strict=True):
        seconds = f"{results[-1]['seconds_per_decision']:.3f} s"
        row(
            " ".join(map(str, case)),
            *map(cell, results),
            seconds,
            PROST.get(case[0], {}).get(case[1], ""),
        )


def prost() -> None:
    cases = [(domain, instance) for domain, own in PROST.items() for instance in own]
    compared([*cases, ("TriangleTireworld_MDP_ippc2014", 10, "dead_ends")])


def competition() -> None:
    listed = yaml.safe_load(bundled("experiments/competition.yaml").read_text())["problems"]
    compared([(e["domain"], e["train"]) for e in listed.values() if e["domain"] not in PROST])


def every_variant(name: str) -> list[str]:
    """As in the thesis, the policy is its own learner's, from the small problem."""
    source: list[Problem] = problems(SOURCES[name], range(1, 11))
    policy = kept(f"first_order_{name}", lambda: learn(source, 0, preset("first_order", name)))
    on = problems(name)
    cases = [
        (policy, None),
        (no_policy(on), COUNTED),
        *((policy, each) for each in VARIANTS.values()),
    ]
    return [cell(evaluate(own, on, EPISODES, search=search)) for own, search in cases]


def variants() -> None:
    row("", *SOURCES)
    columns = np.array(POOL.map(every_variant, SOURCES, 1))
    for label, cells in zip(("no search", "no policy", *VARIANTS), columns.T, strict=True):
        row(label, *cells)


def hidden() -> None:
    policy = kept("sr3_copies", lambda: learn(problems("sr3", range(1, 11)), 0))
    on = problems("sr3", range(11, 21))
    row("Service Robot 3", "return", "goals")
    for label, own, search in (
        ("no search", policy, None),
        ("default", policy, COUNTED),
        ("ABCD", policy, VARIANTS["ABCD"]),
        ("no policy", no_policy(on, policy.vocabulary.hidden), COUNTED),
    ):
        result = evaluate(own, on, EPISODES, search=search)
        row(label, cell(result), f"{result['goals']:.2f}")


if __name__ == "__main__":
    first = problems("aa3")
    evaluate(no_policy(first), first, 1, search=COUNTED)  # compiles the kernels
    with Pool(2) as POOL:
        {each.__name__: each for each in (prost, competition, variants, hidden)}[sys.argv[1]]()
