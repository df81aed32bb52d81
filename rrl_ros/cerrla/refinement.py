"""Improves one rule list, by hindsight and by small edits, and then makes it as short as it can."""

from collections.abc import Callable
from itertools import cycle, islice

import numpy as np

from rrl_ros.cerrla.budget import Budget
from rrl_ros.cerrla.conditions import Draft
from rrl_ros.cerrla.edits import Editor, simpler
from rrl_ros.cerrla.hindsight import Record
from rrl_ros.cerrla.hints import Hint
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.races import NEGLIGIBLE, Champion, Drafts
from rrl_ros.learning.episodes import draw_seeds
from rrl_ros.learning.rule_lists.rules import ANY_ACTION

OTHERWISE = Draft(ANY_ACTION)
"""It ends a list until the last pruning, so that each good rule shows its worth alone."""
_BOLD, _CALM = 0.15, 1e-6
"""ε, by turns: to find better actions, and to see undisturbed how ties are best broken."""
_PATIENCE = 6
"""Rounds in a row without a gain."""
_HINTS_IN_A_ROUND = 4
_RACES, _RECORDS = (32, 400), (800, 8000)
"""The fewest and the most episodes in a race, and decisions in a record."""
_PACE = 16
"""Between those, each is this many times less than the run so far: later gains are smaller."""
_PRICE_OF_ORDER = 0.02
"""The share of its score that a list may lose so as never to act at random."""
_PERFECT_EPISODES = 150
_BEFORE_PRUNING = 0.88
"""Of the budget."""


class Refinement:
    def __init__(
        self, observer: Observer, drafts: Drafts, budget: Budget, most_rules: int,
        random: np.random.Generator,
    ) -> None:  # fmt: skip
        self._observer, self._arena, self._budget = observer, observer.arena, budget
        self._random, self._most_rules = random, max(most_rules, len(drafts))
        self._champion, self._editor = (
            Champion(self._arena, drafts, random),
            Editor(observer, random),
        )

    def run(self) -> Drafts:
        champion, arena, failures = self._champion, self._arena, 0
        for epsilon in cycle((_BOLD, _CALM)):
            if failures == _PATIENCE or not self._can_go_on():
                break
            champion.renew(self._race_length)
            before, began = champion.drafts, arena.episodes
            if not arena.combines:
                self._follow_hints(epsilon, 2 ** (failures // 2))
            if self._is_perfect():
                break
            if arena.combines or failures > 1:
                self._try_edits(arena.episodes - began + self._race_length * (4 + 2 * failures))
            failures = failures + 1 if champion.drafts == before else 0
            if (epsilon == _CALM and failures < 2) or len(champion.drafts) == self._most_rules:
                self._prune(self._can_go_on, kept=OTHERWISE)
            self._budget.note(champion.mean_return)
        champion.renew(length := min(2 * self._race_length, max(1, self._budget.left // 5)))
        self._prune(lambda: self._budget.left >= 2 * length)
        self._budget.note(champion.mean_return)
        return champion.drafts

    @property
    def _race_length(self) -> int:
        length = int(np.clip(self._arena.episodes // _PACE, *_RACES))
        return max(1, min(length, self._budget.total // 25))

    def _can_go_on(self) -> bool:
        return self._budget.spent < _BEFORE_PRUNING and self._budget.left > 2 * self._race_length

    def _is_perfect(self) -> bool:
        """Each of many episodes gets the most that any ever has, and some have got less."""
        arena = self._arena
        can_tell = arena.best > arena.worst and self._budget.left > 2 * _PERFECT_EPISODES
        return can_tell and self._champion.always_gets(arena.best, _PERFECT_EPISODES)

    def _is_new(self, rival: Drafts) -> bool:
        fits = 0 < len(rival) <= self._most_rules
        return fits and rival != self._champion.drafts and self._can_go_on()

    def _follow_hints(self, epsilon: float, effort: int) -> None:
        champion, arena = self._champion, self._arena
        before, stop = champion.drafts, arena.episodes + self._budget.total // 15
        wanted = min(effort * max(arena.steps // _PACE, _RECORDS[0]), _RECORDS[1])
        record = Record(self._observer, before, epsilon, self._random)
        while len(record.moments) < wanted and arena.episodes < stop and self._can_go_on():
            record.play()
            if record.is_full:
                break
        if record.moments and self._observer.is_due:
            self._observer.scan(record.moments)
        for alternatives in islice(record.hints(), _HINTS_IN_A_ROUND if record.moments else 0):
            for hint in alternatives:
                rival = _with(hint, champion.drafts, before)
                if self._is_new(rival) and champion.confirm(rival):
                    break

    def _try_edits(self, episodes: int) -> None:
        champion, stop, tried = self._champion, self._arena.episodes + episodes, set()
        if self._observer.is_due and self._can_go_on():
            self._observer.play(champion.drafts, draw_seeds(self._random, 2))
        for _ in range(4 * episodes):  # a small language may have no new edit left
            rival = self._editor.edited(champion.drafts)
            if rival and rival not in tried and self._is_new(rival):
                tried.add(rival)
                champion.challenge(rival)
            if self._arena.episodes >= stop:
                break

    def _prune(self, can_go_on: Callable[[], bool], kept: Draft | None = None) -> None:
        champion, tried = self._champion, set[frozenset[Draft]]()

        def is_adopted(rival: Drafts) -> bool:
            change = frozenset({*rival} ^ {*champion.drafts})
            if change in tried or kept in change or not rival or not can_go_on():
                return False
            tried.add(change)
            return champion.match(rival, _PRICE_OF_ORDER if OTHERWISE in change else NEGLIGIBLE)

        while any(map(is_adopted, simpler(champion.drafts, self._observer.actions))):
            pass


def _with(hint: Hint, drafts: Drafts, recorded: Drafts) -> Drafts:
    """The hint's place is one in the `recorded` list, which may have changed since."""
    rest = [each for each in drafts if each != hint.draft]
    later = (rest.index(each) for each in recorded[hint.place :] if each in rest)
    place = next(later, len(rest))
    return (*rest[:place], hint.draft, *rest[place:])
