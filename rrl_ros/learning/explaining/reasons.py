"""Why this action, and why not that one (Ng §6.2): the rules that make up the difference."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.learning.approximation import Encoding
from rrl_ros.learning.choice import TIE
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.features import lookup_of
from rrl_ros.learning.q_function import Estimator, is_active, row_of
from rrl_ros.logic.concepts import Concept, Op
from rrl_ros.logic.literals import Conjunction, Literal, in_order
from rrl_ros.logic.wording import conjunction_text
from rrl_ros.rddl.engine import NOOP

_NOT_ON_OFFER = "is illegal here, would change nothing, or risks a dead end"
ActionName = str | Mapping[str, object]
_RULES_IN_BRIEF = 2


class Contribution(NamedTuple):
    action: str
    weight: float
    """What the rule adds to that action's value."""
    rule: str


@dataclass(frozen=True)
class Comparison:
    action: str
    rival: str
    lead: float
    """The weights of `own`, less those of `rivals`."""
    own: list[Contribution]
    rivals: list[Contribution]

    def __str__(self) -> str:
        if self.lead < -2 * TIE:
            return f"{self.action} trails {self.rival} by {-self.lead:.3g} by its rules"
        if self.lead <= TIE:
            return f"{self.action} is no better than {self.rival} by its rules, and chance chose"
        favour = [(each.weight, each) for each in self.own]
        favour += [(-each.weight, each) for each in self.rivals]
        strongest = [each for gain, each in sorted(favour, reverse=True) if gain > 0]
        rules = "; ".join(
            f"{each.action} {each.weight:+.3g}: {each.rule}" for each in strongest[:_RULES_IN_BRIEF]
        )
        return f"{self.action} leads {self.rival} by {self.lead:.3g} ({rules})"


@dataclass(frozen=True)
class Explanation:
    """As text, it is the reason in one line."""

    chosen: list[str]
    values: dict[str, float]
    """Of every action on offer, best first."""
    comparisons: list[Comparison]
    notes: list[str]
    searched: bool = False
    """Whether a search overrode the rules. If so, the first note says why."""

    def __str__(self) -> str:
        if self.searched:
            return self.notes[0]
        return "; ".join(map(str, self.comparisons or self.notes))


