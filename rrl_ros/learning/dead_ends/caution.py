"""The kernels that keep an agent out of known situations, and note what leads to a dead end.

A *case* is an action with its description: one bit for each atom, which says whether it holds.
A case's *owner* is its action's block, or the action itself if situations are ground.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Singles, Words, inlined, kernel, scramble
from rrl_ros.learning.dead_ends.situations import LEAST_RISK
from rrl_ros.learning.observation import World, observe
from rrl_ros.learning.q_function import Estimator, Options, estimate, is_active
from rrl_ros.learning.tally import Tally, add_one
from rrl_ros.logic.concept_table import refresh
from rrl_ros.rddl.engine import NOOP

END = -1
_ONE = np.uint64(1)


class Danger(IntEnum):
    NONE = 0
    RISKY = 1
    FATAL = 2


class Mode(IntEnum):
    """Places in `Book.modes`."""

    LEARNS = 0
    LOOKS_BACK = 1
    """For the decision that led into a trap (Algorithm 15)."""
    DARES = 2
    """The greatest danger that is let through."""
    SIZE = 3
    """The rows that are in use."""


class Book(NamedTuple):
    """The failure buffer χ with its evidence, which all tasks share."""

    modes: Longs
    daring: Floats
    """While it learns, the shares of episodes that dare what is risky, and what is fatal."""
    firsts: Ints
    """By owner, its first row."""
    rows: Ints
    """The owner's next row, and the danger."""
    patterns: Words
    """By row, the bits that matter and their values."""
    tried: Tally
    failed: Singles
    cases: Words
    """By place in the tally: the owner, then the description."""


class Caution(NamedTuple):
    """A book at work on one problem."""

    book: Book
    describer: Estimator
    cases: Words
    dangers: Ints
    """Both by action, as of when it was last on offer."""
    suspects: Ints
    """Places in the tally, up to END: of the last decision, and of the last with a way out."""


@inlined
def luck_of(seed: np.uint64) -> float:
    """An episode dares what `Book.daring` gives a larger share than this."""
    return float(seed >> np.uint64(11)) * 2.0**-53


@inlined
def begin_episode(caution: Caution | None, seed: np.uint64) -> None:
    if caution is not None:
        book = caution.book
        caution.suspects[0, 0] = caution.suspects[1, 0] = END
        if book.modes[Mode.LEARNS.value]:
            luck = luck_of(seed)
            book.modes[Mode.DARES.value] = int(luck < book.daring[0]) + int(luck < book.daring[1])


@inlined
def screen(
    caution: Caution | None, world: World, options: Options, count: int, is_set: bool
) -> int:
    """Drops the forbidden options, and counts the rest. Where every action is forbidden, the least
    dangerous stay: doing nothing is no way out (Definition 29).

    For a set all stay, since a constraint may demand one; see `is_forbidden`.
    """
    if caution is None:
        return count
    _judge(caution, world, options, count)
    if is_set or count == 1:
        return count
    least, kept = Danger.FATAL.value, 0
    for action in options.actions[:count]:
        if action != NOOP:
            least = min(least, caution.dangers[action])
    for option in range(count):
        options.actions[kept] = action = options.actions[option]
        kept += caution.dangers[action] <= max(least, caution.book.modes[Mode.DARES.value])
    return kept


@inlined
def is_forbidden(caution: Caution | None, action: int) -> bool:
    if caution is None:
        return False
    return caution.dangers[action] > caution.book.modes[Mode.DARES.value]


@kernel
def _judge(caution: Caution, world: World, options: Options, count: int) -> None:
    describer, view, inputs = caution.describer, world.sight, world.engine.circuit.values
    observe(view, inputs)
    refresh(describer.concepts, inputs)
    estimate(describer, view, options, count)
    for option in range(count):
        action = options.actions[option]
        case = caution.cases[action]
        for word in range(1, len(case)):
            case[word] = 0
        for atom in range(describer.table.counts[view.blocks[action]]):
            bit = np.uint64(is_active(describer, options, option, atom))
            case[np.uint32(1 + atom // 64)] |= bit << np.uint64(atom % 64)
        caution.dangers[action] = _danger(caution.book, case)


@inlined
def _danger(book: Book, case: Words) -> int:
    """Eq. 4.5."""
    row, worst = book.firsts[case[0]], 0
    while row != END:
        misses = np.uint64(0)
        for word in range(1, len(case)):
            misses |= (case[word] ^ book.patterns[row, 1, word]) & book.patterns[row, 0, word]
        if not misses:
            worst = max(worst, book.rows[row, 1])
        row = book.rows[row, 0]
    return worst


@inlined
def note_choice(caution: Caution | None, options: Options, count: int, size: int) -> None:
    if caution is not None:  # noqa: SIM102 (Numba prunes plain tests only)
        if caution.book.modes[Mode.LEARNS.value]:
            _note(caution, options.actions[:count], options.chosen[1, :size])


@kernel
def _note(caution: Caution, offered: Ints, taken: Ints) -> None:
    book, (last, avoidable) = caution.book, (caution.suspects[0], caution.suspects[1])
    size, worst = 0, 0
    for action in taken:
        worst = max(worst, caution.dangers[action])
    for action in taken:
        case, key = caution.cases[action], _ONE
        for bits in case:
            key = scramble(key + bits)
        last[size] = place = add_one(book.tried, key)
        size += caution.dangers[action] == worst  # the rest of a set only keeps bad company
        if book.tried.counts[place] == 1:
            book.failed[place] = 0
            for word in range(len(case)):
                book.cases[place, word] = case[word]
    last[size] = END
    has_way_out = False
    for action in offered if len(taken) and taken[0] != NOOP else offered[:0]:
        has_way_out |= action != NOOP and action != taken[0] and not caution.dangers[action]
    if has_way_out:
        for number in range(size + 1):
            avoidable[number] = last[number]


@inlined
def note_dead_end(caution: Caution | None) -> None:
    if caution is not None:  # noqa: SIM102
        if caution.book.modes[Mode.LEARNS.value]:
            _blame(caution.book, caution.suspects)


@kernel
def _blame(book: Book, suspects: Ints) -> None:
    """A case that no situation covers is one itself, until the round's end generalises it."""
    looks_back = book.modes[Mode.LOOKS_BACK.value] and suspects[1, 0] != suspects[0, 0]
    for decision in range(2 if looks_back else 1):
        for place in suspects[decision]:
            if place == END:
                break
            tried, case = book.tried.counts[place], book.cases[place]
            book.failed[place] = min(book.failed[place] + 1, tried)
            row = book.modes[Mode.SIZE.value]
            is_new = book.failed[place] >= LEAST_RISK * tried and not _danger(book, case)
            if is_new and row < len(book.rows):
                for word in range(1, len(case)):
                    book.patterns[row, 0, word] = ~np.uint64(0)
                    book.patterns[row, 1, word] = case[word]
                enter(book, case[0], Danger.RISKY.value)


@inlined
def enter(book: Book, owner: int | np.uint64, danger: int) -> None:
    """Put the first free row to use, once its pattern is filled in."""
    row = book.modes[Mode.SIZE.value]
    book.rows[row, 0], book.rows[row, 1] = book.firsts[owner], danger
    book.firsts[owner], book.modes[Mode.SIZE.value] = row, row + 1
