"""A learned policy: weighted first-order features, which fit any instance of their domain."""

from dataclasses import dataclass
from functools import cached_property

from rrl_ros.kernels import Floats
from rrl_ros.learning.agent import Agent
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.features import FeatureSet, FeatureTable
from rrl_ros.learning.observation import make_task
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.literals import Conjunction
from rrl_ros.rddl.catalog import Name
from rrl_ros.rddl.problem import Problem, load_problem


@dataclass(frozen=True, repr=False)
class Policy:
    vocabulary: Vocabulary
    blocks: list[dict[Conjunction, float]]
    """The weight of each feature: shared, of doing nothing, then of each action."""

    def __repr__(self) -> str:
        actions = ", ".join(self.vocabulary.actions)
        return f"<Policy of {sum(map(len, self.blocks))} features for {actions}>"

    @cached_property
    def _encoded(self) -> tuple[FeatureTable, Floats]:
        features = FeatureSet(self.vocabulary, [list(block) for block in self.blocks])
        return features.table, features.arrange(self.blocks)

    def player(self, problem: Problem) -> Player:
        return Player(make_task(problem, self.vocabulary), *self._encoded)

    def agent(self, domain: Name, instance: Name, *, seed: int = 0) -> Agent:
        """An agent for pyRDDLGym's dictionaries. `seed` breaks ties between equal actions."""
        return Agent(self.player(load_problem(domain, instance)), seed)
