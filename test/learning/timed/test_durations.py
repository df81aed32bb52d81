import numpy as np
import pytest

from rrl_ros.learning.timed.durations import Durations, Forecast, Guess
from rrl_ros.rddl.syntax import Ground

NEAR, FAR, NEW = (Ground("move", ("here", place)) for place in ("near", "far", "new"))


def forecast(durations, metres=0.0, **guesses):
    return Forecast(durations, [NEAR, FAR, NEW], guesses)(np.asarray(metres))


def test_an_action_has_the_mean_and_the_deviation_of_its_tries():
    durations, tries = Durations(), [9.0, 14.0, 10.0, 12.5]
    for seconds in tries:
        durations.note(NEAR, seconds)
    means, deviations = forecast(durations)
    assert (means[0], deviations[0]) == pytest.approx((np.mean(tries), np.std(tries, ddof=1)))


def test_before_any_try_the_guess_holds():
    means, deviations = forecast(Durations(), [1, 2, 10], move=Guess(4, 2, 0.5))
    assert (means.tolist(), deviations.tolist()) == ([6, 8, 24], [3, 4, 12])


def test_a_move_never_made_goes_by_the_length_of_its_path():
    durations = Durations()
    for _ in range(10):
        durations.note(NEAR, 3 + 2.5 * 2, metres=2)
        durations.note(FAR, 3 + 2.5 * 8, metres=8)
    means, _ = forecast(durations, [2, 8, 20], move=Guess(1, 1))
    assert means == pytest.approx([8, 23, 53], rel=0.01)


def test_a_move_to_someone_who_has_walked_off_is_not_the_old_move():
    durations = Durations()
    durations.note(NEAR, 4, metres=2)
    assert forecast(durations, [10, 0, 0], move=Guess(0, 2))[0][0] == pytest.approx(20)


def test_failures_add_the_time_to_try_again():
    durations = Durations()
    for _ in range(200):
        durations.note(NEAR, 10)
        durations.note_failure(NEAR)
    assert forecast(durations)[0][0] == pytest.approx(20, rel=0.05)


def test_a_robot_that_slows_down_is_noticed():
    durations = Durations()
    for seconds in [10] * 5000 + [20] * 300:
        durations.note(NEAR, seconds)
    assert forecast(durations)[0][0] > 19


def test_one_long_move_that_was_held_up_does_not_make_short_ones_free():
    durations = Durations()
    durations.note(NEAR, 14, metres=5)
    durations.note(FAR, 70, metres=13)
    assert forecast(durations, [0, 0, 2], move=Guess(4, 2))[0][2] > 4
