"""A fleet on two hosts, which are network namespaces of the test's own."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from homes import write_scenario
from support import RRL, needs_ros, rrl

from rrl_ros.files import bundled

pytestmark = [needs_ros, pytest.mark.usefixtures("policy_folder")]

# The outer shell is one host. All ends with it, since it is the first process of its namespace.
TWO_HOSTS = """
set -e
ip link set lo up
unshare --net sleep 600 &
while [ "$(readlink /proc/$!/ns/net)" = "$(readlink /proc/self/ns/net)" ]; do sleep 0.05; done
there="nsenter --target $! --net"
ip link add near type veth peer name far netns $!
ip address add 10.7.0.1/24 dev near
ip link set near up
$there sh -c 'ip link set lo up; ip address add 10.7.0.2/24 dev far; ip link set far up'
$there {run} --only blue >&2 &
{run} --without blue --json
grep near /proc/net/dev >&2
"""
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]


def can_make_hosts():
    return shutil.which("ip") and not subprocess.run([*UNSHARE, "true"], check=False).returncode


@pytest.mark.skipif(not can_make_hosts(), reason="needs iproute2, and user namespaces")
def test_robots_on_two_hosts_hand_over_together(tmp_path):
    path = write_scenario(
        tmp_path,
        robots={"red": [0, 1.2], "blue": [0, -1.2]},
        tables={"left": [1.8, 1.8], "right": [1.8, -1.8], "desk": [4, 0]},
        items={"tea": "left", "cake": "right"},
        requests=[{"bring": ["tea", "cake"], "to": "desk", "together": True}],
    )
    script = TWO_HOSTS.format(run=shlex.join([*RRL, "run", str(path), "--sim", "kinematic"]))
    stock = {name: value for name, value in os.environ.items() if "PROFILES_FILE" not in name}
    done = subprocess.run(
        [*UNSHARE, "sh", "-c", script], capture_output=True, text=True, timeout=300,
        env=stock | {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"},  # shared memory would skip the wire
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["served"], result["collisions"]) == (2, 0)
    assert result["joint_gap"] < 2
    assert int(done.stderr.rpartition("near:")[2].split()[0]) > 100_000  # bytes from the other


def test_a_robot_for_another_host_must_be_in_the_fleet():
    done = rrl("run", bundled("worlds/fleet.yaml"), "--without", "ambre")
    assert (done.returncode, "did you mean 'amber'" in done.stderr) == (2, True)
