"""`rrl request` and `rrl status`, on a robot that stays up."""

import json
import signal
import subprocess
from itertools import islice

from pages import data_of
from support import RRL, domain_option, needs_ros, rrl, rrl_json

from rrl_ros.files import bundled

pytestmark = needs_ros


def test_requests_come_and_go_while_the_robot_works(tmp_path, policy_folder):
    command = [*RRL, "run", bundled("worlds/room.yaml"), "--sim", "kinematic", "--stay", "--json"]
    command += ["--policy", policy_folder, "--memory", tmp_path / "memory", "--out", tmp_path]
    (tmp_path / "site").mkdir()
    (tmp_path / "site/ledger.json").write_text("left by an earlier run")
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            own = domain_option(run)
            deliveries = (line for line in run.stderr if "put down" in line or "give" in line)
            assert len([*islice(deliveries, 2)]) == 2
            again = rrl_json("request", "mug", "sideboard", "--wait", "--within", 200, *own)
            hurried = rrl_json("request", "mug", "ana", "--wait", "--within", 2, *own, status=1)
            refused = rrl("request", "mgu", "ana", *own)
            status = rrl_json("status", *own)
        finally:
            run.send_signal(signal.SIGINT)
        result = json.loads(run.communicate(timeout=60)[0])
    assert (again["fate"], hurried["fate"]) == ("served", "given_up")
    assert (refused.returncode, "mug" in refused.stderr) == (2, True)
    assert "object_at(mug, sideboard)" in status["facts"]
    assert [each["id"] for each in status["ended"][-2:]] == [again["id"], hurried["id"]]
    assert status["reason"]
    assert result["served"] == 2
    errands = data_of(result["report"])["story"]["errands"]
    assert [each["fate"] for each in errands[-2:]] == ["served", "given up"]
    assert "pick_up" in (tmp_path / "memory/durations.json").read_text()
