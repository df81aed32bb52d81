"""A set of features at play on every task, with the actions' weights as one vector."""

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.learning.approximation import Approximation, Encoding, Rules
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.vocabulary import SHARED


class Actor:
    def __init__(self, blocks: list[Rules], tasks: list[Task]) -> None:
        self.encoding = encoding = Encoding(Approximation.of_rules(blocks), tasks[0].vocabulary)
        self.players = [Player(each, (encoding.estimator(each),), Manner()) for each in tasks]
        self.features = [each for block in encoding.features.blocks[SHARED + 1 :] for each in block]
        self._own = np.arange(encoding.weights.shape[1]) < encoding.features.table.counts[:, None]
        self._own[SHARED] = False

    @property
    def weights(self) -> Floats:
        return self.encoding.weights[self._own]

    @weights.setter
    def weights(self, values: Floats) -> None:
        self.encoding.weights[self._own] = values

    def blocks(self) -> list[Rules]:
        return self.encoding.snapshot().rules
