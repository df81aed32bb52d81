"""The Q-values of a state's actions (Ng Algorithm 6), and the greedy choice among them."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Words, below, inlined, kernel, lowest_bit
from rrl_ros.learning.features import SHARED, FeatureTable
from rrl_ros.learning.observation import View
from rrl_ros.logic.matcher import Search, match, new_search

_ONE = np.uint64(1)
_TIE = 1e-9


class Options(NamedTuple):
    """The actions on offer, and what `evaluate` found for them.

    They are tested in groups of up to 64 from one block; group 0 is the shared block.
    """

    actions: Ints
    values: Floats
    groups: Ints
    bits: Words
    holds: Words
    """By group and feature, the actions for which it is true."""
    having: Words
    search: Search


def new_options(view: View, table: FeatureTable) -> Options:
    size = len(view.blocks)
    return Options(
        actions=np.zeros(size + 1, np.int32),
        values=np.zeros(size),
        groups=np.zeros(size, np.int32),
        bits=np.zeros(size, np.uint64),
        holds=np.zeros((size // 64 + len(table.counts) + 1, table.lengths.shape[1]), np.uint64),
        having=np.zeros(
            (
                view.arguments.shape[1],
                1 + max(view.arguments.max(initial=0), view.facts.objects.max(initial=0)),
            ),
            np.uint64,
        ),
        search=new_search(),
    )


@kernel
def evaluate(
    table: FeatureTable, weights: Floats, view: View, options: Options, count: int
) -> None:
    """Fill in the values of the first `count` options, which are in ascending order."""
    options.values[0] = 0.0
    _evaluate_group(table, weights, view, options, SHARED, 0, 0, 1)
    options.values[:count] = options.values[0]
    first, group = 0, 1
    while first < count:
        block, size = view.blocks[options.actions[first]], 0
        while (
            size < 64
            and first + size < count
            and view.blocks[options.actions[first + size]] == block
        ):
            options.groups[first + size], options.bits[first + size] = (
                group,
                _ONE << np.uint64(size),
            )
            toggle_arguments(view, options, first + size)
            size += 1
        _evaluate_group(table, weights, view, options, block, group, first, size)
        for option in range(first, first + size):
            toggle_arguments(view, options, option)
        first, group = first + size, group + 1


@inlined
def toggle_arguments(view: View, options: Options, option: int) -> None:
    """Enter an option's arguments for the matcher, or take them out again."""
    for place in range(view.arguments.shape[1]):
        options.having[place, view.arguments[options.actions[option], place]] ^= options.bits[
            option
        ]


@kernel
def _evaluate_group(
    table: FeatureTable, weights: Floats, view: View, options: Options,
    block: int, group: int, first: int, size: int,
) -> None:  # fmt: skip
    everyone = ~np.uint64(0) >> np.uint64(64 - size)
    holds, common = options.holds[group], 0.0
    holds[0] = everyone
    for feature in range(table.counts[block]):
        parents = table.parents[block, feature]
        found = holds[np.uint32(parents[0])] & holds[np.uint32(parents[1])]
        if found and table.joined[block, feature]:
            steps = table.plans[block, feature, : table.lengths[block, feature]]
            found = match(table.literals, steps, view.facts, options.having, found, options.search)
        holds[feature] = found
        if found == everyone:
            common += weights[block, feature]
        else:
            while found:
                options.values[first + lowest_bit(found)] += weights[block, feature]
                found &= found - _ONE
    for option in range(first, first + size):
        options.values[option] += common


@kernel
def greedy(values: Floats, count: int, stream: Words) -> int:
    """The best option; each of several equal ones is as likely."""
    best, ties = 0, 1
    for option in range(1, count):
        if values[option] > values[best] + _TIE:
            best, ties = option, 1
        elif values[option] >= values[best] - _TIE:
            ties += 1
            if below(stream, ties) == 0:
                best = option
    return best


@inlined
def active_features(
    table: FeatureTable, view: View, options: Options, option: int, found: Ints
) -> int:
    """List an option's true features, as indices into the flattened weights, and count them."""
    count, width = 0, table.lengths.shape[1]
    for feature in range(table.counts[SHARED]):
        found[np.uint32(count)] = feature
        count += options.holds[0, feature] != 0
    block, group = view.blocks[options.actions[option]], options.groups[option]
    for feature in range(table.counts[block]):
        found[np.uint32(count)] = block * width + feature
        count += (options.holds[group, feature] & options.bits[option]) != 0
    return count
