"""What the choice of new features rests on: states and decisions, drawn from recent rounds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrl_ros.kernels import Floats, Ints, Longs, Singles
from rrl_ros.learning.actor_critic.batch import Batch
from rrl_ros.learning.observation import Task
from rrl_ros.learning.vocabulary import SHARED

Truths = NDArray[np.uint8]
ABSENT = -1
_SAMPLED_TASKS = 6


class Sample(NamedTuple):
    task: Task
    states: Singles


class Evidence(NamedTuple):
    """Decisions, ordered by task. Each has two sides: the action taken, and a rival.

    For the critic, the first side is the shared block and the second is absent.
    """

    states: list[Singles]
    """By task."""
    actions: Ints
    blocks: Ints
    features: Truths
    weights: Floats
    errors: Floats


def samples_of(batches: list[Batch], size: int, random: np.random.Generator) -> list[Sample]:
    """Distinct states of a few tasks."""
    tasks = batches[0].tasks
    chosen, samples = random.permutation(len(tasks))[:_SAMPLED_TASKS], []
    for number in chosen:
        states = np.concatenate([batch.parts[number].states for batch in batches])
        distinct = _in_order(states, unique=True)
        kept = np.sort(random.permutation(len(distinct))[: size // len(chosen)])
        samples.append(Sample(tasks[number], states[distinct[kept]]))
    return samples


def _in_order(states: Singles, *, unique: bool = False) -> Longs:
    """Like states come together, which spares the concepts much computing."""
    keys = np.packbits(states != 0, axis=1)[:, :64].T[::-1]
    digests = states @ np.sqrt(np.arange(states.shape[1], dtype=np.float32) + 2)
    order = np.lexsort((digests, *keys))
    return order[np.diff(digests[order], prepend=np.nan) != 0] if unique else order


def actor_evidence(
    batches: list[Batch], errors: list[Floats], size: int, random: np.random.Generator
) -> Evidence:
    """About `size` decisions, drawn by how much they can tell and weighted to make up for that."""
    spread = np.sqrt(np.mean(np.concatenate(errors) ** 2))
    worth = [
        batch.column("surprises") * batch.is_open * (np.abs(own) + spread)
        for batch, own in zip(batches, errors, strict=True)
    ]
    total = sum(each.sum() for each in worth) or 1.0
    chances = [np.minimum(1, each * size / total) for each in worth]
    return _draw(batches, errors, chances, random, for_critic=False)


def critic_evidence(batches: list[Batch], size: int, random: np.random.Generator) -> Evidence:
    chances = [np.full(len(each), min(1, size / sum(map(len, batches)))) for each in batches]
    errors = [each.critic_errors for each in batches]
    return _draw(batches, errors, chances, random, for_critic=True)


def _draw(
    batches: list[Batch], errors: list[Floats], chances: list[Floats],
    random: np.random.Generator, *, for_critic: bool,
) -> Evidence:  # fmt: skip
    states, rows = [], []
    for number, task in enumerate(batches[0].tasks):
        pieces = []
        for batch, its_errors, its_chances in zip(batches, errors, chances, strict=True):
            part, own = batch.parts[number], slice(*batch.starts[number : number + 2])
            kept = np.flatnonzero(random.random(len(part.rewards)) < its_chances[own])
            actions = part.rivals[kept]
            if for_critic:
                blocks = np.tile(np.array([SHARED, ABSENT], np.int32), (len(kept), 1))
                features = np.repeat(part.shared[kept, None].astype(np.uint8), 2, axis=1)
                weights = np.ones(len(kept))
            else:
                blocks, features = task.world.sight.blocks[actions], part.rival_features[kept]
                weights = part.surprises[kept] / its_chances[own][kept]
            pieces.append(
                (part.states[kept], actions, blocks, features, weights, its_errors[own][kept])
            )
        own_states, *columns = map(np.concatenate, zip(*pieces, strict=True))
        order = _in_order(own_states)
        states.append(own_states[order])
        rows.append([each[order] for each in columns])
    return Evidence(states, *map(np.concatenate, zip(*rows, strict=True)))
