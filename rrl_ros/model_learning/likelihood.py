"""The maximum-likelihood model (Ng §2.3.1): how often each step has had each outcome."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Singles, Words, inlined, scramble

NONE = 0
_VALUE_LIMIT = 1 << 25
_OUTCOME_LIMIT = 1 << 18


class Model(NamedTuple):
    """A step is known by a 64-bit digest. Once the model is full, it learns no new outcome."""

    keys: Words
    """A hash table of steps."""
    tried: Ints
    first_outcomes: Ints
    size: Longs
    states: Singles
    digests: Words
    visits: Ints
    rewards: Floats
    """The sum over the visits."""
    siblings: Ints
    """The next outcome of the same step."""


def new_model(variables: int) -> Model:
    capacity = min(_OUTCOME_LIMIT, _VALUE_LIMIT // max(variables, 1))
    tried, first_outcomes = np.zeros((2, 2 * _OUTCOME_LIMIT), np.int32)
    visits, siblings = np.zeros((2, capacity), np.int32)
    return Model(
        np.zeros(len(tried), np.uint64), tried, first_outcomes, np.ones(1, np.int64),
        np.zeros((capacity, variables), np.float32), np.zeros(capacity, np.uint64), visits,
        np.zeros(capacity), siblings,
    )  # fmt: skip


@inlined
def digest_of(state: Floats) -> np.uint64:
    digest = np.uint64(1)
    for variable in range(len(state)):
        if state[variable]:
            bits = np.float64(np.float32(state[variable])).view(np.uint64)
            digest += scramble(bits + np.uint64(variable))
    return digest


@inlined
def find(model: Model, state: np.uint64, action: int) -> tuple[np.int64, np.uint64]:
    """A step's place in the table, where it is or would go, and its key."""
    key = scramble(state + np.uint64(action))
    place = np.int64(key >> np.uint64(1)) % len(model.keys)
    while model.tried[place] and model.keys[place] != key:
        place = (place + 1) % len(model.keys)
    return place, key


@inlined
def count(model: Model, state: np.uint64, action: int, reward: float, next_state: Floats) -> None:
    (place, key), digest = find(model, state, action), digest_of(next_state)
    outcome = model.first_outcomes[place]
    while outcome != NONE and model.digests[outcome] != digest:
        outcome = model.siblings[outcome]
    if outcome == NONE:
        if model.size[0] == len(model.visits):
            return
        outcome, model.size[0] = np.int32(model.size[0]), model.size[0] + 1
        for variable in range(len(next_state)):
            model.states[outcome, variable] = next_state[variable]
        model.digests[outcome], model.siblings[outcome] = digest, model.first_outcomes[place]
        model.keys[place], model.first_outcomes[place] = key, outcome
    model.tried[place] += 1
    model.visits[outcome] += 1
    model.rewards[outcome] += reward


@inlined
def draw(model: Model, place: np.int64, luck: float) -> int:
    """An outcome of a tried step, as likely as it was frequent. `luck` is in [0, 1)."""
    outcome, left = model.first_outcomes[place], luck * model.tried[place]
    while left >= model.visits[outcome]:
        outcome, left = model.siblings[outcome], left - model.visits[outcome]
    return outcome
