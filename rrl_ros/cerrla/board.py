"""A Python environment's facts and actions, as the arrays that the matcher reads."""

import re
from collections.abc import Callable, Hashable, Iterable
from numbers import Real
from typing import NamedTuple

import numpy as np

from rrl_ros.cerrla.environment import Environment, Fact
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Flags, Ints, Words, below, kernel
from rrl_ros.learning.inference.knowledge import Knowledge
from rrl_ros.learning.rule_lists.proposing import Desk, RuleTable, new_desk, propose
from rrl_ros.learning.rule_lists.rules import GOAL, THING
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.matcher import Facts

_FIRST_ROOM = 512
_MOST_ROWS = 1 << 17
"""Then all are forgotten, so that ever new objects and numbers do not fill the memory."""
_WIDEST = 8
MISPLACED = -2


def vocabulary_of(environment: Environment) -> Vocabulary:
    numbers, goals = getattr(environment, "numbers", {}), getattr(environment, "goal_size", 0)
    declared = [*environment.predicates.items(), *numbers.items(), *environment.actions.items()]
    names = [name for name, _ in declared]
    for name, arity in declared:
        is_a_name = re.fullmatch(r"[a-z]\w*", name) and name not in ("not", "always", "noop", "any")
        if not is_a_name or names.count(name) > 1:
            raise InputError(f"'{name}' needs a name of its own that starts with a small letter")
        if arity not in range(_WIDEST + 1):
            raise InputError(
                f"'{name}' must be declared with its number of objects, 0 to {_WIDEST}"
            )
    truths = {**environment.predicates, **{f"{GOAL}{place}": 1 for place in range(goals)}}
    return Vocabulary(
        fluents={name: (*[THING] * arity, "bool") for name, arity in truths.items()}
        | {name: (*[THING] * arity, "real") for name, arity in numbers.items()},
        actions={name: (*[THING] * arity, "bool") for name, arity in environment.actions.items()},
        amounts={}, enums={}, coordinates=(), hidden=(), knowledge=Knowledge(), for_rules=True,
    )  # fmt: skip


class Arrays(NamedTuple):
    """Each fact and action that has been met has a row. Of `kinds`, it has one; the other is -1."""

    facts: Facts
    predicates: Ints
    blocks: Ints
    actions: Ints
    """The rows of those on offer."""
    desk: Desk
    stream: Words


class Board(dict[Fact, int]):
    """Gives each fact its row. After the first time, that is a look-up and no more."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self.known = vocabulary, list[Fact]()
        self._predicates = {name: place for place, name in enumerate(vocabulary.predicates)}
        self._blocks = {name: place for place, name in enumerate(vocabulary.blocks)}
        self._signatures = vocabulary.predicates | vocabulary.blocks
        self._objects: dict[Hashable, int] = {}
        self.arrays = self._new_arrays(_FIRST_ROOM, np.zeros(1, np.uint64))
        self._row_of: Callable[[Fact], int] = self.__getitem__

    def rows(self, facts: Iterable[Fact]) -> Ints:
        """Read `arrays` afterwards, as they may have grown."""
        if len(self) > _MOST_ROWS:
            for each in (self, self.known, self._objects):
                each.clear()
        try:
            rows = np.fromiter(map(self._row_of, facts), np.int32)
        except TypeError as error:
            raise InputError(f"facts and actions are tuples of hashable values: {error}") from None
        self._make_room(len(rows))
        return rows

    def __missing__(self, fact: Fact) -> int:
        name, *objects = fact if type(fact) is tuple and fact else (fact,)
        if name not in self._signatures:
            hint = did_you_mean(str(name), self._signatures)
            raise InputError(f"the environment gave {fact}, and declares no '{name}'{hint}")
        is_number, arity = name in self._vocabulary.numeric, len(self._signatures[name])
        number = objects.pop() if is_number and objects else 0.0 if not is_number else None
        if len(objects) != arity or not isinstance(number, Real) or number != number:
            shape = f"{arity} objects" + " and a number" * is_number
            raise InputError(f"the environment gave {fact}, but '{name}' takes {shape}")
        row = self[fact] = len(self.known)
        self.known.append(fact)
        places = [self._objects.setdefault(each, len(self._objects)) for each in objects]
        self._make_room(max(len(self.known), len(self._objects)))
        arrays = self.arrays
        arrays.facts.objects[row] = places + [0] * (arrays.facts.objects.shape[1] - arity)
        arrays.facts.numbers[row] = number
        arrays.predicates[row] = self._predicates.get(name, -1)
        arrays.blocks[row] = self._blocks.get(name, -1)
        return row

    def _make_room(self, size: int) -> None:
        if size > (room := len((old := self.arrays).blocks)):
            self.arrays = new = self._new_arrays(2 * size, old.stream)
            new.facts.objects[:room], new.facts.numbers[:room] = (
                old.facts.objects,
                old.facts.numbers,
            )
            new.predicates[:room], new.blocks[:room] = old.predicates, old.blocks

    def _new_arrays(self, room: int, stream: Words) -> Arrays:
        true, predicates, blocks, actions = np.zeros((4, room), np.int32)
        objects = np.zeros((room, max(map(len, self._signatures.values()))), np.int32)
        facts = Facts(objects, true, np.zeros(len(self._predicates) + 2, np.int32), np.zeros(room))
        desk = new_desk(max(map(len, self._vocabulary.blocks.values())), room)
        return Arrays(facts, predicates, blocks, actions, desk, stream)


@kernel
def consult(
    rules: RuleTable, arrays: Arrays, rows: Ints, offered: int, proposed: Flags, is_thorough: bool
) -> int:
    """As `propose`, for these facts and the `offered` actions after them. Unless it `is_thorough`,
    it draws one of the actions of the rule that decides, and returns its row, or else -1.
    """
    facts, count = arrays.facts, 0
    # A counting sort: `starts[p + 1]` runs from where predicate p starts to where it ends.
    for predicate in range(len(facts.starts)):
        facts.starts[predicate] = 0
    for row in rows:
        if arrays.predicates[row] >= 0:
            facts.starts[arrays.predicates[row] + 2] += 1
    for predicate in range(1, len(facts.starts)):
        facts.starts[predicate] += facts.starts[predicate - 1]
    for row in rows:
        after = arrays.predicates[row] + 1
        if after:
            facts.true[facts.starts[after]] = row
            facts.starts[after] += 1
        else:
            arrays.actions[count] = row
            count += 1
    if count != offered:
        return MISPLACED
    first = propose(
        rules, facts, arrays.blocks, facts.objects, arrays.actions[:count], arrays.desk, proposed,
        is_thorough,
    )  # fmt: skip
    chosen, ties = -1, 0
    for option in range(0 if is_thorough or first < 0 else count):
        ties += proposed[first, option]
        if proposed[first, option] and below(arrays.stream, ties) == 0:
            chosen, rules.used[first] = arrays.actions[option], True
    return chosen
