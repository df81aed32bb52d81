"""The Q-values of a state's actions (Ng Algorithm 6), by one approximation or an ensemble."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rrl_ros.kernels import (
    Flags,
    Floats,
    Index,
    Ints,
    Words,
    inlined,
    kernel,
    lowest_bit,
    random_stream,
)
from rrl_ros.learning.contexts import Contexts, restrict
from rrl_ros.learning.features import FeatureTable
from rrl_ros.learning.observation import View, observe
from rrl_ros.learning.vocabulary import SHARED
from rrl_ros.logic.concept_table import ConceptTable, refresh
from rrl_ros.logic.matcher import Search, match

if TYPE_CHECKING:
    from rrl_ros.learning.dead_ends.caution import Caution
    from rrl_ros.learning.rule_lists.ranking import Ranking

_ONE = np.uint64(1)


class Manner(NamedTuple):
    takes_sets: bool = True
    """Whether to take several actions at once, where a problem allows that."""
    idles: bool = True
    """Whether doing nothing is an option while there are others."""


class Options(NamedTuple):
    """The actions on offer. They are tested in groups of up to 64 from one block."""

    manner: Manner
    actions: Ints
    values: Floats
    groups: Ints
    bits: Words
    having: Words
    chances: Floats
    """How likely each was to be chosen."""
    chosen: Ints
    """Those that were, and then their actions."""
    scores: Floats
    """Working memory, by action."""
    stream: Words
    """The agent's own luck, so that its choices do not shift the world's."""
    caution: "Caution | None"
    ranking: "Ranking | None"
    """Kernels are compiled apart for None, so that these two cost them nothing."""


class Estimator(NamedTuple):
    """An approximation at work on one problem."""

    table: FeatureTable
    weights: Floats
    decoupled: bool
    """Whether each action has a row of weights, rather than each block."""
    omitted: Flags
    """Like such weights: the features that an action never has. Empty if there are none."""
    sparse: bool
    """Whether a true feature switches off its parents (the sparse summary of iFDD+)."""
    share: Floats
    """Its weight in the ensemble."""
    concepts: ConceptTable
    contexts: Contexts
    search: Search
    active: Words
    """By group and feature, the options for which it counts. Group 0 is the shared block."""
    values: Floats


def object_limit(view: View) -> int:
    return 1 + max(view.arguments.max(initial=0), view.facts.objects.max(initial=0))


def new_options(
    view: View, manner: Manner, caution: "Caution | None" = None, ranking: "Ranking | None" = None
) -> Options:
    size = len(view.blocks)
    return Options(
        manner=manner,
        actions=np.zeros(size + 1, np.int32),
        values=np.zeros(size),
        groups=np.zeros(size, np.int32),
        bits=np.zeros(size, np.uint64),
        having=np.zeros((view.arguments.shape[1], object_limit(view)), np.uint64),
        chances=np.zeros(size),
        chosen=np.zeros((2, size + 1), np.int32),
        scores=np.zeros(size),
        stream=random_stream(0),
        caution=caution,
        ranking=ranking,
    )


@inlined
def evaluate(
    estimators: tuple[Estimator, ...], view: View, inputs: Floats, options: Options, count: int
) -> None:
    """Fill in the values of the first `count` options, which are in ascending order."""
    observe(view, inputs)
    for option in range(count):
        options.values[option] = 0.0
    for estimator in estimators:
        refresh(estimator.concepts, inputs)
        estimate(estimator, view, options, count)
        for option in range(count):
            options.values[option] += estimator.share[0] * estimator.values[option]


@kernel
def estimate(estimator: Estimator, view: View, options: Options, count: int) -> None:
    """Its own values and active features, once the facts and its concepts are up to date."""
    first, group, size, block = 0, 0, 1, np.uint32(SHARED)
    estimator.values[0] = 0.0
    while first < count:
        _find_active(estimator, view, options, block, group, first, size)
        _add_weights(estimator, options, block, group, first, size)
        for option in range(first, first + size if group else 0):
            toggle_arguments(view, options, option)
        for option in range(0 if group else count):
            estimator.values[option] = estimator.values[0]
        first, group, size = first + size if group else 0, group + 1, 0
        block = np.uint32(view.blocks[options.actions[min(first, count - 1)]])
        for option in range(first, min(first + 64, count)):
            if view.blocks[options.actions[option]] != block:
                break
            options.groups[option], options.bits[option] = group, _ONE << np.uint64(size)
            toggle_arguments(view, options, option)
            size += 1


@inlined
def toggle_arguments(view: View, options: Options, option: int) -> None:
    """Enter an option's arguments for the matcher, or take them out again."""
    action = options.actions[option]
    for place in range(view.arguments.shape[1]):
        options.having[place, view.arguments[action, place]] ^= options.bits[option]


