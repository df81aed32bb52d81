"""What a learner knows of a domain beyond its fluents. All of it is inferred, unless given."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.documents import Keys, Strict
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Flags, Floats
from rrl_ros.learning.inference.actions import advice_for, stuck
from rrl_ros.learning.inference.goals import Goal, as_goal, infer_goals
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.formulas import (
    NEVER,
    all_of,
    any_atom,
    any_of,
    is_observable,
    opposite,
    quantified,
    read_condition,
    reads,
    scope_of,
)
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import (
    Domain,
    Expr,
    Fluent,
    Kind,
)
from rrl_ros.rddl.writer import formula_text

_STEPS_TO_TELL = 2000
_VALUES_TO_KEEP = 4_000_000
NOWHERE = "none"


class Knowledge(Strict):
    """Conditions are RDDL. In a user's settings, None leaves an entry to be inferred."""

    goals: tuple[str, ...] | None = None
    location: str | None = None
    """The fluent whose last argument says where the agent is."""
    terminal: str | None = None
    """Nothing is left to gain, so the agent does nothing."""
    dead_end: str | None = None
    """No further goal can be achieved, and the agent does nothing either."""


def faults_in(
    known: Knowledge, problem: Problem, hidden: Collection[str]
) -> Iterator[tuple[Keys, str]]:
    """The entries that do not fit a problem, with the cause."""
    places = [each.name for each in _places(problem.domain)]
    if known.location not in (None, NOWHERE, *places):
        hint = did_you_mean((known.location or "").partition("(")[0], places)
        cause = f"'{known.location}' is not the name of a Boolean state fluent with arguments"
        yield ("location",), cause + hint
    conditions: dict[Keys, str | None] = {
        ("terminal",): known.terminal,
        ("dead_end",): known.dead_end,
    }
    conditions |= {("goals", place): each for place, each in enumerate(known.goals or ())}
    for keys, text in conditions.items():
        try:
            read_condition(text or "true", problem, hidden)
        except InputError as error:
            yield keys, f"{keys[0]}, in instance '{problem.instance.name}': {error.cause}"


def _places(domain: Domain) -> list[Fluent]:
    return [each for each in domain.of_kind(Kind.STATE) if each.parameters and each.range == "bool"]


class _Walk(NamedTuple):
    """Random steps. Arrays have a row for each state on the way."""

    names: np.ndarray
    states: Floats
    truths: Flags
    """Of the conditions that were watched."""
    continues: Flags
    """Whether the next row is of the same episode."""
    drifting: set[str]
    """The fluents that changed while the agent did nothing; all, if it could not."""

    def total(self, fluent: str) -> Floats:
        return self.states[:, self.names == fluent].sum(axis=1)


def infer_knowledge(
    problems: list[Problem], hidden: Collection[str], given: Knowledge
) -> Knowledge:
    for _, cause in faults_in(given, problems[0], hidden):
        raise InputError(cause)
    domain = problems[0].domain
    goals, are_all = infer_goals(problems)
    if given.goals is not None:
        goals = [as_goal(read_condition(each, problems[0], hidden)) for each in given.goals]
    visible = [goal for goal in goals if is_observable(goal.formula, domain, hidden)]
    done = all_of(goal.formula for goal in visible)
    places = _places(domain)
    endings = [stuck(problems[0], hidden), *domain.termination]
    endings = [each for each in endings if is_observable(each, domain, hidden)]
    walk = _walk(problems[0], hidden, [done, *endings, *map(_nowhere, places)])
    location = next((each for each in places if _is_location(each, problems[0], walk)), None)
    suspects = dict(zip([*endings, *map(_nowhere, places)], walk.truths.T[1:], strict=True))
    targets = [{each.name for each in goal.target.atoms()} for goal in goals]
    if location and are_all and all(location.name in each for each in targets):
        endings.append(_nowhere(location))
    # Of two that were always true together, the later is the domain's own wording.
    dead_ends = {
        suspects[each].tobytes(): each for each in endings if _is_trap(suspects[each], walk)
    }
    is_final = (
        are_all and given.goals is None and goals == visible and _stay_achieved(goals, domain, walk)
    )
    inferred = Knowledge(
        goals=tuple(formula_text(goal.formula) for goal in visible),
        location=given.location or (location.name if location else NOWHERE),
        terminal=formula_text(done if is_final and not domain.termination else NEVER),
        dead_end=formula_text(any_of(dead_ends.values())),
    )
    # Written afresh, with each object's name marked as one.
    for name in ("terminal", "dead_end"):
        if text := getattr(given, name):
            condition = read_condition(text, problems[0], hidden)
            inferred = inferred.model_copy(update={name: formula_text(condition)})
    return inferred


def _walk(problem: Problem, hidden: Collection[str], conditions: list[Expr]) -> _Walk:
    probes = [(each, ()) for each in conditions]
    simulator = Simulator(problem, probes=probes, advice=advice_for(problem, hidden))
    random = np.random.default_rng(0)
    names = np.array([variable.name for variable in simulator.names.variables])
    nodes, drifting = np.array(simulator.probes), set[str]()
    rows, time = [], 0
    for _ in range(min(_STEPS_TO_TELL, _VALUES_TO_KEEP // (len(names) + 1) + 2)):
        state, truths = simulator.state, simulator.engine.circuit.values[nodes] == 1.0
        time = 0 if simulator.terminal or time == problem.instance.horizon else time + 1
        rows.append((state, truths, time > 0))
        if not time:
            simulator.reset()
            continue
        simulator.step([NOOP])
        drifting.update(names[simulator.state != state])
        simulator.state = state
        useful = simulator.legal_actions(visible=True)
        simulator.step(
            [random.choice(useful)]
            if len(useful) and not simulator.takes_sets
            else simulator.random_action()
        )
    if "illegal_steps" in simulator.mishaps():
        drifting.update(names)
    states, truths, continues = map(np.array, zip(*rows, strict=True))
    return _Walk(names, states, truths, continues, drifting)


def _is_location(fluent: Fluent, problem: Problem, walk: _Walk) -> bool:
    """Actions move it, and it is true of one place: for each agent, if several take actions."""
    domain, counts = problem.domain, walk.total(fluent.name)
    actors = {each.parameters[:1] for each in domain.of_kind(Kind.ACTION)}
    has_agent = actors == {fluent.parameters[:1]} and len(fluent.parameters) > 1
    agents = len(problem.objects[fluent.parameters[0]]) if has_agent else 1
    own = walk.states[:, walk.names == fluent.name]
    return (
        counts[0] == counts.max() == agents
        and (own != own[0]).any(axis=1)[counts == agents].any()
        and not (np.diff(counts) > 0)[walk.continues[:-1]].any()
        and reads(domain.cpfs[fluent.name].body, domain, Kind.ACTION)
    )


def _is_trap(holds: Flags, walk: _Walk) -> bool:
    """It was met with goals left to achieve, and was never left."""
    left = holds[:-1] & ~holds[1:] & walk.continues[:-1]
    return bool((holds & ~walk.truths[:, 0]).any() and not left.any())


def _stay_achieved(goals: list[Goal], domain: Domain, walk: _Walk) -> bool:
    """No new goal can turn up, and none is undone while the agent does nothing."""
    return bool(goals) and not any(
        reads(goal.given, domain, Kind.STATE)
        or any(each.name in walk.drifting for each in goal.target.atoms())
        or reads(goal.target, domain, Kind.INTERMEDIATE)
        for goal in goals
    )


def _nowhere(fluent: Fluent) -> Expr:
    return opposite(quantified("exists", scope_of(fluent), any_atom(fluent)))
