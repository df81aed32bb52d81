"""A learned policy: weighted features or a list of rules. Those that name no object fit any
instance of their domain.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rrl_ros.learning.agent import Agent
from rrl_ros.learning.approximation import Approximation, Encoding, blank
from rrl_ros.learning.dead_ends.library import Library
from rrl_ros.learning.dead_ends.situations import Situation
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.q_learning.mqte import new_lookahead
from rrl_ros.learning.rule_lists.proposing import Encoder
from rrl_ros.learning.rule_lists.ranking import new_perception, new_ranking
from rrl_ros.learning.rule_lists.rules import RuleList
from rrl_ros.learning.search.searcher import Searcher
from rrl_ros.learning.search.settings import Search, bounded
from rrl_ros.learning.settings import Mqte
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.rddl.catalog import Name
from rrl_ros.rddl.problem import Problem, load_problem

Method = Literal["lq", "gk", "cerrla"]


@dataclass(frozen=True, repr=False)
class Policy:
    vocabulary: Vocabulary
    approximations: tuple[Approximation, ...]
    """One, or the members of an ensemble, or none beside a rule list."""
    manner: Manner = Manner()
    mqte: Mqte | None = None
    dead_ends: tuple[Situation, ...] = ()
    method: Method = "lq"
    intrinsic: Approximation | None = None
    """Of the intrinsic rewards. It has no say in play, and guides a run that goes on from here."""
    rule_list: RuleList | None = None

    @classmethod
    def of_rules(cls, vocabulary: Vocabulary, rule_list: RuleList) -> "Policy":
        return cls(vocabulary, (), method="cerrla", rule_list=rule_list)

    @property
    def members(self) -> tuple[Approximation, ...]:
        return (*self.approximations, self.intrinsic) if self.intrinsic else self.approximations

    def __repr__(self) -> str:
        size = sum(len(block) for each in self.approximations for block in each.features)
        parts = f"{len(self.rule_list.rules)} rules" if self.rule_list else f"{size} features"
        return f"<Policy of {parts} for {', '.join(self.vocabulary.actions)}>"

    @cached_property
    def encodings(self) -> list[Encoding]:
        return [Encoding(each, self.vocabulary) for each in self.approximations]

    def player(
        self, problem: Problem, judge: Vocabulary | None = None, *, timing: Timing | None = None,
        racing: bool = False,
    ) -> Player:  # fmt: skip
        task = Task(problem, self.vocabulary, judge, timing=timing, racing=racing)
        if self.rule_list:
            table, concepts = Encoder(self.vocabulary).table(self.rule_list.rules)
            ranking = new_ranking(table, new_perception(task, concepts))
            return Player(task, blank(task), self.manner, ranking=ranking, rule_list=self.rule_list)
        if heeded := [each for each in self.dead_ends if each.heeded]:
            task.caution = Library(task, heeded).caution(task)
        estimators = tuple(each.estimator(task) for each in self.encodings)
        lookahead = new_lookahead(task.world, self.mqte) if self.mqte else None
        return Player(task, estimators, self.manner, lookahead)

    def agent(
        self,
        domain: Name,
        instance: Name,
        *,
        seed: int = 0,
        search_time: float | None = None,
        search_rollouts: int | None = None,
    ) -> Agent:
        """An agent for pyRDDLGym's dictionaries. `seed` breaks ties between equal actions. With
        seconds or rollouts for each decision, it plans as well.
        """
        search = bounded(search_time, search_rollouts)
        return self.agent_for(load_problem(domain, instance), seed, search)

    def agent_for(self, problem: Problem, seed: int = 0, search: Search | None = None) -> Agent:
        player = self.player(problem)
        searcher = Searcher(player, self.player, search, seed) if search else None
        return Agent(player, self.encodings, seed, searcher)
