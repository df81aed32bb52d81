"""From the cases in which one action failed to a few conditions that cover them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Longs
from rrl_ros.learning.dead_ends.situations import LEAST_RISK

# These three are logarithms of likelihood ratios.
_WORTH_A_LITERAL = 2.0
_PRICE_OF_SIZE = 0.3
_REFUTED = 5.0
_LONGEST_MEMORY = 10
"""The most failures that speak for a pattern from another run, against this run's evidence."""
_FAR = 4
"""A literal is to set danger apart from safety, not from a danger that is a little smaller."""
_MOST_SEEDS = 40


class Pattern(NamedTuple):
    """A condition: the atoms that it tests and their truths, a bit for each."""

    mask: int
    values: int
    tried: int
    failed: int

    def subsumes(self, other: "Pattern") -> bool:
        return self.mask & other.mask == self.mask and other.values & self.mask == self.values


class Cases(NamedTuple):
    truths: Flags
    """By case and atom. Atom 0 always holds."""
    tried: Floats
    failed: Floats
    sizes: Longs
    """Of each atom."""

    def covered_by(self, pattern: Pattern) -> Flags:
        atoms = [each for each in range(len(self.sizes)) if pattern.mask >> each & 1]
        return (self.truths[:, atoms] == [pattern.values >> each & 1 for each in atoms]).all(axis=1)

    def pattern(self, atoms: Sequence[int], like: int, cover: Flags | list[int]) -> Pattern:
        truths = self.truths[like].tolist()
        mask, values = sum(1 << each for each in atoms), sum(truths[e] << e for e in atoms)
        return Pattern(mask, values, int(self.tried[cover].sum()), int(self.failed[cover].sum()))


def revised(cases: Cases, known: Sequence[Pattern], *, generalise: bool) -> list[Pattern]:
    """Those of `known` that the cases do not refute, and new ones for the other failures."""
    kept, is_left = [], np.ones(len(cases.tried), np.bool_)
    for each in known:
        cover = cases.covered_by(each)
        tried, failed = cases.tried[cover], cases.failed[cover]
        if not _is_refuted(each, np.append(tried, tried.sum()), np.append(failed, failed.sum())):
            totals = each.tried + int(tried.sum()), each.failed + int(failed.sum())
            kept.append(Pattern(each.mask, each.values, *totals))
            is_left &= ~cover
    found = (_covering if generalise else _exact)(cases, is_left)
    return subsumed([*kept, *(e for e in found if e.failed >= LEAST_RISK * e.tried)])


def _is_refuted(pattern: Pattern, tried: Floats, failed: Floats) -> bool:
    """Whether one of these groups of tries failed far less often than the pattern did."""
    share = min(1.0, _LONGEST_MEMORY / pattern.failed)
    gains = _gain(pattern.tried * share, pattern.failed * share, tried, failed)
    return bool(gains.max() > _REFUTED)


def _exact(cases: Cases, is_left: Flags) -> Iterator[Pattern]:
    for case in np.flatnonzero(is_left & (cases.failed > 0)).tolist():
        yield cases.pattern(range(1, len(cases.sizes)), case, [case])


def _covering(cases: Cases, is_left: Flags) -> Iterator[Pattern]:
    """Takes the case that failed most, and adds its literals one by one while they set failures
    apart from survivals better than chance would.
    """
    unexplained = cases.failed * is_left
    for _ in range(_MOST_SEEDS):
        if not unexplained.any():
            return
        seed = int(unexplained.argmax())
        agrees = cases.truths == cases.truths[seed]
        atoms = _telling_atoms(cases, agrees, is_left)
        cover = is_left & agrees[:, atoms].all(axis=1)
        yield (pattern := cases.pattern(atoms, seed, cover))
        unexplained[cover] = 0
        is_left[cover] = pattern.failed < LEAST_RISK * pattern.tried


def _telling_atoms(cases: Cases, agrees: Flags, is_left: Flags) -> list[int]:
    def gains(given: list[int]) -> Floats:
        cover = is_left & agrees[:, given].all(axis=1)
        counts = np.array([cases.tried[cover], cases.failed[cover]])
        within = counts @ agrees[cover]
        tried, failed = counts.sum(axis=1)[:, None] - within
        return _gain(within[0], within[1], tried, failed) - _PRICE_OF_SIZE * cases.sizes

    atoms: list[int] = []
    while (found := gains(atoms)).max() >= _WORTH_A_LITERAL:
        atoms.append(int(found.argmax()))
    for atom in [*atoms]:  # later ones may have made it needless
        if gains(others := [each for each in atoms if each != atom])[atom] < _WORTH_A_LITERAL:
            atoms = others
    return atoms


def _gain(
    tried: Floats | float, failed: Floats | float, others_tried: Floats, others_failed: Floats
) -> Floats:
    """How much better two rates of failure fit than one; 0 unless the first is far the higher."""
    apart = _fit(tried, failed) + _fit(others_tried, others_failed)
    together = _fit(tried + others_tried, failed + others_failed)
    return (apart - together) * (failed * others_tried > _FAR * others_failed * tried)


def _fit(tried: Floats | float, failed: Floats | float) -> Floats:
    def x_log_x(count: Floats | float) -> Floats:
        return count * np.log(np.maximum(count, 1e-9))

    return x_log_x(failed) + x_log_x(tried - failed) - x_log_x(tried)


def subsumed(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Definition 28: two that differ in the truth of one atom become one without it, again and
    again. Then those go that a more general one covers.
    """
    found: dict[tuple[int, int], Pattern] = {}
    for each in patterns:
        bits = each.mask
        while bits:
            bits ^= (bit := bits & -bits)
            if twin := found.pop((each.mask, each.values ^ bit), None):
                counts = each.tried + twin.tried, each.failed + twin.failed
                each = Pattern(each.mask ^ bit, each.values & ~bit, *counts)
                bits = each.mask
        found[each.mask, each.values] = each
    longest = max((each.mask.bit_count() for each in found.values()), default=0)
    shorter = [each for each in found.values() if each.mask.bit_count() < longest]
    return [e for e in found.values() if not any(o is not e and o.subsumes(e) for o in shorter)]
