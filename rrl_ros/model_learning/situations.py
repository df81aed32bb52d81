"""Sums up an object, or an action, by the roles that its objects have. Unlike states, these come up
again and again, and in every instance (after Lang, Toussaint and Kersting 2012).
"""

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, kernel, scramble
from rrl_ros.model_learning.history import History, Step
from rrl_ros.rddl.syntax import Ground


class Situations:
    """A role is a place in a predicate. Objects are numbered across all types, and the last
    number stands for the world as a whole.
    """

    def __init__(self, history: History) -> None:
        names, fluents = history.names, history.problem.domain.fluents
        firsts = np.cumsum([0, *(len(each.parameters) or 1 for each in fluents.values())])
        first_role, world = dict(zip(fluents, firsts.tolist(), strict=False)), len(names.symbols)

        def roles_in(fact: Ground) -> list[tuple[int, int, int]]:
            things = [names.symbols[each] for each in fact.objects] or [world]
            return [
                (thing, (first_role[fact.name] + place) % 64, things[place - 1])
                for place, thing in enumerate(things)
            ]

        self._marks = np.zeros((3, world + 1), np.uint64)
        """Bits for the roles that non-fluents give each, for all its own, and for its partners'."""
        for given in history.problem.instance.non_fluents:
            is_true = given.value is True and given.fluent not in history.hidden
            for thing, role, _ in roles_in(Ground(given.fluent, given.objects)):
                self._marks[0, thing] |= np.uint64(is_true << role)
        roles = [(n, *role) for n, each in enumerate(names.variables) for role in roles_in(each)]
        self._roles = np.array(roles, np.int64).reshape(-1, 4)
        kinds = [*dict.fromkeys((action.name, value) for action, value in names.settings)]
        self._fluents = np.array([first_role[each.name] for each in names.variables])
        self.kinds = np.array([kinds.index((e.name, value)) for e, value in names.settings])
        width = 1 + max(len(each.objects) for each in names.actions)
        # An object that is the only one of its type, such as the robot, bears on every action.
        lone = [names.symbols[e[0]] for e in history.problem.objects.values() if len(e) == 1]
        self._arguments = np.tile([*[world] * width, *lone], (len(names.actions), 1))
        for row, action in zip(self._arguments, names.actions, strict=True):
            row[: len(action.objects)] = [names.symbols[each] for each in action.objects]

    def of_objects(self, state: Floats) -> list[int]:
        _mark(self._roles, self._marks, state)
        return self._marks[2].tolist()

    def of_outcome(self, step: Step) -> int:
        """By the fluents that changed and the sign of the reward."""
        changed = self._fluents[step.state != step.next_state]
        return hash((frozenset(changed.tolist()), step.reward > 0))

    def of_actions(self, state: Floats, actions: Ints) -> Longs:
        found = np.empty(len(actions), np.int64)
        _digest(self._roles, self._marks, state, self.kinds, self._arguments, actions, found)
        return found


@kernel
def _mark(roles: Longs, marks: Words, state: Floats) -> None:
    for thing in range(marks.shape[1]):
        marks[1, thing], marks[2, thing] = marks[0, thing], 0
    for row in range(len(roles)):
        value = state[roles[row, 0]]
        if value:  # each value of a number or an enum is a role of its own
            role = (roles[row, 2] + 11 * int(value - 1)) & 63
            marks[1, roles[row, 1]] |= np.uint64(1) << np.uint64(role)
    for row in range(len(roles)):
        if state[roles[row, 0]]:
            marks[2, roles[row, 1]] |= marks[1, roles[row, 3]]
    for thing in range(marks.shape[1]):
        marks[2, thing] = scramble(marks[2, thing]) + marks[1, thing]


@kernel
def _digest(
    roles: Longs, marks: Words, state: Floats, kinds: Longs, arguments: Longs, actions: Ints,
    found: Longs,
) -> None:  # fmt: skip
    _mark(roles, marks, state)
    for place, action in enumerate(actions):
        digest = np.uint64(kinds[action] + 1)
        for thing in arguments[action]:
            digest = scramble(scramble(digest) + marks[1, thing])
        found[place] = digest >> np.uint64(1)
