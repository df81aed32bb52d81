"""Time bounds, against timetables that are worked out by hand."""

from itertools import permutations

import numpy as np
import pytest
from chores import played, timing
from hypothesis import given, settings
from hypothesis import strategies as st

IN_ORDER = ["work(dust)", "work(mop)", "work(wash)"]
NAMES = ("dust", "mop", "wash")


def score(script, timed):
    outcomes = played(script, timed)
    return outcomes.goals[0], outcomes.violations[0], outcomes.returns[0], outcomes.seconds[0]


def test_with_no_deadline_the_clock_only_adds_up():
    assert score(IN_ORDER, timing()) == (3, 0, 27, 30)


def test_a_ground_action_may_have_its_own_duration():
    assert score(IN_ORDER, timing(durations={"work": 10, "work( mop )": 2}))[3] == 22


def test_a_goal_that_is_late_pays_nothing_and_does_not_count():
    assert score(IN_ORDER, timing({"within": 25})) == (2, 1, 18, 30)
    assert score(IN_ORDER, timing({"within": 30}))[:2] == (3, 0)


def test_a_goal_gets_the_first_bound_that_is_for_it():
    timed = timing({"of": "dust", "within": 5}, {"within": 100})
    assert score(IN_ORDER, timed)[:2] == (2, 1)
    assert score(["rush(dust)", *IN_ORDER[1:]], timed)[:2] == (3, 0)


def test_only_the_required_action_achieves_a_goal():
    timed = timing({"of": "mop", "within": 100, "action": "rush"})
    assert score(IN_ORDER, timed)[:2] == (2, 1)
    assert score(["work(dust)", "rush(mop)", "work(wash)"], timed)[:2] == (3, 0)


def test_a_goal_waits_for_its_bound_to_open():
    timed = timing({"of": "dust", "after": 50, "within": 60})
    assert score(IN_ORDER, timed) == (3, 0, 27, 70)


def test_a_required_action_must_begin_as_its_bound_opens():
    timed = timing({"of": "mop", "after": 15, "within": 60, "action": "work"})
    assert score(IN_ORDER, timed) == (3, 0, 27, 35)
    assert score(["work(dust)", "work(wash)", "work(mop)"], timed)[:2] == (2, 1)


def test_staggered_bounds_come_in_every_order_equally_often():
    """Just one of the six orders suits any one script."""
    outcomes = played(IN_ORDER, timing({"within": 10, "staggered": True}), episodes=600)
    assert np.mean(outcomes.violations == 0) == pytest.approx(1 / 6, abs=0.05)


def test_noise_is_a_share_of_the_mean():
    seconds = played(IN_ORDER, timing(noise=0.2), episodes=400).seconds
    assert (seconds.mean(), seconds.std()) == pytest.approx((30, 2 * 3**0.5), rel=0.1)


@settings(max_examples=25)
@given(
    st.sampled_from([*permutations(NAMES)]),
    st.tuples(*[st.sampled_from(("work", "rush"))] * 3),
    st.tuples(*[st.integers(1, 32)] * 3),
)
def test_violations_are_those_of_the_timetable(order, ways, bounds):
    due = dict(zip(NAMES, bounds, strict=True))
    ends = np.cumsum([{"work": 10, "rush": 4}[way] for way in ways])
    late = sum(end > due[name] for end, name in zip(ends, order, strict=True))
    script = [f"{way}({name})" for way, name in zip(ways, order, strict=True)]
    timed = timing(*({"of": name, "within": within} for name, within in due.items()))
    assert score(script, timed)[:2] == (3 - late, late)
