"""The worked examples of Ng §4.4.1, and how situations are generalised."""

import numpy as np
import pytest
from support import bundled_problem

from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.base_features import BIAS
from rrl_ros.learning.dead_ends.caution import Mode, begin_episode, note_choice, note_dead_end
from rrl_ros.learning.dead_ends.generalising import Cases, Pattern, revised, subsumed
from rrl_ros.learning.dead_ends.watch import Watch
from rrl_ros.learning.explaining.rules import dead_ends_of
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.settings import DeadEnds, Settings
from rrl_ros.learning.training import _tasks

TIREWORLD = bundled_problem("triangle_tireworld/tt3")
TO_THE_FIRST_DEAD_END = ["move-car(r1s1, r1s2)", "move-car(r1s2, r1s3) flat"]
TO_THE_SECOND = [
    "move-car(r1s1, r1s2)", "move-car(r1s2, r2s2) flat", "loadtire(r2s2)", "changetire",
    "move-car(r2s2, r1s3) flat",
]  # fmt: skip


class Driver:
    """Plays the episodes of Figure 4.3, with the flat tires that it shows."""

    def __init__(self, **settings):
        settings = DeadEnds(generalise=False, daring=0, **settings)
        (task,) = _tasks([TIREWORLD], Settings(dead_ends=settings), (), None)
        self.watch, self.world = Watch([task], settings, None), task.simulator
        blank = Approximation.of_rules([{}, *[{BIAS: 0.0}] * 4])
        self.blank = Policy(task.vocabulary, (blank,))
        self.player = self.blank.player(TIREWORLD)
        self.player.task = task
        self.player.__post_init__()
        task.caution.book.modes[Mode.LEARNS] = True

    def offered(self):
        return [*map(self.world.names.label, self.player.appraise()[0])]

    def drive(self, steps):
        options, world = self.player.options, self.world
        world.reset()
        begin_episode(options.caution, np.uint64(0))
        for label, flat, _ in (each.partition(" flat") for each in steps):
            offered = self.offered()
            options.chosen[1, 0] = action = options.actions[offered.index(label)]
            note_choice(options.caution, options, len(offered), 1)
            world.step([action])
            facts = world.names.describe(world.state)
            if label.startswith("move"):
                world.state = world.names.read(facts | {"not-flattire": not flat})
        if world.terminal:
            note_dead_end(options.caution)
            self.watch.revise()
        return self

    def learned(self):
        return dead_ends_of(Policy(self.blank.vocabulary, (), dead_ends=self.watch.situations))


def test_example_31_a_ground_situation_is_the_whole_state_and_covers_no_other():
    driver = Driver(first_order=False, traps=False).drive(TO_THE_FIRST_DEAD_END)
    (situation,) = driver.learned()
    literals = situation.condition.split(" and ")
    assert situation.action == "move-car(r1s2, r1s3)" and len(literals) == len(driver.world.state)
    assert {"vehicle-at(r1s2)", "not hasspare", "not spare-in(r1s3)"} < {*literals}
    assert driver.drive(TO_THE_FIRST_DEAD_END[:1]).offered() == ["noop", "move-car(r1s2, r2s2)"]
    detour = ["move-car(r1s1, r2s1)", "loadtire(r2s1)", "move-car(r2s1, r1s2) flat", "changetire"]
    assert "move-car(r1s2, r1s3)" in driver.drive(detour).offered()


def test_example_32_a_first_order_situation_covers_states_that_were_never_seen():
    driver = Driver(traps=False).drive(TO_THE_FIRST_DEAD_END)
    (situation,) = driver.learned()
    assert situation.action == "move-car(?location1, ?location2)"
    for literal in ("not hasspare", "not spare-in(?location1)", "not spare-in(?location2)"):
        assert literal in situation.condition
    world = driver.drive(TO_THE_FIRST_DEAD_END[:1]).world
    world.state = world.names.read(world.names.describe(world.state) | {"spare-in___r5s1": False})
    assert driver.offered() == ["noop", "move-car(r1s2, r2s2)"]


@pytest.mark.parametrize("traps", [False, True])
def test_example_33_only_looking_back_keeps_the_car_out_of_the_trap(traps):
    driver = Driver(first_order=False, traps=traps)
    driver.drive(TO_THE_FIRST_DEAD_END).drive(TO_THE_SECOND)
    assert ("move-car(r1s1, r1s2)" not in driver.drive([]).offered()) == traps
    assert "move-car(r2s2, r1s3)" in [each.action for each in driver.learned()]


def test_where_every_action_is_forbidden_they_stay_on_offer():
    driver = Driver(first_order=False, traps=False).drive(TO_THE_SECOND)
    assert driver.drive(TO_THE_SECOND[:-1]).offered() == ["noop", "move-car(r2s2, r1s3)"]


def test_subsumption_drops_a_literal_only_once_both_its_truths_have_failed():
    def of(*values):
        return subsumed([Pattern(0b111, each, 2, 1) for each in values])

    assert of(0b100, 0b111) == [Pattern(0b111, 0b100, 2, 1), Pattern(0b111, 0b111, 2, 1)]
    assert of(0b100, 0b101) == [Pattern(0b110, 0b100, 4, 2)]
    assert of(0b100, 0b111, 0b101, 0b110) == [Pattern(0b100, 0b100, 8, 4)]
    general = Pattern(0b001, 0b001, 1, 1)
    assert subsumed([Pattern(0b111, 0b011, 1, 1), general]) == [general]


def cases(failures):
    """Twenty tries of each truth of atoms 1 to 3."""
    truths = np.array([[1, n & 1, n >> 1 & 1, n >> 2] for n in range(8)], bool)
    failed = [float(failures(*row[1:])) for row in truths]
    return Cases(truths, np.full(8, 20.0), np.array(failed), np.ones(4, int))


def test_generalising_keeps_the_literals_that_matter():
    found = revised(cases(lambda a, b, c: 8 * (a and not c)), [], generalise=True)
    assert found == [Pattern(0b1010, 0b0010, 40, 16)]
    assert revised(cases(lambda a, b, c: 0.2), [], generalise=True) == []


def test_evidence_adds_to_a_carried_situation_or_refutes_it():
    carried = Pattern(0b0010, 0b0010, 1000, 1000)
    assert revised(cases(lambda a, b, c: 20 * a), [carried], generalise=True) == [
        Pattern(0b0010, 0b0010, 1080, 1080)
    ]
    too_coarse = cases(lambda a, b, c: 20 * (a and b))
    assert revised(too_coarse, [carried], generalise=True) == [Pattern(0b0110, 0b0110, 40, 40)]
