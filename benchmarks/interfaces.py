"""What each interface costs, on an input and on one with ten times the objects:
./run python benchmarks/interfaces.py commands|python|actions [SEED]
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from timeit import Timer

import yaml
from offices import write_offices

import rrl_ros
from rrl_ros.domains import generators
from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.gym import RddlEnv, RddlVectorEnv
from rrl_ros.rddl.writer import instance_text
from rrl_ros.robot_runs.default_policy import cached_folder, is_cached, train_default_policy
from rrl_ros.robot_runs.isolation import isolated_environment

Rows = Iterator[tuple[str, str]]
STUDY, SEED = sys.argv[1], int([*sys.argv, 0][2])
POLICY, PROBLEM = cached_folder(), ("service_robot", "instance.rddl")
PATIENCE = 120


def write_inputs(times: int) -> None:
    Path(PROBLEM[1]).write_text(instance_text(generate(SEED, 3 * times, 6 * times, 6 * times)))
    courses = generators.generate("academic_advising", SEED, {"courses": f"{10 * times}"})
    Path("courses.rddl").write_text(instance_text(courses))  # within the limit for a model
    write_offices(Path(), times, SEED, robots=3 * times).rename("fleet.yaml")
    offices = yaml.safe_load(write_offices(Path(), times, SEED).rename("offices.yaml").read_text())
    Path("quiet.yaml").write_text(yaml.safe_dump(offices | {"requests": []}, sort_keys=False))
    problems = {"fetch": {"domain": "robot_fetch", "train": "rf1"}}
    trials = {"seeds": 4 * times, "episodes": 200, "methods": {"lq": {}}, "problems": problems}
    Path("trials.yaml").write_text(json.dumps(trials))


def whole_command(line: str) -> str:
    """From start to exit. A run that is cut short exits with 1."""
    began = time.perf_counter()
    try:
        done = subprocess.run(["rrl", *line.split()], capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return f"over {PATIENCE} s"
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return f"{time.perf_counter() - began:.2f} s"


def commands(times: int) -> Rows:
    problem, hiding = " ".join(PROBLEM), f"--hide {','.join(HIDDEN)}"
    sizes = f"people={3 * times} items={6 * times} tables={6 * times}"
    lines = {
        "--help": "",
        "doctor": "",
        "generate": f"service_robot {sizes}",
        "check DOMAIN INSTANCE": problem,
        "simulate --episodes 100": problem,
        "train --episodes 200": f"{problem} {hiding} --out lq",
        "train --episodes 200 --method cerrla": f"{problem} {hiding} --out rules",
        "train --episodes 20 --method gk": "academic_advising courses.rddl --out gk",
        "evaluate --episodes 100": f"{POLICY} {problem}",
        "evaluate --episodes 1 --search-time 0.1": f"{POLICY} {problem}",
        "explain": f"{POLICY} {problem}",
        "learn-model": "academic_advising courses.rddl --out model.rddl",
        "experiment": "trials.yaml",
        "check SCENARIO": "offices.yaml",
        "markers": "offices.yaml --out markers.pdf",
        "allocate": "fleet.yaml",
        "allocate --method planner": "fleet.yaml",
        "run --sim kinematic --time-limit 300": "offices.yaml",
        "run --time-limit 300": "offices.yaml",
    }
    for name, arguments in lines.items():
        words = " ".join(each for each in name.split() if not each.isupper())
        yield f"`rrl {name}`", whole_command(f"{words} {arguments}")
    duty = ["rrl", "run", "quiet.yaml", "--stay", "--sim", "kinematic", "--pace", "1"]
    with subprocess.Popen(duty, stdout=subprocess.PIPE, text=True) as running:
        try:
            next(line for line in running.stdout or () if "robot0:" in line)
            yield "`rrl request`", whole_command("request item0 table1")
            yield "`rrl status`", whole_command("status")
        finally:
            running.send_signal(signal.SIGINT)


def each_call(call: Callable[[], object]) -> str:
    call()
    calls, seconds = Timer(call).autorange()
    return f"{seconds / calls * 1e3:.3g} ms"


def python(_: int) -> Rows:
    policy = rrl_ros.load(POLICY)
    agent, env, envs = policy.agent(*PROBLEM), RddlEnv(*PROBLEM), RddlVectorEnv(*PROBLEM, 256)
    state = agent.simulator.names.describe(agent.simulator.state)
    env.reset(seed=0)
    envs.reset(seed=0)
    yield "`rrl_ros.load`", each_call(partial(rrl_ros.load, POLICY))
    yield "`policy.agent`", each_call(partial(policy.agent, *PROBLEM))
    yield "`agent.sample_action`", each_call(partial(agent.sample_action, state))
    yield "`agent.explain`", each_call(lambda: str(agent.explain()))
    yield "`Env.step`", each_call(partial(env.step, 0))
    yield "`VectorEnv.step`, of 256", each_call(partial(envs.step, [0] * 256))


def actions(_: int) -> Rows:
    from actions import time_actions

    for name, (wall, simulated) in time_actions(Path("offices.yaml"), Path("quiet.yaml")):
        yield f"`{name}`", f"{wall:.2f} s for {simulated:.0f}"


def main() -> None:
    study = {each.__name__: each for each in (commands, python, actions)}[STUDY]
    if not is_cached():
        train_default_policy()
    table = defaultdict(list)
    for times in (1, 1, 10):  # the first compiles
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(times)
            for name, figure in study(times):
                table[name].append(figure)
                print(f"{times}×", name, figure, file=sys.stderr, flush=True)
    print("| | 1× | 10× |\n|---|--:|--:|")
    print("\n".join(f"| {' | '.join([name, *figures[1:]])} |" for name, figures in table.items()))


if __name__ == "__main__":
    with isolated_environment() as environment:
        os.environ.update(environment)
        main()
