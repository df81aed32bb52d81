"""Runs a scenario under several seeds: ./run python benchmarks/runs.py SCENARIO [OPTION...]

Any other option goes to `rrl run`, such as --sensors rendered.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any


def play(scenario: Path, seed: int, *flags: str) -> dict[str, Any]:
    """The result of `rrl run`."""
    command = ["rrl", "run", str(scenario), "--seed", str(seed), "--json", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=3600)
    if done.returncode not in (0, 1) or not done.stdout:
        raise SystemExit(f"seed {seed}: {done.stderr[-2000:]}")
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    arguments, flags = parser.parse_known_args()
    line = "{served} of {requests}, {collisions} collisions, {sim_seconds} s, gap {joint_gap} s"
    speeds, solved = [], 0
    for seed in arguments.seeds:
        result = play(arguments.scenario, seed, *flags)
        speeds.append(result["sim_seconds"] / result["wall_seconds"])
        solved += result["served"] == result["requests"] and not result["collisions"]
        causes = "".join(f"\n  {each['item']}: {each['reason']}" for each in result["failures"])
        print(f"seed {seed}: {line.format(**result)}, {speeds[-1]:.1f}×{causes}", flush=True)
    pace = f"{min(speeds):.1f}× to {max(speeds):.1f}×"
    print(f"{solved} of {len(speeds)} fully served with no collision, at {pace}")


if __name__ == "__main__":
    main()
