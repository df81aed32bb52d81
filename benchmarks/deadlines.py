"""The four problem classes of Ng §5.6, with the default policy, which knows neither deadlines nor
people who turn up: ./run python benchmarks/deadlines.py [--help]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any

import runs
import yaml

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.learning.storage import load
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot_runs.default_policy import cached_folder, is_cached, train_default_policy
from rrl_ros.scenario.scenario import Scenario, read_scenario

sys.path.append(str(Path(__file__).parents[1] / "test"))
from rehearsal import Rehearsal

PEOPLE = ("ana", "ben", "chloe")
ITEMS = ("mug", "apple", "remote", "glasses", "letter", "keys")
ALLOWANCE = 1.25
CLASSES = {  # with a roster, with deadlines, and heeding them
    "plain": (True, False, True),
    "strangers": (False, False, True),
    "deadlines": (True, True, True),
    "both": (False, True, True),
    "deadlines-blind": (True, True, False),
    "both-blind": (False, True, False),
}
Content = dict[str, Any]


def written(content: Content, path: Path) -> Scenario:
    path.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    return read_scenario(path)


def randomised(building: Path, seed: int, path: Path) -> Content:
    """Only the map, the tables and the furniture stay. Each person's first request is the more
    urgent, and nothing else about the two differs.
    """
    random, content = Random(seed), yaml.safe_load(building.read_text(encoding="utf-8"))
    floor, tables = read_scenario(building).site.floor, [*content["tables"]]
    content |= {"map": str(building.parent.resolve() / content["map"]), "people": {}}
    content |= {"items": {}, "requests": []}

    def place(section: str, name: str) -> None:
        while True:
            cell = [random.uniform(0, size) for size in floor.walls.shape]
            at = [*floor.points(cell).round(2).tolist(), round(random.uniform(-3, 3), 2)]
            content[section][name] = {"at": at if section == "robots" else at[:2]}
            try:
                written(content, path)
            except InputError:
                continue
            return

    place("robots", next(iter(content["robots"])))
    for name in PEOPLE:
        place("people", name)
    calls = sorted(random.randrange(60) for _ in PEOPLE)
    for number, item in enumerate(random.sample(ITEMS, len(ITEMS))):
        content["items"][item] = table = random.choice(tables)
        to = random.choice(random.choice((PEOPLE, [each for each in tables if each != table])))
        request = {"by": PEOPLE[number // 2], "bring": item, "to": to, "at": calls[number // 2]}
        content["requests"].append(request)
    return content


def least_allowance(scenario: Scenario, seed: int) -> float:
    """The least ΔT that a script meets, which has the robot's skills and knows what it knows."""
    run = Rehearsal(scenario, seed)

    def insist(skill: str, *arguments: str) -> None:
        for _ in range(10):
            if not run.body.beliefs.hold("localised", run.briefing.robot):
                run.do("localise")
            if run.do(skill, *arguments).code == ErrorCode.NONE:
                return
        raise RuntimeError(f"the yardstick could not {skill} {arguments}")

    def go(place: str) -> None:
        if place in PEOPLE and not run.body.beliefs.hold("person_at", place, place):
            insist("find_person", place)
        if not run.body.beliefs.hold("robot_at", run.briefing.robot, place):
            insist("move", place)

    for person in PEOPLE:
        while person not in run.world.requests.callers:
            run.do("wait")
        go(person)
        insist("talk_to_person", person)
        for request in run.world.requests.known[-2:]:
            go(run.briefing.items[request.item])
            insist("pick_up", request.item)
            go(request.to)
            if request.to in PEOPLE:
                insist("give", request.item, request.to)
            else:
                insist("put_down", request.item)
    wishes = enumerate(scenario.truth.wishes)
    return max(run.referee.seconds[wish] / (1 + number % 2) for number, wish in wishes)


def play(path: Path, seed: int, sim: str, *, is_heeding: bool) -> dict[str, Any]:
    if sim == "rehearsal":
        options = {} if is_heeding else {"deadline_search": None}
        return Rehearsal(read_scenario(path), seed).serve(load(cached_folder()), **options)
    blinding = () if is_heeding else ("--search-time", "0")
    return runs.play(path, seed, "--sim", sim, "--out", str(path.with_suffix("")), *blinding)


def main(options: argparse.Namespace, folder: Path) -> None:
    if not is_cached():
        train_default_policy()
    for name in options.classes:
        (roster, is_timed, is_heeding), results = CLASSES[name], []
        for seed in range(options.first, options.first + options.problems):
            path, allowance = folder / f"{name}-{seed}.yaml", 0.0
            content = randomised(options.building, seed, path) | {"roster": roster}
            if is_timed:
                allowance = round(ALLOWANCE * least_allowance(written(content, path), seed), 1)
                for number, request in enumerate(content["requests"]):
                    request["within"] = allowance * (1 + number % 2)
            written(content, path)
            results.append(result := play(path, seed, options.sim, is_heeding=is_heeding))
            reasons = [each["reason"] for each in result["failures"]]
            line = f"{name} {seed}: ΔT {allowance:g} s, {result['served']} served"
            print(line, *reasons, sep="; ", flush=True)
        solved = sum(each["served"] == each["requests"] for each in results)
        served, collisions = (sum(e[key] for e in results) for key in ("served", "collisions"))
        print(f"| {name} | {solved} of {len(results)} | {served} | {collisions} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="*", default=[*CLASSES], help=", ".join(CLASSES))
    parser.add_argument("--building", type=Path, default=bundled("worlds/flat.yaml"))
    parser.add_argument("--sim", default="gazebo", choices=("gazebo", "kinematic", "rehearsal"))
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--problems", type=int, default=10)
    parser.add_argument("--out", type=Path, help="keeps the scenarios and the logs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments, arguments.out or Path(scratch))
