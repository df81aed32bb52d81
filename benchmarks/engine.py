"""The engine beside pyRDDLGym-jax on IPPC 2011 and 2014, in millions of steps per CPU second.

./run python benchmarks/engine.py [INSTANCE...]
"""

import sys
from functools import partial
from statistics import geometric_mean

import numpy as np
from peers import jax_episodes, steps_per_cpu_second
from rddlrepository.core.manager import RDDLRepoManager

from rrl_ros.rddl.catalog import find_files
from rrl_ros.rddl.problem import load_problem
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator

BATCH = 256


def ours(simulator: Simulator, batch: int) -> int:
    """As for the peer, each call from Python plays one trajectory or one batch."""
    return play_baseline(simulator, batch, random=True, batch=batch)[1]


def measure(name: str, instance: str) -> list[float]:
    """Ours and the peer's for one trajectory, then for a batch."""
    domain, (file,) = find_files(name, [instance])
    simulator = Simulator(load_problem(domain, file))
    return steps_per_cpu_second(
        partial(ours, simulator, 1),
        jax_episodes(domain, file, 1),
        partial(ours, simulator, BATCH),
        jax_episodes(domain, file, BATCH),
        seconds=0.06,
    )


def row(title: str, rates: list[list[float]]) -> str:
    """Geometric means, and the least ratio."""
    cells = [title]
    for own, peer in np.transpose(rates).reshape(2, 2, -1):
        cells += [f"{geometric_mean(each) / 1e6:.2f}" for each in (own, peer)]
        cells += [f"{geometric_mean(own / peer):.1f}×", f"{min(own / peer):.1f}×"]
    return f"| {' | '.join(cells)} |"


def main(instances: list[str]) -> None:
    names, rates = sorted(RDDLRepoManager().list_problems()), []
    print("| domain | one | JAX | ratio | least | 256 | JAX | ratio | least |")
    print("|---" + "|--:" * 8 + "|")
    for name in (each for each in names if each.endswith(("_MDP_ippc2011", "_MDP_ippc2014"))):
        rates += (own := [measure(name, instance) for instance in instances])
        print(row(name.replace("_MDP_ippc", " "), own), flush=True)
    print(row("**all**", rates))


if __name__ == "__main__":
    main(sys.argv[1:] or [str(number) for number in range(1, 11)])
