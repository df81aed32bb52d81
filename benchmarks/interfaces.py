"""What a call costs through each interface: ./run python benchmarks/interfaces.py"""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import Timer

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.gym import RddlEnv, RddlVectorEnv
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.training import train
from rrl_ros.rddl.writer import instance_text


def microseconds(call: Callable[[], object]) -> float:
    call()
    calls, seconds = Timer(call).autorange()
    return seconds / calls * 1e6


def whole_command(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run(["rrl", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def main(instance: Path) -> None:
    policy = train([generate(0)], Settings(episodes=1000), hidden=HIDDEN).policy
    for times in (1, 10):
        instance.write_text(instance_text(generate(0, 3 * times, 6 * times, 6 * times)))
        files = "service_robot", instance
        agent, env, envs = policy.agent(*files), RddlEnv(*files), RddlVectorEnv(*files, 256)
        state = agent.simulator.names.describe(agent.simulator.state)
        env.reset(seed=0)
        envs.reset(seed=0)
        command = min(whole_command("simulate", *files, "--episodes", 1) for _ in range(3))
        print(
            f"{times}×: rrl simulate {command:.2f} s; "
            f"sample_action {microseconds(partial(agent.sample_action, state)):.0f} µs; "
            f"Env.step {microseconds(partial(env.step, 0)):.0f} µs; "
            f"VectorEnv.step {microseconds(partial(envs.step, [0] * 256)) / 256:.1f} µs each"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "instance.rddl"))
