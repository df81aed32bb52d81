"""What the actor-critic keeps of each decision in a round."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrl_ros.kernels import Floats, Ints, Longs, Singles, inlined, kernel, starts_of, uniform
from rrl_ros.learning.observation import World
from rrl_ros.learning.q_function import Estimator, Options, is_active
from rrl_ros.learning.vocabulary import SHARED
from rrl_ros.logic.concept_table import add_up
from rrl_ros.rddl.engine import FIRST_STATE

_NEGLIGIBLE = 1e-4


class Experience(NamedTuple):
    """Arrays have a row for each decision."""

    size: Longs
    columns: Ints
    """Where each block's features begin in `gradients`."""
    states: Singles
    steps_left: Floats
    rewards: Floats
    discounts: Floats
    """From this decision until the next; 0 if there is none."""
    shared: Singles
    """The truth of the shared block's features."""
    totals: Singles
    """Each concept, summed over its things."""
    gradients: Singles
    """The features of the choice, less those to be expected: the gradient of its log chance."""
    rivals: Ints
    """An action that was taken, and one that might have been."""
    rival_features: NDArray[np.uint8]
    surprises: Floats
    """How far the choice was from being certain."""

    def filled(self) -> "Experience":
        return self._replace(
            **{name: getattr(self, name)[: self.size[0]] for name in self._fields[2:]}
        )


def new_experience(capacity: int, estimator: Estimator, variables: int) -> Experience:
    table = estimator.table
    columns = starts_of([0, *table.counts[1:]])
    return Experience(
        size=np.zeros(1, np.int64),
        columns=columns,
        states=np.empty((capacity, variables), np.float32),
        steps_left=np.empty(capacity),
        rewards=np.empty(capacity),
        discounts=np.empty(capacity),
        shared=np.empty((capacity, table.counts[SHARED]), np.float32),
        totals=np.empty((capacity, len(estimator.concepts.program)), np.float32),
        gradients=np.zeros((capacity, columns[-1]), np.float32),
        rivals=np.empty((capacity, 2), np.int32),
        rival_features=np.zeros((capacity, 2, table.counts[1:].max()), np.uint8),
        surprises=np.empty(capacity),
    )


@kernel
def record(
    experience: Experience, world: World, estimator: Estimator, options: Options,
    count: int, size: int, steps_left: int,
) -> None:  # fmt: skip
    """Note a decision. This uses up the options' chances."""
    row, values = experience.size[0], world.engine.circuit.values
    experience.size[0] += 1
    experience.steps_left[row] = steps_left
    for variable in range(len(world.engine.change)):
        experience.states[row, variable] = values[FIRST_STATE + variable]
    for feature in range(experience.shared.shape[1]):
        experience.shared[row, feature] = estimator.active[0, feature] != 0
    add_up(estimator.concepts, experience.totals[row])
    shares = options.chances
    experience.surprises[row] = surprise = _to_shares(options, count, size)
    up, down = surprise * uniform(options.stream), surprise * uniform(options.stream)
    experience.rivals[row, 0] = experience.rivals[row, 1] = options.actions[0]
    for option in range(count):
        share = shares[option]
        if abs(share) > _NEGLIGIBLE:
            block = world.sight.blocks[options.actions[option]]
            gradient = experience.gradients[row, experience.columns[block] :]
            for feature in range(np.uint32(estimator.table.counts[block])):
                gradient[feature] += np.float32(share) * is_active(
                    estimator, options, option, feature
                )
        if 0 <= up < share or 0 <= down < -share:
            _note_rival(experience, row, int(share < 0), world, estimator, options, option)
        up, down = up - max(share, 0), down + min(share, 0)


@inlined
def _to_shares(options: Options, count: int, size: int) -> float:
    """Turn chances into what happened less what was expected, and add up what is above zero.

    In a set each action counts by its lead over the first option, so that one takes the balance.
    """
    shares, balance, surprise = options.chances, 0.0, 0.0
    for option in range(count):
        shares[option] = -shares[option]
    for place in range(size):
        shares[options.chosen[0, place]] += 1
    for option in range(1, count):
        balance -= shares[option]
        surprise += max(shares[option], 0)
    shares[0] = balance
    return surprise + max(balance, 0)


@inlined
def _note_rival(
    experience: Experience, row: int, side: int, world: World, estimator: Estimator,
    options: Options, option: int,
) -> None:  # fmt: skip
    experience.rivals[row, side] = action = options.actions[option]
    for feature in range(np.uint32(estimator.table.counts[world.sight.blocks[action]])):
        experience.rival_features[row, side, feature] = is_active(
            estimator, options, option, feature
        )


@inlined
def conclude(experience: Experience, reward: float, discount: float) -> None:
    """Note what came of the last decision."""
    experience.rewards[experience.size[0] - 1] = reward
    experience.discounts[experience.size[0] - 1] = discount


@kernel
def look_ahead(
    rewards: Floats, discounts: Floats, values: Floats, decay: float, advantages: Floats
) -> None:
    """By how much each decision's λ-return beat the value of its state."""
    value, advantage = 0.0, 0.0
    for row in range(len(rewards) - 1, -1, -1):
        advantage = rewards[row] + discounts[row] * (value + decay * advantage) - values[row]
        advantages[row], value = advantage, values[row]
