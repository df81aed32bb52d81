"""The engine beside pyRDDLGym-jax on the 2011 and 2014 competitions, in steps per CPU second.

./run python benchmarks/engine.py [INSTANCE...]
"""

import sys
from functools import partial
from statistics import geometric_mean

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


def main(instances: list[str]) -> None:
    names = RDDLRepoManager().list_problems()
    ratios = []
    print("| problem | one | JAX | ratio | 256 | JAX | ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    for name in sorted(n for n in names if n.endswith(("_MDP_ippc2011", "_MDP_ippc2014"))):
        domain, files = find_files(name, instances)
        for number, instance in zip(instances, files, strict=True):
            simulator = Simulator(load_problem(domain, instance))
            one, their_one, many, their_many = steps_per_cpu_second(
                partial(ours, simulator, 1),
                jax_episodes(domain, instance, 1),
                partial(ours, simulator, BATCH),
                jax_episodes(domain, instance, BATCH),
                seconds=0.1,
            )
            ratios.append((one / their_one, many / their_many))
            print(
                f"| {name.replace('_MDP_ippc', ' ')}, {number} "
                f"| {one / 1e6:.2f} | {their_one / 1e6:.2f} | {ratios[-1][0]:.1f} "
                f"| {many / 1e6:.1f} | {their_many / 1e6:.1f} | {ratios[-1][1]:.1f} |",
                flush=True,
            )
    for title, each in zip(("one", "256"), zip(*ratios, strict=True), strict=True):
        print(f"{title}: geometric mean {geometric_mean(each):.1f}×, least {min(each):.2f}×")


if __name__ == "__main__":
    main(sys.argv[1:] or ["1", "5", "10"])
