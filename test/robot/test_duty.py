"""The executive in a whole run: deadlines, people who turn up, and requests that come and go."""

import pytest
from homes import write_scenario
from rehearsal import REPEATABLE, Rehearsal

from rrl_ros.robot.deciding.executive import Executive
from rrl_ros.robot.desk import Fate
from rrl_ros.scenario.scenario import read_scenario


def rehearsal(folder, *requests, **more):
    content = {
        "robots": {"tiago": [0, 0]},
        "tables": {"near": [2, 0], "far": [-5, 0], "shelf": [0, -2]},
        "people": {"ana": [0, 3]},
        "items": {"mug": "near", "pen": "far"},
    }
    return Rehearsal(read_scenario(write_scenario(folder, **content | more, requests=[*requests])))


@pytest.mark.parametrize(("urgent", "other"), [("mug", "pen"), ("pen", "mug")])
def test_the_more_urgent_item_is_brought_first(tmp_path, policy, urgent, other):
    run = rehearsal(
        tmp_path,
        {"bring": other, "to": "shelf", "within": 170},
        {"bring": urgent, "to": "shelf", "within": 80},
    )
    assert run.serve(policy)["served"] == 2
    assert [wish.item for wish in run.referee.seconds] == [urgent, other]


def test_a_hopeless_request_is_given_up_at_once_and_the_other_is_saved(tmp_path, policy):
    run = rehearsal(
        tmp_path,
        {"bring": "pen", "to": "shelf", "within": 20},
        {"bring": "mug", "to": "shelf", "within": 75},
    )
    result = run.serve(policy)
    (failure,), first = result["failures"], run.desk.ledger.endings[0]
    assert (result["served"], result["late"], failure["item"]) == (1, 0, "pen")
    assert "cannot be delivered in the" in failure["reason"]
    assert (first.fate, first.time < 10) == (Fate.GIVEN_UP, True)


def test_someone_who_turns_up_is_served_in_time(tmp_path, policy):
    call = {"by": "ana", "bring": "mug", "to": "ana", "at": 10, "within": 80}
    run = rehearsal(tmp_path, call, roster=False)
    assert not run.briefing.people
    assert run.serve(policy)["served"] == 1


def test_a_cancelled_item_is_put_down_and_can_be_asked_for_again(tmp_path, policy):
    run = rehearsal(tmp_path)
    executive = Executive(run.site, policy, deadline_search=REPEATABLE)

    def work_until(*fact):
        for _ in range(20):
            run.step(executive)
            if run.body.beliefs.hold(*fact):
                return
        pytest.fail(f"never {fact}: {run.log}")

    run.desk.add("mug", "far")
    work_until("holding", "tiago", "mug")
    run.desk.cancel("mug")
    work_until("object_at", "mug", "near")
    run.desk.add("mug", "shelf")
    work_until("object_at", "mug", "shelf")
    assert [each.fate for each in run.desk.ledger.endings] == [Fate.CANCELLED, Fate.SERVED]


def test_it_goes_straight_to_look_at_an_item_that_should_be_in_place(tmp_path, policy):
    run = rehearsal(tmp_path, {"bring": "pen", "to": "far", "at": 70})
    executive = Executive(run.site, policy)
    while not run.desk.ledger.endings:
        run.step(executive)
    run.step(executive)
    assert {did for _, did, _ in run.log if did.startswith("move")} == {"move to far"}
    assert (run.desk.ledger.endings[0].fate, run.world.now.held) == (Fate.SERVED, None)
