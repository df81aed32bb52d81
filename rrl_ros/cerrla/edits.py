"""Small changes to a rule list, made by the same specialisations as the distributions' rules."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from rrl_ros.cerrla.conditions import Draft, cost_of, narrower
from rrl_ros.cerrla.observations import Observations
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.races import Drafts

_Item = TypeVar("_Item")
_CONDITIONS_IN_A_NEW_RULE = (0, 1, 1, 1, 2, 2)
_SPLITS_AGAIN = 0.7


def simpler(drafts: Drafts, actions: Mapping[str, Observations]) -> Iterator[Drafts]:
    """Without one rule; else without one condition, or with a plainer one in its place."""
    for place in reversed(range(len(drafts))):
        yield (*drafts[:place], *drafts[place + 1 :])
    for place, (action, own) in enumerate(drafts):
        for condition in sorted(own, key=cost_of, reverse=True):
            plainer = actions[action].plainer(condition) if action in actions else []
            for instead in ((), *zip(plainer)):
                general = Draft(action, own - {condition} | {*instead})
                yield (*drafts[:place], general, *drafts[place + 1 :])


class Editor:
    def __init__(self, observer: Observer, random: np.random.Generator) -> None:
        self._observer, self._random = observer, random

    def _pick(self, items: Sequence[_Item]) -> _Item:
        return items[int(self._random.random() * len(items))]

    def edited(self, drafts: Drafts) -> Drafts | None:
        """None if the change that was drawn cannot make a difference."""
        kind = self._pick(("add", "add", "move", "simplify", "narrow", "vary")) if drafts else "add"
        if kind == "simplify":
            return self._pick([*simpler(drafts, self._observer.actions)])
        rules, place = [*drafts], self._pick(range(max(1, len(drafts))))
        if kind in ("add", "move"):
            new = self._new_rule() if kind == "add" else rules.pop(place)
            place = self._pick(range(len(rules) + 1))
        else:
            new = self._specialised(
                self._generalised(rules[place]) if kind == "vary" else rules[place]
            )
            if self._pick(("replace", "precede")) == "replace":
                del rules[place]
            else:
                place = self._pick(range(place + 1))
        if not new:
            return None
        rules.insert(place, new)
        return tuple(rules) if self._has_a_say(new, rules[:place]) else None

    def _has_a_say(self, draft: Draft, before: list[Draft]) -> bool:
        if self._observer.arena.combines or draft.action not in self._observer.actions:
            return draft not in before
        known = self._observer.actions[draft.action]
        left = known.extension(draft.conditions)
        for action, conditions in before:
            left &= ~known.extension(conditions) if action == draft.action else left
        return bool(left)

    def _new_rule(self) -> Draft | None:
        actions = self._observer.actions
        weights = np.sqrt([len(each.conditions) + 1 for each in actions.values()])
        place = self._random.choice(len(actions), p=weights / weights.sum())
        draft: Draft | None = Draft([*actions][place])
        for _ in range(self._pick(_CONDITIONS_IN_A_NEW_RULE)):
            draft = draft and self._specialised(draft)
        return draft

    def _generalised(self, draft: Draft) -> Draft:
        own = sorted(draft.conditions, key=cost_of)
        return draft._replace(conditions=draft.conditions - {self._pick(own)}) if own else draft

    def _specialised(self, draft: Draft) -> Draft | None:
        """Each size of condition is as likely, though there are far more long ones."""
        known = self._observer.actions.get(draft.action)
        if not known or not known.conditions:
            return None
        condition = self._pick(self._pick(known.by_size))
        while (
            parts := narrower(condition, known.ranges)
        ) and self._random.random() < _SPLITS_AGAIN:
            condition = self._pick(parts)
        return known.simplified(draft.conditions | {condition})
