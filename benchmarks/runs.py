"""Runs a scenario in Gazebo under ten seeds: ./run python benchmarks/runs.py SCENARIO"""

import json
import subprocess
import sys

for seed in range(10):
    command = ["rrl", "run", sys.argv[1], "--sim", "gazebo", "--seed", str(seed), "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, timeout=3600).stdout)
    line = (
        "seed {}: served {served} of {requests}, {collisions} collisions, {sim_seconds} s, {:.1f}×"
    )
    print(line.format(seed, result["sim_seconds"] / result["wall_seconds"], **result), flush=True)
