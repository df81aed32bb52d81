"""Compiles a problem into the arrays that the engine's kernels run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Ints, random_stream
from rrl_ros.rddl.circuit import link
from rrl_ros.rddl.constraints import Legality, ground_legality, possibly, split_constraints
from rrl_ros.rddl.engine import Counter, Engine, Rules, set_state
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.grounding import Grounder
from rrl_ros.rddl.netlist import FALSE, NODE_LIMIT, TRUE, TooLargeError
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain, Expr, Kind, TypedVariables

Probe = tuple[Expr, TypedVariables]
"""An expression of the state, to be kept up to date for every binding of its variables."""


class Compiled(NamedTuple):
    engine: Engine
    probes: list[Ints]
    symbols: list[str]
    """The object or enum value that each number stands for."""


def check_hidden(domain: Domain, hidden: Collection[str]) -> None:
    non_fluents = [fluent.name for fluent in domain.of_kind(Kind.NON_FLUENT)]
    for name in hidden:
        if name not in non_fluents:
            hint = did_you_mean(name, non_fluents)
            raise InputError(
                f"cannot hide '{name}': the domain has no such non-fluent{hint}", domain.at
            )


def compile_problem(
    problem: Problem, hidden: Collection[str] = (), probes: Sequence[Probe] = ()
) -> Compiled:
    check_hidden(problem.domain, hidden)
    try:
        return _Compilation(problem).run(hidden, probes)
    except TooLargeError:
        raise InputError(
            f"once grounded, this has more than the limit of {NODE_LIMIT:,} operations",
            problem.instance.at,
        ) from None


@dataclass
class _Compilation:
    problem: Problem

    def __post_init__(self) -> None:
        self.grounder = Grounder(self.problem)
        self.netlist = self.grounder.netlist

    def run(self, hidden: Collection[str], probes: Sequence[Probe]) -> Compiled:
        grounder, domain, instance = self.grounder, self.problem.domain, self.problem.instance
        states = domain.of_kind(Kind.STATE)
        state, actions = self._inputs(Kind.STATE), self._action_inputs()
        for fluent in domain.of_kind(Kind.NON_FLUENT):
            values = grounder.values(fluent, instance.non_fluents)
            grounder.tables[fluent.name, False] = self.netlist.constant(values)
        grounder.ground_cpfs()
        next_state = _flat([grounder.tables[fluent.name, True] for fluent in states])
        preconditions, invariants = split_constraints(domain)
        visible = [possibly(each, domain, hidden) for each in preconditions]
        rules = self._rules(ground_legality(grounder, preconditions, actions))
        visible_rules = (
            self._rules(ground_legality(grounder, visible, actions)) if hidden else rules
        )
        each_invariant = _flat([grounder.ground(each, ()) for each in invariants])
        endings = _flat([grounder.ground(each, ()) for each in domain.termination])
        outputs = _flat([
            grounder.ground(domain.reward, ()),
            self.netlist.reduce(Gate.AND, each_invariant),
            self.netlist.reduce(Gate.OR, endings),
        ])  # fmt: skip
        probed = [grounder.ground_fully(*probe) for probe in probes]

        fixed = np.array([FALSE, TRUE], np.int32)
        kept = [fixed, state, actions, next_state, outputs, each_invariant, *rules, *visible_rules]
        circuit, new = link(self.netlist, kept + probed)
        noise = new[_flat(grounder.noise)]
        reward, invariant, terminal = new[outputs].tolist()
        initial = [grounder.values(fluent, instance.initial_state).ravel() for fluent in states]
        engine = Engine(
            circuit=circuit,
            rules=Rules(new[rules[0]], int(new[rules[1]])),
            visible_rules=Rules(new[visible_rules[0]], int(new[visible_rules[1]])),
            noise=noise[noise >= 0],
            next_state=new[next_state],
            first_action=int(new[actions[0]]),
            reward=reward,
            invariant=invariant,
            terminal=terminal,
            horizon=instance.horizon,
            initial_state=np.concatenate([np.empty(0), *initial]),
            changed=np.zeros(len(state) + 1, np.int32),
            change=np.zeros(len(state)),
            stream=random_stream(0),
            counters=np.zeros(len(Counter), np.int64),
        )
        set_state(engine, engine.initial_state)
        for node, constraint in zip(new[each_invariant], invariants, strict=True):
            if circuit.values[node] != 1.0:
                raise InputError(
                    f"the initial state of '{instance.name}' breaks this constraint", constraint.at
                )
        return Compiled(engine, [new[nodes] for nodes in probed], list(grounder.symbols))

    def _inputs(self, kind: Kind) -> Ints:
        tables = []
        for fluent in self.problem.domain.of_kind(kind):
            shape = self.grounder.shape(fluent.parameters, fluent.at)
            tables.append(self.netlist.inputs(shape, boolean=fluent.range == "bool"))
            self.grounder.tables[fluent.name, False] = tables[-1]
        return _flat(tables)

    def _action_inputs(self) -> Ints:
        for fluent in self.problem.domain.of_kind(Kind.ACTION):
            if fluent.range != "bool" or fluent.default:
                raise InputError("an action must be bool, and false by default", fluent.at)
        noop = self.netlist.inputs((1,), boolean=True)
        return _flat([noop, self._inputs(Kind.ACTION)])

    def _rules(self, legality: Legality) -> tuple[Ints, Ints]:
        return legality.guards, self.netlist.reduce(Gate.AND, legality.joint)


def _flat(tables: Sequence[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.int32), *(np.ravel(table) for table in tables)])
