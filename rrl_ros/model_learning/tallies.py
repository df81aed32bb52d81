"""Kernels that try every literal of a table on some rows. A run is a binding, and the first and
last word of a stretch in which it has any.
"""

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, kernel
from rrl_ros.model_learning.evidence import ones_in


@kernel
def _find_runs(rows: Words, runs: Longs) -> int:
    found = 0
    for binding in range(len(rows)):
        for word in range(rows.shape[1]):
            if rows[binding, word]:
                if not (found and runs[found - 1, 0] == binding and runs[found - 1, 2] + 2 >= word):
                    runs[found, 0], runs[found, 1], found = binding, word, found + 1
                runs[found - 1, 2] = word + 1
    return found


def runs_of(rows: Words) -> Longs:
    runs = np.empty((rows.size, 3), np.int64)
    return runs[: _find_runs(rows, runs)]


@kernel
def count_rows(bits: Words, starts: Ints, rows: Words, runs: Longs, found: Floats) -> None:
    everyone = np.uint64(0)
    for each in rows.flat:
        everyone += ones_in(each)
    for relation in range(len(starts)):
        total = np.uint64(0)
        for run in range(len(runs)):
            binding = np.uint64(runs[run, 0])
            start = np.uint64(starts[relation, binding])
            for word in range(np.uint64(runs[run, 1]), np.uint64(runs[run, 2])):
                total += ones_in(bits[start + word] & rows[binding, word])
        found[2 * relation], found[2 * relation + 1] = total, everyone - total


@kernel
def total_steps(
    bits: Words, starts: Ints, rows: Words, runs: Longs, sums: Floats, some: Words, found: Floats
) -> None:
    """`sums` has the total amount of each byte of steps, for each value that the byte can take."""
    for relation in range(len(starts)):
        for run in range(len(runs)):
            binding = np.uint64(runs[run, 0])
            start = np.uint64(starts[relation, binding])
            for word in range(np.uint64(runs[run, 1]), np.uint64(runs[run, 2])):
                some[0, word] |= rows[binding, word] & bits[start + word]
                some[1, word] |= rows[binding, word] & ~bits[start + word]
        for negated in range(2):
            steps, total = np.uint64(0), 0.0
            for word in range(some.shape[1]):
                left, some[negated, word] = some[negated, word], 0
                steps += ones_in(left)
                for byte in range(8 if left else 0):
                    total += sums[8 * word + byte, (left >> np.uint64(8 * byte)) & np.uint64(255)]
            found[0, 2 * relation + negated], found[1, 2 * relation + negated] = steps, total


def byte_sums(amounts: Floats) -> Floats:
    return amounts.reshape(-1, 8) @ (np.arange(256) >> np.arange(8)[:, None] & 1)