@inlined
def _everyone(size: int) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(64 - size)


@inlined
def _find_active(
    estimator: Estimator,
    view: View,
    options: Options,
    block: Index,
    group: int,
    first: int,
    size: int,
) -> None:
    table, active = estimator.table, estimator.active[group]
    if len(estimator.contexts.order):
        restrict(estimator.contexts, view.facts, block, options.having, estimator.search.allowed)
    active[0] = _everyone(size)
    for feature in range(np.uint32(table.counts[block])):
        found = active[np.uint32(table.parents[block, feature, 0])]
        found &= active[np.uint32(table.parents[block, feature, 1])]
        if table.lookups[block, feature, 0] >= 0:
            actions = options.actions[first : first + size]
            found = _look_up(estimator.concepts, table.lookups[block, feature], view, actions)
        elif found and table.joined[block, feature]:
            steps = table.plans[block, feature, : table.lengths[block, feature]]
            found = match(
                table.literals, steps, view.facts, options.having, found, estimator.search
            )
        for option in range(first, first + size if len(estimator.omitted) and group else 0):
            if estimator.omitted[options.actions[option] + 1, feature]:
                found &= ~options.bits[option]
        active[feature] = found
    # Children come later, so in this order each is still whole when it switches off its parents.
    for feature in range(table.counts[block] if estimator.sparse else 0):
        for parent in table.parents[block, feature]:
            if parent:
                active[parent] &= ~active[feature]


@inlined
def holds(concepts: ConceptTable, lookup: Ints, view: View, action: int) -> bool:
    thing = view.things[np.uint32(action), np.uint32(lookup[1])]
    return (
        concepts.values[np.uint32(concepts.starts[np.uint32(lookup[0])] + thing)] != 0
    ) != lookup[2]


@inlined
def _look_up(concepts: ConceptTable, lookup: Ints, view: View, actions: Ints) -> np.uint64:
    if lookup[1] == 0:
        return _everyone(len(actions)) * np.uint64(holds(concepts, lookup, view, 0))
    found = np.uint64(0)
    for place in range(len(actions)):
        found |= np.uint64(holds(concepts, lookup, view, actions[place])) << np.uint64(place)
    return found


@inlined
def _add_weights(
    estimator: Estimator, options: Options, block: Index, group: int, first: int, size: int
) -> None:
    active, values = estimator.active[group], estimator.values[first : first + size]
    count = np.uint32(estimator.table.counts[block])
    for place in range(size if estimator.decoupled and group else 0):
        weights, total = estimator.weights[options.actions[first + place] + 1], 0.0
        for feature in range(count):
            total += weights[feature] * np.int64(active[feature] >> np.uint64(place) & _ONE)
        values[place] += total
    weights, common = estimator.weights[block], 0.0
    for feature in range(0 if estimator.decoupled and group else count):
        found = active[feature]
        if found == _everyone(size):
            common += weights[feature]
        else:
            while found:
                values[np.uint32(lowest_bit(found))] += weights[feature]
                found &= found - _ONE
    for place in range(size):
        values[place] += common


@inlined
def row_of(estimator: Estimator, view: View, action: int) -> int:
    return action + 1 if estimator.decoupled else view.blocks[action]


@inlined
def is_active(estimator: Estimator, options: Options, option: int, feature: int) -> bool:
    return estimator.active[np.uint32(options.groups[option]), feature] & options.bits[option] != 0
