"""The cache of compiled code."""

import os
import pty
import shutil
import subprocess
import sys

from support import ROOT

PROGRAM = """
from rrl_ros.robot import geometry
geometry.Box(geometry.Pose(), 1, 1, 1).distance((0, 0))
print(sum(geometry._measure.stats.cache_hits.values()))
"""


def test_it_serves_another_installation_but_not_code_whose_imports_have_changed(tmp_path):
    def hits_in(installation):
        settings = {"PYTHONPATH": str(installation), "RRL_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-P", "-c", PROGRAM]
        return int(subprocess.check_output(command, env=os.environ | settings, timeout=120))

    shutil.copytree(ROOT / "rrl_ros", tmp_path / "rrl_ros")
    assert (hits_in(ROOT), hits_in(tmp_path)) == (0, 1)
    with (tmp_path / "rrl_ros/errors.py").open("a") as imported:
        imported.write("# changed\n")
    assert hits_in(tmp_path) == 0


def test_a_terminal_is_told_of_the_first_use_alone(tmp_path):
    ours, terminal = pty.openpty()
    settings = os.environ | {"RRL_CACHE": str(tmp_path)}
    for _ in range(2):
        subprocess.run([sys.executable, "-c", PROGRAM], env=settings, stderr=terminal, timeout=120)
    os.close(terminal)
    with os.fdopen(ours, "rb", buffering=0) as screen:
        assert screen.read(1000) == b"Compiling for the first use, which may take a minute.\r\n"
