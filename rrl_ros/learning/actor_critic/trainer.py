"""Natural actor-critic (Peters and Schaal 2008) on first-order features.

A critic is fitted to returns, and the shared block to the critic. The actions' blocks are fitted to
what the critic leaves unexplained, so they come to hold advantages, and the two add up to a
Q-function. Actions are drawn in proportion to exp(Q / temperature), and the temperature falls.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.learning.actor_critic.actor import Actor
from rrl_ros.learning.actor_critic.batch import Batch
from rrl_ros.learning.actor_critic.discovery import Discovery, first_features
from rrl_ros.learning.actor_critic.fitting import Critic, Limits, actor_step, shared_weights
from rrl_ros.learning.actor_critic.pruning import shortest
from rrl_ros.learning.approximation import Approximation, Rules
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.episodes import Outcomes, Player
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.schedule import Round, falling
from rrl_ros.learning.settings import Natural
from rrl_ros.learning.validation import Validation
from rrl_ros.learning.vocabulary import SHARED

_ROUNDS_BETWEEN_DISCOVERIES = 3
# Each of these is a share of the run.
_EXPLORING_UNTIL = 0.8
_RESCALING_UNTIL = 0.5
_REWARD_TAKES_OVER = (0.35, 0.6)
_HEAD_START_AFTER_TRANSFER = 0.4


class ActorCritic:
    def __init__(
        self, tasks: list[Task], settings: Natural, start: Policy | None, resumed: Policy | None
    ) -> None:
        self._tasks, self._settings, self._vocabulary = tasks, settings, tasks[0].vocabulary
        self._head_start = _HEAD_START_AFTER_TRANSFER if start else 0.0
        self.wanders = settings.wandering > 0
        self.memory = {name: np.zeros(1) for name in ("scale", "bonus", "achieved")}
        self._scale, self._bonus, self._achieved = self.memory.values()
        """The size of an advantage, the worth of a goal, and the share of goals last achieved."""
        blocks = [dict.fromkeys(each, 0.0) for each in first_features(tasks, settings)]
        if resumed:
            blocks = resumed.approximations[0].rules
        elif start:
            blocks = [own | known for own, known in zip(blocks, self._carried(start), strict=True)]
        self._adopt(blocks)

    def _carried(self, start: Policy) -> list[Rules]:
        if start.approximations[0].parents:
            raise InputError("the policy of --init needs the --config of `td` that trained it")
        return start.approximations[0].carried(start.vocabulary, self._vocabulary).rules

    def _adopt(self, blocks: list[Rules]) -> None:
        self._actor = Actor(blocks, self._tasks)
        self._critic: Critic | None = None

    @property
    def players(self) -> list[Player]:
        return self._actor.players

    def policy(self) -> Policy:
        return Policy(self._vocabulary, (self._actor.encoding.snapshot(),))

    def stage(self, rounds: Sequence[Round], random: np.random.Generator) -> Iterator[Outcomes]:
        discovery, batches = Discovery(self._tasks, self._settings, random), []
        self._adopt(self._actor.blocks())
        for now in rounds:
            batch = Batch.play(self.players, now.shares, self._habit(now.done), random)
            self._take_stock(batch, now)
            if len(batch) and now.done > 0:
                self._learn(batch, now.done)
                batches.append(batch)
            if len(batches) == _ROUNDS_BETWEEN_DISCOVERIES:
                if now.done < _EXPLORING_UNTIL:
                    self._adopt(discovery.extended(self._actor.blocks(), batches, self._scale[0]))
                batches.clear()
            yield batch.outcomes

    def _temperature(self, done: float) -> float:
        cooled = self._head_start + (1 - self._head_start) * done
        return falling(self._settings.temperature, cooled) * float(self._scale[0] or 1e-3)

    def _habit(self, done: float) -> Habit:
        """Until goals are achieved often, they count instead of the reward. Its costs would
        otherwise teach the agent to do nothing, before it has found what there is to gain.
        """
        settings, bonus = self._settings, float(self._bonus[0])
        share = max(self._achieved[0], np.interp(done, _REWARD_TAKES_OVER, (0, 1))) if bonus else 1
        exploring = max(0.0, 1 - done / _EXPLORING_UNTIL)
        return Habit(
            temperature=self._temperature(done),
            epsilon=settings.epsilon * exploring,
            wandering=settings.wandering,
            gamma=settings.gamma,
            reward_share=float(share),
            goal_bonus=float(bonus * (1 - share)),
            dead_end_cost=float(bonus * share * exploring),
        )

    def _take_stock(self, batch: Batch, now: Round) -> None:
        """The first round does nothing else: it takes the measure of the reward."""
        goals = now.shares @ [len(each.world.goals) for each in self._tasks]
        self._achieved[0] = batch.outcomes.goals.sum() / goals if goals else 1.0
        if now.done == 0 and goals:
            at_stake = np.abs(batch.column("rewards")).sum() or len(batch.outcomes.goals)
            self._bonus[0] = self._settings.goal_bonus * at_stake / goals

    def _learn(self, batch: Batch, done: float) -> None:
        settings, actor = self._settings, self._actor
        self._critic = self._critic or Critic(batch, settings.gamma, settings.trace_decay)
        shared = shared_weights(batch, self._critic.appraise(batch))
        actor.encoding.weights[SHARED, : len(shared)] = shared
        scale, before = np.abs(batch.advantages).mean(), self._scale[0]
        if scale > before and (done < _RESCALING_UNTIL or not before):
            # The temperature follows the scale, and the policy should not jump with it.
            actor.weights *= scale / before if before and not self._head_start else 1
            self._scale[0] = scale
        limits = Limits(self._temperature(done), falling(settings.step, done))
        actor.weights += actor_step(batch, actor.weights, limits)

    def finish(self, best: Policy, validation: Validation, random: np.random.Generator) -> Policy:
        if not self._settings.prune:
            return best
        habit = self._habit(1.0)._replace(temperature=self._temperature(0.6), epsilon=0.05)
        sources = [best.approximations[0].rules, self._actor.blocks()]
        blocks = shortest(sources, self._tasks, habit, validation, random)
        return Policy(self._vocabulary, (Approximation.of_rules(blocks),))
