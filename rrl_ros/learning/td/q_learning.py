"""LQ-RRL as the thesis has it (Ng Algorithm 1): one approximation, or an ensemble."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.learning.approximation import Approximation, Encoding, owners_of
from rrl_ros.learning.base_features import first_order_atoms, ground_atoms, lone_types, signed
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.episodes import Outcomes, Player, joined
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.schedule import Round, falling
from rrl_ros.learning.settings import Td
from rrl_ros.learning.td.candidates import new_candidates
from rrl_ros.learning.td.double_q import new_learner
from rrl_ros.learning.td.ifdd import Discovery
from rrl_ros.learning.td.mqte import new_lookahead
from rrl_ros.learning.validation import LONGEST_EPISODE, Validation
from rrl_ros.learning.vocabulary import SHARED


class Member:
    """One approximation of an ensemble, with all that learns it."""

    def __init__(self, first: Approximation, now: Approximation, task: Task, settings: Td) -> None:
        """`first` is how it began, and `now` how far it has come."""
        frozen = settings.freeze_transferred and not first.owners
        discovers = settings.discovery != "none" and settings.most_discovered and not frozen
        width = max(map(len, first.features)) + (settings.most_discovered if discovers else 0)
        self.encoding = Encoding(now, task.vocabulary, width - max(map(len, now.features)))
        table, self.frozen = self.encoding.features.table, frozen
        candidates = new_candidates(table, settings.threshold if discovers else np.inf)
        self.learner = new_learner(self.encoding.weights, candidates)
        base = max(sum(len(each) == 1 for each in block) for block in first.features)
        quota = max(1, settings.tau / 100 * base) if settings.discovery == "tau_ifdd" else np.inf
        self.discovery = Discovery(self.encoding, self.learner, quota)


class QLearning:
    wanders = False

    def __init__(
        self, tasks: list[Task], settings: Td, start: Policy | None, resumed: Policy | None
    ) -> None:
        self._tasks, self._settings, self._is_transferred = tasks, settings, start is not None
        _check(tasks, settings, start)
        # The thesis may do nothing only where new goals can turn up, and so no state is terminal.
        ends = tasks[0].vocabulary.knowledge.terminal != "false"
        self._manner = Manner(takes_sets=False, idles=not ends)
        firsts = [_augmented(each, start, tasks[0]) for each in _blank(tasks, settings)]
        latest = resumed.approximations if resumed else firsts
        self._members = [
            Member(*pair, tasks[0], settings) for pair in zip(firsts, latest, strict=True)
        ]
        self.players = [
            Player(
                task,
                tuple(each.encoding.estimator(task) for each in self._members),
                self._manner,
                lookahead=new_lookahead(task.world, settings.mqte) if settings.mqte else None,
            )
            for task in tasks
        ]
        arrays: list[np.ndarray] = [
            each for member in self._members for each in member.learner.candidates[:2]
        ]
        arrays += [each for one in self.players if one.lookahead for each in one.lookahead.model]
        self.memory = {str(number): each for number, each in enumerate(arrays)}

    def policy(self) -> Policy:
        members = tuple(each.encoding.snapshot() for each in self._members)
        return Policy(self._tasks[0].vocabulary, members, self._manner, self._settings.mqte)

    def stage(self, rounds: Sequence[Round], random: np.random.Generator) -> Iterator[Outcomes]:
        """α falls linearly and ε exponentially (Table 3.1)."""
        settings = self._settings
        first, last = settings.epsilon
        epsilon = (settings.epsilon_after_transfer if self._is_transferred else first, last)
        for now in rounds:
            if settings.switch_after is not None:  # Eq. 3.9
                is_late = now.first >= settings.switch_after
                for member, share in zip(self._members, (not is_late, is_late), strict=True):
                    member.encoding.share[0] = share
            alpha = float(np.interp(now.done, (0, 1), settings.alpha))
            learners = tuple(
                each.learner._replace(
                    alpha=alpha * (not each.frozen), trace_decay=settings.trace_decay
                )
                for each in self._members
            )
            habit = Habit(epsilon=falling(epsilon, now.done), gamma=settings.gamma)
            yield joined(
                player.play(
                    share, random, habit, horizon=LONGEST_EPISODE, learners=learners,
                    discover=self._discover,
                )
                for player, share in zip(self.players, now.shares.tolist(), strict=True)
            )  # fmt: skip

    def _discover(self) -> None:
        for member in self._members:
            member.discovery.admit()

    def finish(self, best: Policy, validation: Validation, random: np.random.Generator) -> Policy:
        return best


def _check(tasks: list[Task], settings: Td, start: Policy | None) -> None:
    for task in tasks:
        if not task.simulator.terminal and not len(task.simulator.legal_actions(visible=True)):
            cause = "the first step needs several actions at once, and `td` takes only one"
            raise InputError(cause, task.problem.instance.at)
    if not start:
        if settings.freeze_transferred:
            raise InputError("`freeze_transferred` needs a policy to start from: give --init")
        return
    if settings.approximation == "ground" or settings.decoupled:
        raise InputError("weights for ground actions cannot be taken over from --init")
    source = start.approximations[0]
    if not source.parents or source.owners or source.contexts != settings.contexts:
        raise InputError(
            "`td` goes on only from a first-order approximation of its own, with shared weights "
            "and the same contexts"
        )


def _blank(tasks: list[Task], settings: Td) -> Iterator[Approximation]:
    """The first-order approximation, the ground one, or both in that order (Eq. 3.8)."""
    vocabulary = tasks[0].vocabulary
    lone = lone_types(vocabulary, [task.problem for task in tasks])
    signatures = [*vocabulary.blocks.values()][1:]
    share = 0.5 if settings.approximation == "ensemble" else 1.0

    def blank(atoms: list[list], *, decoupled: bool) -> Approximation:
        features = [[], *map(signed, atoms)]
        rows = [SHARED, *tasks[0].world.sight.blocks] if decoupled else range(len(features))
        return Approximation(
            features,
            weights=[[0.0] * len(features[block]) for block in rows],
            owners=owners_of(tasks[0]) if decoupled else (),
            parents=[[(0, 0)] * len(block) for block in features],
            share=share,
        )

    if settings.approximation != "ground":
        atoms = [first_order_atoms(vocabulary, each, lone) for each in signatures]
        atoms = [[e for e in own if settings.free_variables or not e.variables] for own in atoms]
        yield replace(blank(atoms, decoupled=settings.decoupled), contexts=settings.contexts)
    if settings.approximation != "first_order":
        yield blank([ground_atoms(vocabulary)] * len(signatures), decoupled=True)


def _augmented(blank: Approximation, start: Policy | None, task: Task) -> Approximation:
    """Eq. 3.5: what was learned, and at weight 0 the base features that it lacks."""
    if not start or blank.owners:
        return blank
    source = start.approximations[0].carried(start.vocabulary, task.vocabulary)
    missing = [
        [e for e in own if e not in known]
        for own, known in zip(blank.features, source.rules, strict=True)
    ]

    def extended(rows: list[list], filler: object) -> list[list]:
        return [[*row, *[filler] * len(new)] for row, new in zip(rows, missing, strict=True)]

    return replace(
        blank,
        features=[[*own, *new] for own, new in zip(source.features, missing, strict=True)],
        weights=extended(source.weights, 0.0),
        parents=extended(source.parents, (0, 0)),
    )
