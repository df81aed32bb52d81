"""A policy as weighted rules for each action."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rrl_ros.learning.dead_ends.library import Library
from rrl_ros.learning.dead_ends.situations import Situation
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.vocabulary import SHARED, Signature
from rrl_ros.logic.literals import Conjunction
from rrl_ros.logic.wording import conjunction_text
from rrl_ros.rddl.simulator import Simulator


class Rule(NamedTuple):
    weight: float
    condition: str


class DeadEnd(NamedTuple):
    action: str
    condition: str
    tried: int
    failed: int
    heeded: bool


def dead_ends_of(policy: Policy) -> list[DeadEnd]:
    """Those that have failed most come first."""

    def worded(each: Situation) -> DeadEnd:
        signature = policy.vocabulary.blocks[each.block]
        action = each.action or _heading(each.block, signature)
        return DeadEnd(action, _text(each.condition, signature), *each[2:4], each.heeded)

    return sorted(map(worded, policy.dead_ends), key=lambda each: -each.failed)


def risks_in(policy: Policy, world: Simulator) -> list[DeadEnd]:
    """For each action that a heeded situation covers in the present state, the first that does."""
    player = policy.player(world.problem)
    if not (caution := player.task.caution):
        return []
    player.task.simulator.state = world.state
    player.appraise()
    heeded = [each for each in policy.dead_ends if each.heeded]
    library, risks = Library(player.task, heeded), []
    for action in caution.dangers.nonzero()[0].tolist():
        situation = next(each for each in heeded if library.covers(each, caution.cases[action]))
        (worded,) = dead_ends_of(replace(policy, dead_ends=(situation,)))
        risks.append(worded._replace(action=world.names.label(action)))
    return risks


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
            heading = member.owners[row - 1][1] if member.owners else _heading(name, signature)
            pairs = zip(member.weights[row], member.features[block], strict=True)
            rules = [Rule(member.share * w, _text(each, signature)) for w, each in pairs if w]
            suffix = f", {member.kind}" if len(policy.approximations) > 1 else ""
            yield heading + suffix, sorted(rules, key=lambda each: -abs(each.weight))


def _heading(block: str, signature: Signature) -> str:
    action, equals, amount = block.partition("=")
    return action + f"({', '.join(_argument_names(signature))})" * bool(signature) + equals + amount


def _text(condition: Conjunction, signature: Signature) -> str:
    names = _argument_names(signature)
    return conjunction_text(condition, lambda t: names[t] if isinstance(t, int) else f"*{t}")


def _argument_names(signature: Signature) -> list[str]:
    return [
        f"?{type_}{signature[: place + 1].count(type_) if signature.count(type_) > 1 else ''}"
        for place, type_ in enumerate(signature)
    ]
