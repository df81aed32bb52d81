from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.robot.desk import ENDINGS_KEPT, OPEN_LIMIT, Desk, Fate, Ledger
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Request, Requests
from rrl_ros.scenario.scenario import read_scenario

BRIEFING = read_scenario(bundled("worlds/flat.yaml")).site.briefing


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("mgu", "ana"), "no item called 'mgu'.*mug"),
        (("mug", "anna"), "no table or person called 'anna'.*ana"),
        (("mug", "ana", -1.0), "more than 0"),
        (("mug", "ana", float("nan")), "more than 0"),
        (("mug", "ana", None, "a\nb"), "printable"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(arguments, cause):
    desk = Desk(BRIEFING)
    with pytest.raises(InputError, match=cause):
        desk.add(*arguments)
    assert not desk.orders.known


def test_a_request_that_is_sent_twice_under_one_id_is_one_request():
    desk = Desk(BRIEFING)
    assert desk.add("mug", "ana", name="tea") == desk.add("mug", "ana", name="tea")
    with pytest.raises(InputError, match="in use"):
        desk.add("keys", "ana", name="tea")
    assert len(desk.orders.known) == 1


def test_what_the_world_keeps_telling_of_is_entered_once():
    desk, told = Desk(BRIEFING), Requests(known=(Request("a", "mug", "ana", 0.0),))
    desk.hear(told)
    desk.believe(Beliefs(9.0, served=told.known))
    desk.hear(told)
    assert not desk.orders.known
    assert [each.fate for each in desk.ledger.endings] == [Fate.SERVED]


def test_the_open_requests_and_the_endings_are_bounded():
    desk = Desk(BRIEFING)
    for _ in range(OPEN_LIMIT):
        desk.add("mug", "ana")
    with pytest.raises(InputError, match="limit"):
        desk.add("mug", "ana")
    assert len(desk.cancel("mug")) == OPEN_LIMIT
    desk.forget_old_endings()
    assert len(desk.ledger.endings) == ENDINGS_KEPT


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "add", "serve", "give up", "cancel", "restart"]),
            st.integers(0, 9),
        )
    )
)
def test_each_request_ends_exactly_once_whatever_happens(events):
    desk, added, stored = Desk(BRIEFING), [], TypeAdapter(Ledger)
    for event, number in events:
        some = added[number % len(added)] if added else Request("none", "mug", "ana", 0.0)
        if event == "add":
            added.append(desk.add([*BRIEFING.items][number % 3], "desk"))
        elif event == "serve":
            desk.believe(Beliefs(1.0, served=(some,)))
        elif event == "give up":
            desk.give_up({some[:2]: "why not"})
        elif event == "cancel":
            desk.cancel(some.id)
        else:
            desk = Desk(BRIEFING, stored.validate_json(stored.dump_json(desk.ledger)))
    accounted = [*desk.ledger.open, *(each.request for each in desk.ledger.endings)]
    assert sorted(each.id for each in accounted) == sorted({each.id for each in added})
    assert len(accounted) == len(added)


@pytest.mark.parametrize(
    ("typed", "meant"), [("countr", "counter"), ("Ben", "ben"), ("chloé", "chloe")]
)
def test_with_no_roster_a_slip_is_refused_and_a_stranger_is_not(typed, meant):
    desk = Desk(replace(BRIEFING, roster=False))
    with pytest.raises(InputError, match=f"did you mean '{meant}'"):
        desk.add("mug", typed)
    assert desk.add("mug", "dmitri").to == "dmitri"
