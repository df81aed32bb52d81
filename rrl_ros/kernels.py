"""The `@kernel` decorator, and the random numbers that kernels draw."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import UserProvidedCacheLocator
from numba.extending import overload, register_jitable
from numpy.typing import ArrayLike, NDArray

from rrl_ros.files import cache_folder

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Words = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Index = int | np.uint32
"""Unsigned where it matters: that spares the test for an index from the end."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


@cache
def source_digest(module: str) -> str:
    """A digest of one of the package's modules and of all those that it imports from."""
    source = Path(__file__).parent.parent.joinpath(*module.split(".")).with_suffix(".py")
    text = source.read_text(encoding="utf-8")
    imported = re.findall(r"^from (rrl_ros\.[\w.]+) import", text, flags=re.MULTILINE)
    return hashlib.sha256("".join([text, *map(source_digest, imported)]).encode()).hexdigest()[:16]


class _ByDigest(UserProvidedCacheLocator):
    """Numba's own cache goes by a file's path, so each installation would compile anew. It also
    misses a change to a callee in another file, and would run stale code.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._folder = cache_folder().absolute() / "kernels" / source_digest(function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_ByDigest":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(self._folder)


class _Announcer(event.Listener):
    """So that nobody takes a first use for a hang."""

    _has_spoken = False

    def on_start(self, compiling: event.Event) -> None:
        is_ours = compiling.data["dispatcher"].py_func.__module__.startswith("rrl_ros.")
        if is_ours and not self._has_spoken and os.isatty(2):
            self._has_spoken = True
            print("Compiling for the first use, which may take a minute.", file=sys.stderr)

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: _Function) -> _Function:
    """Compile once, to disk. A kernel allocates nothing, which spares it reference counting."""
    users_choice = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_ByDigest.__name__}"
    try:
        return cast(_Function, numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_choice


def inlined(function: _Function) -> _Function:
    """Becomes part of each kernel that calls it. Called from Python, it is plain Python."""
    return cast(_Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def pinned(function: _Function, *examples: Any) -> _Function:
    """A kernel for arguments of just these types. It skips the look at them, which is most of the
    cost of a call from Python, so any others would be misread.
    """
    compile_for = getattr(function, "compile", None)  # there is none under NUMBA_DISABLE_JIT
    return compile_for(tuple(map(numba.typeof, examples))) if compile_for else function


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each of several runs begins once they are laid end to end, and where the last ends."""
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)


def random_stream(seed: int | np.random.SeedSequence) -> Words:
    return np.random.default_rng(seed).integers(1 << 64, size=1, dtype=np.uint64)


_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(word: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def _fraction(word: np.uint64) -> float:
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@inlined
def random_word(stream: Words) -> np.uint64:
    stream[0] += _STRIDE
    return scramble(stream[0])


@inlined
def uniform(stream: Words) -> float:
    return _fraction(random_word(stream))


@inlined
def uniform_row(stream: Words, row: Floats) -> None:
    """No draw waits for the one before, so the processor makes several at once."""
    word = stream[0]
    for place in range(len(row)):
        word += _STRIDE
        row[place] = _fraction(scramble(word))
    stream[0] = word


@inlined
def below(stream: Words, count: int) -> int:
    return int(uniform(stream) * count)


def lowest_bit(word: Any) -> int:
    """The index of the lowest set bit. In a kernel it is one instruction."""
    return (int(word) & -int(word)).bit_length() - 1


@overload(lowest_bit, jit_options=_OPTIONS)
def _compiled_lowest_bit(word: Any) -> Callable[[Any], Any]:
    from numba.cpython.unsafe.numbers import trailing_zeros

    def count(word: Any) -> Any:
        return np.int64(trailing_zeros(word))

    return count
