import json
import os
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LAMPS, problem_of

import rrl_ros
from rrl_ros.domains.service_robot import generate
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.explaining.rules import rules_of
from rrl_ros.learning.settings import Intrinsic, Mbfs, Natural, Settings, Td
from rrl_ros.learning.storage import save
from rrl_ros.learning.training import train


@pytest.fixture(scope="module")
def small():
    return train([problem_of(LAMPS)], Settings(episodes=100, natural=Natural(prune=False))).policy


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
        (lambda content: content["approximations"][0]["features"][2].pop(), "do not fit"),
        (lambda content: content["concepts"][0].__setitem__(1, ["shed"]), "do not fit"),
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


def test_a_policy_of_format_version_2_opens_whole(tmp_path, small):
    save(small, tmp_path)
    content = json.loads((tmp_path / "policy.json").read_text())
    keys = ("format", "method", "vocabulary", "manner", "concepts", "approximations", "weights")
    old = {key: content[key] for key in keys} | {"version": 2}
    for member in old["approximations"]:
        for key in {*member} - {"features", "owners", "parents", "contexts", "share"}:
            del member[key]
    (tmp_path / "policy.json").write_text(json.dumps(old))
    assert rrl_ros.load(tmp_path) == small


def test_the_method_is_kept(tmp_path, small):
    save(replace(small, method="gk"), tmp_path)
    assert rrl_ros.load(tmp_path).method == "gk"


@pytest.mark.parametrize("feature", [0, 1])
def test_parents_of_a_base_feature_are_refused(tmp_path, feature):
    save(train([problem_of(LAMPS)], Settings(learner="td", episodes=8)).policy, tmp_path)
    content = json.loads((tmp_path / "policy.json").read_text())
    content["approximations"][0]["parents"][2][feature] = [10**6, 0]
    (tmp_path / "policy.json").write_text(json.dumps(content))
    with pytest.raises(rrl_ros.InputError, match="do not fit"):
        rrl_ros.load(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content["approximations"][0]["omitted"][0].append(10**6),
        lambda content: content["approximations"][0]["omitted"].pop(),
        lambda content: content["intrinsic"]["parents"][2].__setitem__(1, [10**6, 0]),
        lambda content: content.pop("intrinsic"),
    ],
)
def test_damage_to_a_selection_or_an_intrinsic_approximation_is_refused(tmp_path, damage):
    td = Td(approximation="ground", mbfs=Mbfs(), intrinsic=Intrinsic())
    save(train([problem_of(LAMPS)], Settings(learner="td", episodes=8, td=td)).policy, tmp_path)
    content = json.loads((tmp_path / "policy.json").read_text())
    damage(content)
    (tmp_path / "policy.json").write_text(json.dumps(content))
    with pytest.raises(rrl_ros.InputError, match="do not fit"):
        rrl_ros.load(tmp_path)


@pytest.mark.parametrize(("pattern", "cause"), [("*.npy", "damaged"), ("*.json", "not valid JSON")])
def test_a_truncated_file_is_refused(tmp_path, small, pattern, cause):
    save(small, tmp_path)
    os.truncate(next(tmp_path.glob(pattern)), 100)
    with pytest.raises(rrl_ros.InputError, match=cause):
        rrl_ros.load(tmp_path)


def places_in(content):
    children = content.items() if isinstance(content, dict) else enumerate(content)
    for key, child in children:
        yield content, key
        yield from places_in(child) if isinstance(child, dict | list) else ()


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.sampled_from([0, 1, 7, -1, [], [0], "obj", "not", "", True, None]))
def test_no_edit_to_the_file_gets_past_the_checks_to_crash(tmp_path_factory, policy, where, value):
    save(policy, folder := tmp_path_factory.getbasetemp() / "edited")
    content = json.loads((folder / "policy.json").read_text())
    places = [*places_in(content)]
    parent, key = places[where * 7919 % len(places)]
    parent[key] = value
    (folder / "policy.json").write_text(json.dumps(content))
    try:
        edited = rrl_ros.load(folder)
        assert rules_of(edited) and evaluate(edited, [generate(0)], 1)["episodes"] == 1
    except rrl_ros.InputError as error:
        assert error.cause
