"""What the benchmarks of learning share. Their arguments are STUDY FOLDER [SEEDS]."""

import os
import sys
from collections.abc import Callable, Iterable
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np

from rrl_ros.domains import service_robot
from rrl_ros.domains.generators import SIZES
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.settings import Settings, read_settings
from rrl_ros.learning.training import Trained, train
from rrl_ros.rddl.problem import Problem, load_problems
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator

SOURCES = {"aa5": "aa3", "rc6": "rc3", "tt6": "tt3", "rf2": "rf1", "ri2": "ri1"}
TABLE_3_3 = {"aa5": ("goal",), "tt6": ("goal",), "rf2": ("ground", "goal")}
CONTEXTS = [
    "no_free_variables", "arbitrary_context", "no_context", "ground_context", "goal_context",
    "location_context", "ground_goal_context",
]  # fmt: skip
STUDY, FOLDER, SEEDS = sys.argv[1], Path(sys.argv[2]), int([*sys.argv, 10][3])


def problems(name: str, copies: Iterable[int] = ()) -> list[Problem]:
    """The named instance, or its randomised copies where it has them."""
    folder = FOLDER / SIZES[name][0]
    files = [each for copy in copies if (each := folder / f"{name}_{copy:02}.rddl").exists()]
    return load_problems(folder / "domain.rddl", files or [folder / f"{name}.rddl"])


def hidden_in(problem: Problem) -> list[str]:
    return [each for each in service_robot.HIDDEN if each in problem.domain.fluents]


def trained(on: list[Problem], seed: int, settings: Settings | None = None, **more: Any) -> Trained:
    return train(on, settings, hidden=hidden_in(on[0]), seed=seed, **more)


def learn(on: list[Problem], seed: int, settings: Settings | None = None, **more: Any) -> Policy:
    return trained(on, seed, settings, **more).policy


def baseline(on: list[Problem], *, random: bool = True) -> float:
    episodes = 4000 // len(on)
    return np.mean([play_baseline(Simulator(each), episodes, random=random)[0] for each in on])


def over_seeds(job: Callable[[int], Any]) -> np.ndarray:
    """Two at a time, each on one core; one at a time under `taskset -c 0`."""
    with Pool(min(2, len(os.sched_getaffinity(0)))) as pool:
        return np.array(pool.map(job, range(SEEDS), 1), float)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def preset(variant: str, name: str) -> Settings:
    """All but the study of contexts use those of Table 3.3."""
    settings = read_settings(Path(variant), problems(name)[0], ())
    if variant in CONTEXTS or name not in TABLE_3_3:
        return settings
    td = settings.td.model_copy(update={"contexts": TABLE_3_3[name]})
    return settings.model_copy(update={"td": td})


def with_error(figures: np.ndarray) -> str:
    return f"{figures.mean():.0f} ± {figures.std(ddof=1) / np.sqrt(len(figures)):.0f}"


def with_errors(columns: dict[str, np.ndarray], names: list[str]) -> None:
    row("", *columns)
    for place, name in enumerate(names):
        row(name, *(with_error(each[:, place]) for each in columns.values()))


def run(*studies: Callable[[], None]) -> None:
    learn(problems("aa3"), 0)  # compiles the kernels
    {each.__name__: each for each in studies}[STUDY]()
