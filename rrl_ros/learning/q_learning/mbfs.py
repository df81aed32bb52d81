"""Model-based feature selection (Ng §4.3.1): an action reads only the facts near it in a model."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_

from rrl_ros.kernels import lowest_bit
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_learning.dependencies import Dependencies, dependencies_of
from rrl_ros.learning.search.sandbox import blinded
from rrl_ros.logic.literals import Literal
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Ground, Kind


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield lowest_bit(bits)
        bits &= bits - 1


def neighbours(graphs: Dependencies, nu: int) -> dict[int, int]:
    """Algorithms 13 and 14, for every action."""
    children = [0] * len(graphs.drift)
    co_parents: list[list[int]] = [[] for _ in children]
    for child, parents in enumerate(graphs.drift):
        for parent in _members(parents):
            children[parent] |= 1 << child
    for action, parents in graphs.conditions.items():
        for parent in _members(parents):
            children[parent] |= graphs.effects[action]
            co_parents[parent].append(action)

    @cache
    def of_action(action: int, depth: int) -> int:
        effects = graphs.effects[action] if depth else 0
        further = (of_variable(each, depth - 1) for each in _members(effects))
        return reduce(or_, further, graphs.conditions[action] | effects)

    @cache
    def of_variable(variable: int, depth: int) -> int:
        if depth <= 1:
            return children[variable] * depth
        further = [of_variable(each, depth - 1) for each in _members(children[variable])]
        further += [of_action(each, depth - 1) for each in co_parents[variable]]
        return reduce(or_, further, children[variable])

    return {action: of_action(action, nu) for action in graphs.conditions}


class Selection:
    """The facts that each action of some tasks may read, going by a model of each."""

    def __init__(self, tasks: list[Task], models: list[Problem], nu: int) -> None:
        self._states = {each.name for each in tasks[0].problem.domain.of_kind(Kind.STATE)}
        self.facts: dict[str, set[Ground]] = {}
        """By the action's label."""
        self._lifted: set[tuple[int, str, tuple[frozenset[int], ...]]] = set()
        """A block, a fluent, and for each of its objects the arguments that are the same."""
        for task, model in zip(tasks, models, strict=True):
            simulator = Simulator(blinded(model, task.vocabulary.hidden))
            names = simulator.names
            for action, bits in neighbours(dependencies_of(simulator.engine), nu).items():
                facts = {names.variables[each] for each in _members(bits)}
                self.facts.setdefault(names.label(action), set()).update(facts)
                fluent, value = names.settings[action]
                arguments = [*enumerate(() if action == NOOP else (*fluent.objects, value))]
                for name, objects in facts:
                    terms = (frozenset(n for n, e in arguments if e == each) for each in objects)
                    self._lifted.add((int(task.world.sight.blocks[action]), name, tuple(terms)))

    def keeps(self, block: int, atom: Literal) -> bool:
        """Whether Eq. 3.3 lifts a selected fact to it. Non-fluents are not in the graphs."""
        return atom.predicate not in self._states or any(
            (own, name) == (block, atom.predicate)
            and all(
                term in same if isinstance(term, int) else not same
                for term, same in zip(atom.terms, terms, strict=False)
            )
            for own, name, terms in self._lifted
        )
