"""A policy as weighted rules for each action."""

from collections.abc import Iterator
from typing import NamedTuple

from rrl_ros.learning.policy import Policy
from rrl_ros.learning.vocabulary import SHARED, Signature
from rrl_ros.logic.literals import Term
from rrl_ros.logic.wording import conjunction_text


class Rule(NamedTuple):
    weight: float
    condition: str


def rules_of(policy: Policy) -> dict[str, list[Rule]]:
    """By action, the weightiest first. An action's value is the sum of the rules that hold.

    The shared block is left out: it adds the same to every action.
    """
    return {heading: rules for heading, rules in _sections(policy) if rules}


def _sections(policy: Policy) -> Iterator[tuple[str, list[Rule]]]:
    blocks = [*policy.vocabulary.blocks.items()]
    for member in policy.approximations:
        for row, block in enumerate(member.blocks_of_rows):
            if block == SHARED or not member.share:
                continue
            name, signature = blocks[block]
            names = _argument_names(signature)
            action, equals, amount = name.partition("=")
            heading = f"{action}({', '.join(names)})" if names else action
            heading = member.owners[row - 1][1] if member.owners else heading + equals + amount

            def name_of(term: Term, names: list[str] = names) -> str:
                return names[term] if isinstance(term, int) else f"*{term}"

            pairs = zip(member.weights[row], member.features[block], strict=True)
            rules = [
                Rule(member.share * w, conjunction_text(each, name_of)) for w, each in pairs if w
            ]
            suffix = f", {member.kind}" if len(policy.approximations) > 1 else ""
            yield heading + suffix, sorted(rules, key=lambda each: -abs(each.weight))


def _argument_names(signature: Signature) -> list[str]:
    return [
        f"?{type_}{signature[: place + 1].count(type_) if signature.count(type_) > 1 else ''}"
        for place, type_ in enumerate(signature)
    ]
