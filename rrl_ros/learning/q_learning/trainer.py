"""LQ-RRL as the thesis has it (Ng Algorithm 1), with the parts that Algorithm 11 adds to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.learning.approximation import Approximation, Encoding
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.episodes import Outcomes, Player, joined
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.q_learning.candidates import new_candidates
from rrl_ros.learning.q_learning.double_q import Learner, new_learner
from rrl_ros.learning.q_learning.first_approximations import augmented, blanks, check_start
from rrl_ros.learning.q_learning.ifdd import Discovery
from rrl_ros.learning.q_learning.mbfs import Selection
from rrl_ros.learning.q_learning.motivation import Motivation, new_motivation
from rrl_ros.learning.q_learning.mqte import new_lookahead
from rrl_ros.learning.schedule import Round, falling
from rrl_ros.learning.settings import Dyna, Td
from rrl_ros.learning.validation import LONGEST_EPISODE, Validation
from rrl_ros.rddl.problem import Problem

_IMAGINED_ROUNDS = 20


class Member:
    """One approximation of an ensemble, with all that learns it."""

    def __init__(
        self, first: Approximation, now: Approximation, task: Task, settings: Td, base: int
    ) -> None:
        """`first` is how it began, and `now` how far it has come. τ is a share of `base`."""
        frozen = settings.freeze_transferred and not first.owners
        discovers = settings.discovery != "none" and settings.most_discovered and not frozen
        width = max(map(len, first.features)) + (settings.most_discovered if discovers else 0)
        self.encoding = Encoding(now, task.vocabulary, width - max(map(len, now.features)))
        table, self._frozen = self.encoding.features.table, frozen
        candidates = new_candidates(table, settings.threshold if discovers else np.inf)
        learner = new_learner(self.encoding.weights, candidates)
        self.learner = learner._replace(trace_decay=settings.trace_decay)
        quota = max(1, settings.tau / 100 * base) if settings.discovery == "tau_ifdd" else np.inf
        self.discovery = Discovery(self.encoding, self.learner, quota)

    def at_rate(self, alpha: float) -> Learner:
        return self.learner._replace(alpha=alpha * (not self._frozen))


class QLearning:
    wanders = False

    def __init__(
        self, tasks: list[Task], settings: Td, start: Policy | None, resumed: Policy | None,
        models: list[Problem], imagined: list[Task],
    ) -> None:  # fmt: skip
        """`models` are for MBFS and `imagined` for Dyna, one for each task."""
        self._tasks, self._settings = tasks, settings
        self._has_head_start = bool(start or settings.dyna)
        _check(tasks)
        check_start(start, settings)
        # The thesis may do nothing only where new goals can turn up, and so no state is terminal.
        ends = tasks[0].vocabulary.knowledge.terminal != "false"
        self._manner = Manner(takes_sets=False, idles=not ends)
        self._members, self._curious = _members(tasks, settings, start, resumed, models)
        self.players, self._dreamers = [*map(self._player, tasks)], [*map(self._player, imagined)]
        self._motivations = [self._new_motivation(each) for each in tasks if settings.intrinsic]
        self._has_imagined = np.zeros(len(tasks), np.bool_)
        arrays: list[np.ndarray] = [self._has_imagined]
        arrays += [e for each in self._members + self._curious for e in each.learner.candidates[:2]]
        arrays += [each for one in self.players if one.lookahead for each in one.lookahead.model]
        arrays += [each.lookahead.durations for each in self.players if each.lookahead]
        for history in (each.history for each in self._motivations):
            arrays += [*history.steps, history.effects, history.routes, history.route_lengths]
        self.memory = {str(number): each for number, each in enumerate(arrays)}

    def _player(self, task: Task) -> Player:
        estimators, mqte = (e.encoding.estimator(task) for e in self._members), self._settings.mqte
        lookahead = new_lookahead(task.world, mqte) if mqte else None
        return Player(task, tuple(estimators), self._manner, lookahead)

    def _new_motivation(self, task: Task) -> Motivation:
        assert self._settings.intrinsic
        estimator, learner = self._curious[0].encoding.estimator(task), self._curious[0].learner
        longest = min(task.world.engine.horizon, LONGEST_EPISODE)
        return new_motivation(task.world, estimator, learner, self._settings.intrinsic, longest)

    def policy(self) -> Policy:
        members = tuple(each.encoding.snapshot() for each in self._members)
        policy = Policy(self._tasks[0].vocabulary, members, self._manner, self._settings.mqte)
        curious = (each.encoding.snapshot() for each in self._curious)
        return replace(policy, intrinsic=next(curious, None))

    def stage(self, rounds: Sequence[Round], random: np.random.Generator) -> Iterator[Outcomes]:
        """α falls linearly and ε exponentially (Table 3.1)."""
        settings = self._settings
        for now in rounds:
            if settings.switch_after is not None:  # Eq. 3.9
                is_late = now.first >= settings.switch_after
                for member, share in zip(self._members, (not is_late, is_late), strict=True):
                    member.encoding.share[0] = share
            alpha, parts = float(np.interp(now.done, (0, 1), settings.alpha)), []
            learners = tuple(each.at_rate(alpha) for each in self._members)
            for task, share in enumerate(now.shares.tolist()):
                if settings.dyna and share and not self._has_imagined[task]:
                    self._imagine(self._dreamers[task], settings.dyna, random)
                    self._has_imagined[task] = True
                outcomes = self.players[task].play(
                    share, random, self._habit(now.done), horizon=LONGEST_EPISODE,
                    learners=learners, motivation=self._motivation(task, alpha),
                    discover=self._discover,
                )  # fmt: skip
                parts.append(outcomes)
            yield joined(parts)

    def _habit(self, done: float) -> Habit:
        settings, (first, last) = self._settings, self._settings.epsilon
        first = settings.epsilon_after_transfer if self._has_head_start else first
        policy = settings.intrinsic.policy if settings.intrinsic else "epsilon_greedy"
        exploring = falling((first, last), done)
        return Habit(
            temperature=exploring * (policy == "softmax"),
            epsilon=exploring * policy.endswith("epsilon_greedy"),
            gamma=settings.gamma,
        )

    def _motivation(self, task: int, alpha: float) -> Motivation | None:
        if not self._motivations:
            return None
        own = self._motivations[task]
        return own._replace(learners=(self._curious[0].at_rate(alpha * bool(own.mix.any())),))

    def _imagine(self, dreamer: Player, dyna: Dyna, random: np.random.Generator) -> None:
        """Algorithm 16: a whole run in the model, before the first real episode."""
        settings = self._settings
        for number in range(_IMAGINED_ROUNDS):
            done = number / (_IMAGINED_ROUNDS - 1)
            alpha = float(np.interp(done, (0, 1), settings.alpha))
            dreamer.play(
                (dyna.rollouts + number) // _IMAGINED_ROUNDS, random,
                Habit(epsilon=falling(settings.epsilon, done), gamma=settings.gamma),
                horizon=dyna.horizon, discover=self._discover,
                learners=tuple(each.at_rate(alpha) for each in self._members),
            )  # fmt: skip

    def _discover(self) -> None:
        for member in self._members + self._curious:
            member.discovery.admit()

    def finish(self, best: Policy, validation: Validation, random: np.random.Generator) -> Policy:
        return best


def _check(tasks: list[Task]) -> None:
    for task in tasks:
        if not task.simulator.terminal and not len(task.simulator.legal_actions(visible=True)):
            cause = "the first step needs several actions at once, and `td` takes only one"
            raise InputError(cause, task.problem.instance.at)


def _members(
    tasks: list[Task], settings: Td, start: Policy | None, resumed: Policy | None,
    models: list[Problem],
) -> tuple[list[Member], list[Member]]:  # fmt: skip
    """The extrinsic ones, and the intrinsic one if there is any. That is like the first."""
    selection = Selection(tasks, models, settings.mbfs.nu) if settings.mbfs else None
    # τ counts the features that there would be without MBFS (§4.5.2).
    pairs = [*zip(blanks(tasks, settings, selection), blanks(tasks, settings, None), strict=True)]
    plans = [(*pair, start.approximations[0] if start else None, settings) for pair in pairs]
    if settings.intrinsic:
        thawed = settings.model_copy(update={"freeze_transferred": False})
        plans.append((*pairs[0], start.intrinsic if start else None, thawed))
    members = []
    for number, (blank, whole, source, own) in enumerate(plans):
        first, whole = (augmented(each, source, start, tasks[0]) for each in (blank, whole))
        base = max(sum(len(each) == 1 for each in block) for block in whole.features)
        now = resumed.members[number] if resumed else first
        members.append(Member(first, now, tasks[0], own, base))
    return members[: len(pairs)], members[len(pairs) :]
