"""Runs a scenario with a share of all grasps failing: ./run python benchmarks/faults.py [OPTION...]

Any other option goes to `rrl run`, such as --sim kinematic.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import yaml
from runs import play

from rrl_ros.files import bundled
from rrl_ros.scenario.faults import ANNOUNCEMENT


def write_with_misses(scenario: Path, chance: float, path: Path) -> None:
    content = yaml.load(scenario.read_bytes(), yaml.BaseLoader)  # every name stays text
    if "map" in content:
        content["map"] = str(scenario.resolve().parent / content["map"])
    content["faults"] = [{"miss": "grasp", "chance": chance}]
    path.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--scenario", type=Path, default=bundled("worlds/flat.yaml"))
    parser.add_argument("--chance", type=float, default=0.2)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    arguments, flags = parser.parse_known_args()
    line = "served {served} of {requests}, {missed} grasps missed, {collisions} collisions"
    total = Counter[str]()
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            scenario = Path(folder, "scenario.yaml")
            write_with_misses(arguments.scenario, arguments.chance, scenario)
            result = play(scenario, seed, "--out", folder, *flags)
            (log,) = Path(folder).glob("logs/*_simulator.log")
            result["missed"] = log.read_text(errors="replace").count(f"{ANNOUNCEMENT}miss ")
        total.update({key: result[key] for key in ("served", "requests", "missed", "collisions")})
        causes = "".join(f"\n  {each['item']}: {each['reason']}" for each in result["failures"])
        print(f"seed {seed}: {line.format_map(result)}{causes}", flush=True)
    print(f"{line.format_map(total)}: {total['served'] / total['requests']:.0%} served")


if __name__ == "__main__":
    main()
