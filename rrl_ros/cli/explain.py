from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rrl_ros.cli.common import AsJson, PolicyFolder, Seed, knowledge_text, report
from rrl_ros.errors import InputError

if TYPE_CHECKING:
    from rrl_ros.learning.agent import Agent
    from rrl_ros.learning.explaining.reasons import Explanation
    from rrl_ros.learning.explaining.rules import DeadEnd
    from rrl_ros.learning.rule_lists.rules import RuleList
    from rrl_ros.learning.vocabulary import Vocabulary

_RIVALS_SHOWN = 8
_HOW_TO_READ = """
An action is worth the sum of its rules that hold, or 0 if it has none. The policy takes the best
legal one; where it may take several at once, the set that leads doing nothing (noop) by most."""
_DEAD_END_HEADINGS = {
    True: "Dead ends. It rules these out, unless all else is as bad:",
    False: "Dead ends that proved worth the risk, or that it cannot avoid:",
}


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
    from rrl_ros.learning.explaining.rules import dead_ends_of, risks_in, rules_of

    loaded = storage.load(policy)
    if domain and instance:
        agent = loaded.agent(domain, instance, seed=seed)
        played = _play(agent, step, seed)
        agent.choose()
        explanation = agent.explain(why_not)
        risks = risks_in(loaded, agent.simulator)
        if as_json:
            decision = {"played": played, "reason": str(explanation), **_plain(explanation)}
            report(decision | {"dead_ends": [each._asdict() for each in risks]}, as_json=True)
        else:
            _print_decision(played, explanation)
            if not loaded.rule_list:
                _print_values(explanation, rules)
            _print_dead_ends("Ruled out here, unless all else is as bad:", risks, len(risks))
    elif domain or step or why_not:
        raise InputError("to explain a decision, give both a domain and an instance")
    elif loaded.rule_list:
        _report_rule_list(loaded.vocabulary, loaded.rule_list, as_json=as_json)
    elif as_json:
        sections = {
            name: [each._asdict() for each in own] for name, own in rules_of(loaded).items()
        }
        known = loaded.vocabulary.knowledge.model_dump()
        whole = {"knowledge": known, "hidden": loaded.vocabulary.hidden, "rules": sections}
        report(whole | {"dead_ends": [e._asdict() for e in dead_ends_of(loaded)]}, as_json=True)
    else:
        print(knowledge_text(loaded.vocabulary))
        print(_HOW_TO_READ)
        for heading, own in rules_of(loaded).items():
            _print_rules(heading, [*own], rules)
        for heeded, heading in _DEAD_END_HEADINGS.items():
            dead_ends = [each for each in dead_ends_of(loaded) if each.heeded == heeded]
            _print_dead_ends(heading, dead_ends, rules)


def _report_rule_list(vocabulary: "Vocabulary", listed: "RuleList", *, as_json: bool) -> None:
    if as_json:
        rules = [{"line": each.line, "rule": each.text} for each in listed.sources]
        known = {"knowledge": vocabulary.knowledge.model_dump(), "hidden": vocabulary.hidden}
        report(known | {"rules": rules, "dead_ends": []}, as_json=True)
        return
    if vocabulary.knowledge.goals is not None:
        print(knowledge_text(vocabulary), end="\n\n")
    print("The first rule that holds for a legal action decides. If none does, it does nothing.")
    for number, each in enumerate(listed.sources, 1):
        print(f"{number:4}. {each.text}")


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


def _print_dead_ends(heading: str, dead_ends: list["DeadEnd"], most: int) -> None:
    if dead_ends:
        print(f"\n{heading}")
    for each in dead_ends[:most]:
        print(f"  {each.action}: {each.condition} (failed {each.failed} of {each.tried} times)")
    if len(dead_ends) > most:
        print(f"  and {len(dead_ends) - most} that failed less often")


def _print_decision(played: list[str], explanation: "Explanation") -> None:
    if played:
        print(f"After: {'; '.join(played)}")
    print(f"It chooses: {', '.join(explanation.chosen)}")
    for line in (*explanation.comparisons, *explanation.notes):
        print(f"  {line}")


def _print_values(explanation: "Explanation", most: int) -> None:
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
