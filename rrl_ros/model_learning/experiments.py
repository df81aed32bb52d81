"""Gathers steps to learn from in the simulator."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.model_learning.environment import BlackBox
from rrl_ros.model_learning.exploration import explore
from rrl_ros.model_learning.history import History
from rrl_ros.model_learning.selection import most_varied
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Kind

_ARRANGEMENTS = 7
_STEPS_PER_KEPT, _FEWEST_KINDS = 3, 8


def gather(
    problems: Sequence[Problem], transitions: int, hidden: Collection[str] = (), *, seed: int = 0,
    rearrange: bool = True,
) -> list[History]:  # fmt: skip
    """The histories of the problems come first. If they are few, rearranged copies follow: in one
    instance there may never be an object at the dock, and then no rule could say what that does.
    """
    random = np.random.default_rng(seed)
    given, copies = [BlackBox(each, hidden, random) for each in problems], list[BlackBox]()
    for problem in islice(cycle(problems), max(0, _ARRANGEMENTS - len(problems)) * rearrange):
        with suppress(InputError):  # it breaks an invariant
            copies.append(BlackBox(_rearranged(problem, random), hidden, random))
    kinds = max(_FEWEST_KINDS, len(problems[0].domain.of_kind(Kind.ACTION)) + 1)
    steps = _STEPS_PER_KEPT * transitions * kinds
    explore(given, steps - (theirs := steps // 3 * bool(copies)), random)
    explore(copies, theirs, random)
    return most_varied([each.history for each in (*given, *copies)], transitions)


def _rearranged(problem: Problem, random: np.random.Generator) -> Problem:
    """Shuffles the objects of Boolean relations, and of half the properties. Graphs stay."""

    def shuffles() -> Iterator[tuple[str, list[dict[str, str]]]]:
        for fluent in problem.domain.of_kind(Kind.NON_FLUENT):
            types = fluent.parameters
            is_drawn = len(types) > 1 or random.random() < 0.5
            if fluent.range == "bool" and len(set(types)) == len(types) and is_drawn:
                own = [problem.objects[each] for each in types]
                yield (
                    fluent.name,
                    [dict(zip(e, random.permutation(e).tolist(), strict=True)) for e in own],
                )

    maps = dict(shuffles())
    facts = [
        replace(each, objects=tuple(map(dict.__getitem__, maps[each.fluent], each.objects)))
        if each.fluent in maps
        else each
        for each in problem.instance.non_fluents
    ]
    return replace(problem, instance=replace(problem.instance, non_fluents=facts))
