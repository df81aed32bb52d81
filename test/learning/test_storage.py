import json
import os

import pytest
from support import LAMPS, problem_of

import rrl_ros
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.storage import save
from rrl_ros.learning.training import train


@pytest.fixture(scope="module")
def small():
    return train([problem_of(LAMPS)], Settings(episodes=100)).policy


def test_a_policy_comes_back_whole_and_replaces_the_last(tmp_path, policy, small):
    save(small, tmp_path)
    save(policy, tmp_path)
    assert rrl_ros.load(tmp_path) == policy
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".npy"]


@pytest.mark.parametrize("failing_write", [0, 1])
def test_a_save_that_fails_leaves_the_last_policy(
    tmp_path, monkeypatch, policy, small, failing_write
):
    save(small, tmp_path)
    writes = iter(range(2))

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        save(policy, tmp_path)
    assert rrl_ros.load(tmp_path) == small


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content.update(version=99), "format version 99"),
        (lambda content: content.update(weights="../../other.npy"), "damaged at weights"),
        (lambda content: content["features"][2].pop(), "do not fit"),
        (lambda content: content["features"][2][1][0].__setitem__(1, [7]), "do not fit"),
        (lambda content: content.clear(), "not a policy"),
    ],
)
def test_a_damaged_policy_is_refused(tmp_path, small, damage, cause):
    save(small, tmp_path)
    content = json.loads((tmp_path / "policy.json").read_text())
    damage(content)
    (tmp_path / "policy.json").write_text(json.dumps(content))
    with pytest.raises(rrl_ros.InputError, match=cause):
        rrl_ros.load(tmp_path)


@pytest.mark.parametrize(("pattern", "cause"), [("*.npy", "damaged"), ("*.json", "not valid JSON")])
def test_a_truncated_file_is_refused(tmp_path, small, pattern, cause):
    save(small, tmp_path)
    os.truncate(next(tmp_path.glob(pattern)), 100)
    with pytest.raises(rrl_ros.InputError, match=cause):
        rrl_ros.load(tmp_path)
