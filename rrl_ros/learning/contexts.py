"""Contextual knowledge (Ng §3.4.2): which objects a free variable may stand for."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np

from rrl_ros.kernels import Index, Ints, Words, inlined, kernel
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.matcher import Facts

ContextName = Literal["ground", "goal", "location", "arbitrary"]
_ABSENT = -1


class Context(IntEnum):
    GROUND = 0
    """Any object that is not an argument of the action."""
    GOAL = 1
    LOCATION = 2
    ARBITRARY = 3
    """Always the first object; the thesis's control."""


class Contexts(NamedTuple):
    order: Ints
    sources: Ints
    """By context and variable, the predicate whose true facts name its objects, and their place."""
    argument_types: Ints
    """By block and position, the variable of that type."""
    offered: Words
    """Working memory."""


def new_contexts(order: Sequence[ContextName], vocabulary: Vocabulary, objects: int) -> Contexts:
    types, names = vocabulary.types, [*vocabulary.predicates]
    sources = np.full((len(Context), len(types), 2), _ABSENT, np.int32)
    for variable, type_ in enumerate(types):
        sources[:, variable] = names.index(f"type:{type_}"), 0
        wanted = f"wanted:{type_}"
        sources[Context.GOAL, variable, 0] = names.index(wanted) if wanted in names else _ABSENT
    sources[Context.LOCATION] = _ABSENT
    location = vocabulary.knowledge.location or ""
    if signature := vocabulary.predicates.get(location):
        for place in vocabulary.slots(signature)[-1]:
            sources[Context.LOCATION, types.index(signature[place])] = names.index(location), place
    blocks = vocabulary.blocks.values()
    argument_types = np.full((len(blocks), max(map(len, blocks))), _ABSENT, np.int32)
    for row, signature in zip(argument_types, blocks, strict=True):
        row[: len(signature)] = [*map(types.index, signature)]
    codes = np.array([Context[each.upper()] for each in order], np.int32)
    return Contexts(codes, sources, argument_types, np.zeros(objects, np.uint64))


@kernel
def restrict(contexts: Contexts, facts: Facts, block: Index, having: Words, allowed: Words) -> None:
    """Algorithm 7, for up to 64 actions at once: each context narrows the objects that are left,
    unless that would leave none.
    """
    offered = contexts.offered
    for variable in range(len(allowed)):
        own = allowed[variable]
        for item in range(len(own)):
            own[item] = ~np.uint64(0)
        for context in contexts.order:
            _offer(contexts, facts, context, variable, block, having)
            applies = np.uint64(0)
            for item in range(len(own)):
                applies |= own[item] & offered[item]
            for item in range(len(own)):
                own[item] &= offered[item] | ~applies


@inlined
def _offer(
    contexts: Contexts, facts: Facts, context: int, variable: int, block: Index, having: Words
) -> None:
    offered, (predicate, place) = contexts.offered, contexts.sources[context, variable]
    for item in range(len(offered)):
        offered[item] = 0
    if predicate == _ABSENT:
        return
    for fact in facts.true[facts.starts[predicate] : facts.starts[predicate + 1]]:
        item = facts.objects[fact, place]
        if context != Context.ARBITRARY or item == 0:
            offered[item] = ~np.uint64(0)
        for position in range(len(having) if context == Context.GROUND else 0):
            if contexts.argument_types[block, position] == variable:
                offered[item] &= ~having[position, item]
