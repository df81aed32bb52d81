"""Service Robot at multiples of the thesis's size: ./run python benchmarks/scaling.py"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

from rrl_ros.domains.service_robot import generate
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(times: int) -> str:
    play_baseline(Simulator(generate(0, 1, 1, 1)), 1, random=True)  # loads the kernels
    problem, before = generate(0, 3 * times, 6 * times, 6 * times), peak_megabytes()
    began = time.process_time()
    simulator = Simulator(problem)
    compiled = time.process_time()
    _, steps = play_baseline(simulator, 1 + 1000 // times**2, random=True)
    step = (time.process_time() - compiled) / steps
    size = len(simulator.state) + simulator.action_count
    return (
        f"| {times}× | {size:,} | {len(simulator.engine.circuit.gates):,} "
        f"| {compiled - began:.2f} s | {peak_megabytes() - before:.0f} MB | {step * 1e6:.1f} µs |"
    )


if __name__ == "__main__":
    print("| objects | variables and actions | nodes | compiling | memory | a step |")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_processes:
        print("|--:" * 6 + "|", *fresh_processes.map(measure, (1, 3, 10, 30)), sep="\n")
