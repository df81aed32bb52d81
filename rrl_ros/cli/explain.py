from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rrl_ros.cli.common import AsJson, PolicyFolder, Seed, knowledge_text, report
from rrl_ros.errors import InputError

if TYPE_CHECKING:
    from rrl_ros.learning.agent import Agent
    from rrl_ros.learning.explaining.reasons import Explanation

_RIVALS_SHOWN = 8
_HOW_TO_READ = """
An action is worth the sum of its rules that hold, or 0 if it has none. The policy takes the best
legal one; where it may take several at once, the set that leads doing nothing (noop) by most."""


def explain(
    policy: PolicyFolder,
    domain: Annotated[
        Path | None, typer.Argument(help="With an instance: explain a decision.")
    ] = None,
    instance: Annotated[Path | None, typer.Argument(show_default=False)] = None,
    step: Annotated[int, typer.Option(min=0, help="Play this many steps first.")] = 0,
    why_not: Annotated[
        str | None, typer.Option(help="An action to compare with, such as 'move(r1, wp2)'.")
    ] = None,
    rules: Annotated[int, typer.Option(min=1, help="The most rules to print for an action.")] = 12,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Print a policy as rules; with a problem, say why it acts as it does."""
    from rrl_ros.learning import storage
    from rrl_ros.learning.explaining.rules import rules_of

    loaded = storage.load(policy)
    if domain and instance:
        agent = loaded.agent(domain, instance, seed=seed)
        played = _play(agent, step, seed)
        agent.choose()
        explanation = agent.explain(why_not)
        if as_json:
            report(
                {"played": played, "reason": str(explanation), **_plain(explanation)}, as_json=True
            )
        else:
            _print_decision(played, explanation, rules)
    elif domain or step or why_not:
        raise InputError("to explain a decision, give both a domain and an instance")
    elif as_json:
        sections = {
            name: [each._asdict() for each in own] for name, own in rules_of(loaded).items()
        }
        known = loaded.vocabulary.knowledge.model_dump()
        report(
            {"knowledge": known, "hidden": loaded.vocabulary.hidden, "rules": sections},
            as_json=True,
        )
    else:
        print(knowledge_text(loaded.vocabulary))
        print(_HOW_TO_READ)
        for heading, own in rules_of(loaded).items():
            _print_rules(heading, [*own], rules)


def _play(agent: "Agent", steps: int, seed: int) -> list[str]:
    world, played = agent.simulator, list[str]()
    if steps >= world.engine.horizon:
        raise InputError(f"--step must be below the instance's horizon, {world.engine.horizon}")
    world.seed(seed)
    while len(played) < steps and not world.terminal:
        actions, _ = agent.choose()
        played.append(", ".join(map(world.names.label, actions or [0])))
        world.step(actions)
    if world.terminal:
        raise InputError(f"the episode is over after {len(played)} steps")
    return played


def _plain(explanation: "Explanation") -> dict[str, object]:
    plain = asdict(explanation)
    for each in plain["comparisons"]:
        each |= {side: [rule._asdict() for rule in each[side]] for side in ("own", "rivals")}
    return plain


def _print_rules(heading: str, rules: list[tuple[float, str]], most: int) -> None:
    print(f"\n{heading}")
    for weight, condition in rules[:most]:
        print(f"  {weight:+9.3g}  {condition}")
    if len(rules) > most:
        print(f"  {'':9}  and {len(rules) - most} lighter")


def _print_decision(played: list[str], explanation: "Explanation", most: int) -> None:
    if played:
        print(f"After: {'; '.join(played)}")
    print(f"It chooses: {', '.join(explanation.chosen)}")
    for line in (*explanation.comparisons, *explanation.notes):
        print(f"  {line}")
    for each in explanation.comparisons:
        for action, other, rules in (
            (each.action, each.rival, each.own),
            (each.rival, each.action, each.rivals),
        ):
            if rules:
                _print_rules(f"True of {action}, and not of {other}:", [e[1:] for e in rules], most)
    rivals = {each.rival for each in explanation.comparisons}
    print("\nQ-values:")
    for rank, (action, value) in enumerate(explanation.values.items()):
        if rank < _RIVALS_SHOWN or action in rivals:
            print(f"  {value:9.4g}  {action}")