class Appraisal:
    """Reads what a player found for its first `count` options, of which it has `chosen` some.

    `overruling` is the reason of a search that chose otherwise than the rules.
    """

    def __init__(
        self,
        player: Player,
        encodings: Sequence[Encoding],
        count: int,
        chosen: list[int],
        overruling: str = "",
    ) -> None:
        self._overruling = [overruling] if overruling else []
        self._task, self._options, self._chosen = player.task, player.options, chosen
        self._members = [*zip(player.estimators, encodings, strict=not player.rule_list)]
        self._actions = player.options.actions[:count].tolist()
        self._values = player.options.values[:count]
        self._names, self._rule_list = player.task.simulator.names, player.rule_list

    def explain(self, why_not: ActionName | None = None) -> Explanation:
        ranked = [
            each
            for each in np.argsort(-self._values, kind="stable").tolist()
            if self._values[each] > -np.inf
        ]
        chosen = self._chosen or [each for each in ranked if self._actions[each] == NOOP]
        rivals, notes = [each for each in ranked if each not in chosen], []
        if why_not is not None:
            action = self._named(why_not)
            rivals = [each for each in rivals if self._actions[each] == action]
            if not rivals:
                is_taken = action in (self._actions[each] for each in chosen)
                verdict = "is what it chose" if is_taken else _NOT_ON_OFFER
                notes.append(f"{self._names.label(action)} {verdict}")
        settings = [self._names.actions[self._actions[each]] for each in (*chosen, *rivals[:1])]
        # Another value of a fluent competes with its chosen value, not with the rest of the set.
        compared = [
            each for each, its in zip(chosen, settings, strict=False) if its == settings[-1]
        ]
        if self._task.resting:
            rivals, notes = [], [f"this is {self._task.resting}, so it does nothing"]
        elif not rivals and not notes:
            notes.append("nothing else can be done here")
        return Explanation(
            chosen=[*map(self._label, chosen)],
            values={self._label(each): float(self._values[each]) for each in ranked},
            comparisons=[self._compare(each, rivals[0]) for each in compared or chosen if rivals],
            notes=[*self._overruling, *notes, *self._plateau(ranked), *self._dissent()],
            searched=bool(self._overruling),
        )

    def _label(self, option: int) -> str:
        return self._names.label(self._actions[option])

    def _named(self, wanted: ActionName) -> int:
        """Written as in RDDL, or as pyRDDLGym's key or dictionary."""

        def words(label: object) -> list[str]:
            return [e for e in re.findall(r"[\w-]+", re.sub("__+", " ", str(label))) if e != "True"]

        text = str(dict(wanted) or "noop") if isinstance(wanted, Mapping) else str(wanted)
        labels = [*map(self._names.label, range(len(self._names.settings)))]
        for action, label in enumerate(labels):
            if words(label) == words(text):
                return action
        raise InputError(f"'{text}' is not one action of this instance{did_you_mean(text, labels)}")

    def _plateau(self, ranked: list[int]) -> Iterator[str]:
        level = [each for each in ranked if self._values[each] >= self._values[ranked[0]] - TIE]
        if len(level) > max(1, len(self._chosen)) and not self._task.resting:
            yield f"a plateau: no rule tells apart {', '.join(map(self._label, level))}"

    def _dissent(self) -> Iterator[str]:
        for estimator, encoding in self._members if len(self._members) > 1 else ():
            favourite = int(np.argmax(estimator.values[: len(self._actions)]))
            yield f"the {encoding.source.kind} approximation prefers {self._label(favourite)}"

    def _compare(self, option: int, rival: int) -> Comparison:
        own, rivals = self._rules(option), self._rules(rival)
        common = {
            key for key in own.keys() & rivals.keys() if own[key].weight == rivals[key].weight
        }

        def rest(rules: dict[tuple[int, int, int], Contribution]) -> list[Contribution]:
            kept = (each for key, each in rules.items() if key not in common)
            return sorted(kept, key=lambda each: -abs(each.weight))

        lead = float(self._values[option] - self._values[rival])
        return Comparison(self._label(option), self._label(rival), lead, rest(own), rest(rivals))

    def _rules(self, option: int) -> dict[tuple[int, int, int], Contribution]:
        """Those that count for an option, by member, block and feature."""
        action, found = self._actions[option], {}
        block = int(self._task.world.sight.blocks[action])
        for member, (estimator, encoding) in enumerate(self._members):
            weights = (
                estimator.share[0]
                * estimator.weights[row_of(estimator, self._task.world.sight, action)]
            )
            for place, feature in enumerate(encoding.features.blocks[block]):
                if weights[place] and is_active(estimator, self._options, option, place):
                    text = self._ground_text(feature, action, estimator, encoding)
                    found[member, block, place] = Contribution(
                        self._label(option), float(weights[place]), text
                    )
        return found

    def _ground_text(
        self, feature: Conjunction, action: int, estimator: Estimator, encoding: Encoding
    ) -> str:
        fluent, value = self._names.settings[action]
        objects = (*fluent.objects, str(value))
        text = conjunction_text(feature, lambda t: objects[t] if isinstance(t, int) else f"*{t}")
        witnesses = [
            name
            for each in in_order(feature)
            for name in self._witness(each, action, estimator, encoding)
        ]
        return f"{text}, with x = {', '.join(witnesses)}" if witnesses else text

    def _witness(
        self, literal: Literal, action: int, estimator: Estimator, encoding: Encoding
    ) -> Iterator[str]:
        """The thing that makes `some x` true."""
        concept, program, table = literal.predicate, encoding.features.program, estimator.concepts
        if isinstance(concept, Concept) and concept.op == Op.SOME and not literal.negated:
            for operand in concept.operands:
                edges = self._task.edges(concept.link)
                subject = self._task.world.sight.things[action, lookup_of(literal, program)[1]]
                there = self._task.world.engine.circuit.values[edges.inputs] != 0
                fits = table.values[table.starts[program.places[operand]] + edges.targets] != 0
                thing = edges.targets[(edges.sources == subject) & there & fits][0]
                problem = self._task.problem
                places = np.unravel_index(thing, problem.shape(operand.sort))
                yield " ".join(
                    problem.objects[t][p] for t, p in zip(operand.sort, places, strict=True)
                )
