"""What has been observed, as text: each action's RLGG, and its simplification rules."""

from collections.abc import Iterable, Iterator

from rrl_ros.cerrla.conditions import Condition, cost_of
from rrl_ros.cerrla.observations import Observations
from rrl_ros.cerrla.observer import Observer
from rrl_ros.learning.rule_lists.rules import goal_name
from rrl_ros.learning.rule_lists.writing import argument_names, condition_text
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.literals import Term, in_order

_HEADING = "# What held in the states that were looked at in training. Nothing reads this file."


def observations_text(observer: Observer) -> str:
    lines = [_HEADING]
    for name, (low, high) in observer.ranges.items():
        lines.append(f"{name} ran from {low:g} to {high:g}")
    for known in observer.actions.values():
        lines += ["", *_section(known, observer.arena.vocabulary)]
    return "\n".join([*lines, ""])


def _section(known: Observations, vocabulary: Vocabulary) -> Iterator[str]:
    names = argument_names(known.action, vocabulary)

    def name_of(term: Term) -> str:
        return names[term] if isinstance(term, int) else term

    def said(conditions: Iterable[Condition]) -> str:
        literals = (e for each in sorted(conditions, key=cost_of) for e in in_order(each))
        kept = (each for each in literals if not (goal_name(each.predicate) and each.variables))
        return ", ".join(condition_text(each, name_of) for each in kept) or "always"

    yield f"{known.action}({', '.join(names)})"
    yield f"  RLGG: {said(known.rlgg)}"
    yield f"  simplified: {said(known.precondition.conditions)}"
    yield f"  conditions to specialise by: {len(known.conditions)}"
    for premise, conclusion, is_mutual in known.simplification_rules():
        yield f"  {said([premise])} {'<=>' if is_mutual else '=>'} {said([conclusion])}"
