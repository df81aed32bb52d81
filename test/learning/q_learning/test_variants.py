import pytest
from support import LAMPS, problem_of

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.settings import Settings, Td, read_settings
from rrl_ros.learning.storage import load, save
from rrl_ros.learning.training import train

PRESETS = sorted(each for each in bundled("config").glob("*.yaml") if each.stem != "lq")
EVENING = LAMPS.replace("horizon = 5", "horizon = 30")
PROBLEM = problem_of(EVENING)
LARGER = problem_of(EVENING.replace("{hall,", "{shed, hall,"))


def trained(start=None, episodes=300, **changes):
    return train(
        [PROBLEM], Settings(learner="td", episodes=episodes, td=Td(**changes)), start=start
    )


@pytest.mark.parametrize("preset", PRESETS, ids=lambda each: each.stem)
def test_each_preset_learns_and_comes_back_whole(preset, tmp_path):
    settings = read_settings(preset, PROBLEM, ()).model_copy(update={"episodes": 900})
    start = trained().policy if preset.stem.startswith("transfer") else None
    policy = train([PROBLEM], settings, start=start).policy
    save(policy, tmp_path)
    assert load(tmp_path) == policy
    assert evaluate(load(tmp_path), [PROBLEM], 5)["mean_return"] == 2 * 28


def test_only_shared_first_order_weights_fit_other_objects():
    assert evaluate(trained().policy, [LARGER], 5)["mean_return"] == 2 * 28
    for changes in ({"approximation": "ground"}, {"decoupled": True}):
        with pytest.raises(InputError, match="same objects"):
            trained(**changes).policy.player(LARGER)


def test_an_ensemble_acts_by_the_mean_or_switches():
    player = trained(approximation="ensemble").policy.player(PROBLEM)
    _, values, _ = player.appraise()
    assert values == pytest.approx(
        sum(each.values[: len(values)] for each in player.estimators) / 2
    )
    for episodes, shares in ((40, [1, 0]), (100, [0, 1])):
        td = Td(approximation="ensemble", switch_after=50)
        run = train(
            [PROBLEM], Settings(learner="td", episodes=episodes, validation_episodes=0, td=td)
        )
        assert [each.share for each in run.policy.approximations] == shares


def test_discovery_finds_a_conjunction_that_no_base_feature_can_stand_for():
    parity = LAMPS.replace(
        "[WANTED(?l) ^ lit(?l)] - 0.5 * press(?l)",
        "press(?l) * (2 * [WANTED(?l) <=> BROKEN(?l)] - 1)",
    )
    parity = parity.replace("~BROKEN(?l)]", "true]").replace("attic}", "attic, shed}")
    problem = problem_of(parity.replace("BROKEN(attic)", "BROKEN(attic); BROKEN(hall)"))

    def lead(**changes):
        td = Td(free_variables=False, epsilon=(1, 1), **changes)
        policy = train([problem], Settings(learner="td", validation_episodes=0, td=td)).policy
        _, hall, porch, attic, shed = policy.player(problem).appraise()[1]
        return min(hall, shed) - max(porch, attic)

    assert lead() > 1 > lead(discovery="none")


def test_what_it_cannot_do_is_refused():
    both = LAMPS.replace("preconditions {", "preconditions { press(hall) ^ press(porch);")
    with pytest.raises(InputError, match="several actions at once"):
        train([problem_of(both.replace("actions = 1", "actions = 2"))], Settings(learner="td"))
    with pytest.raises(InputError, match="same contexts"):
        trained(trained().policy, contexts=["goal"])
    with pytest.raises(InputError, match="cannot be taken over"):
        trained(trained().policy, approximation="ground")
    with pytest.raises(InputError, match="give --init"):
        trained(approximation="ensemble", freeze_transferred=True)
