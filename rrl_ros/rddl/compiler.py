"""Compiles a problem into the arrays that the engine's kernels run."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Ints, random_stream
from rrl_ros.rddl.actions import Switches, ground_actions
from rrl_ros.rddl.circuit import Circuit, downstream, link
from rrl_ros.rddl.constraints import Legality, ground_legality, possibly, split_constraints
from rrl_ros.rddl.engine import Counter, Engine, Rules, set_state
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.grounding import Grounder
from rrl_ros.rddl.joint_plan import JointPlan, plan_joint
from rrl_ros.rddl.names import Names
from rrl_ros.rddl.netlist import FALSE, NODE_LIMIT, TRUE, TooLargeError, flat
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain, Expr, Kind, TypedVariables

Probe = tuple[Expr, TypedVariables]
"""An expression of the state, to be kept up to date for every binding of its variables."""


class Compiled(NamedTuple):
    engine: Engine
    names: Names
    joint_plan: JointPlan
    """As an agent knows the rules. Empty where the guard of a step's one action alone decides."""
    probes: list[Ints]


def check_hidden(domain: Domain, hidden: Collection[str]) -> None:
    non_fluents = [fluent.name for fluent in domain.of_kind(Kind.NON_FLUENT)]
    for name in hidden:
        if name not in non_fluents:
            hint = did_you_mean(name, non_fluents)
            raise InputError(
                f"cannot hide '{name}': the domain has no such non-fluent{hint}", domain.at
            )


def compile_problem(
    problem: Problem,
    hidden: Collection[str] = (),
    probes: Sequence[Probe] = (),
    advice: Sequence[Expr] = (),
) -> Compiled:
    """`advice` is more preconditions for an agent to keep to, which the world does not check."""
    check_hidden(problem.domain, hidden)
    try:
        return _compile(Grounder(problem), hidden, probes, advice)
    except TooLargeError:
        raise InputError(
            f"once grounded, this has more than the limit of {NODE_LIMIT:,} operations",
            problem.instance.at,
        ) from None
    except RecursionError:
        cause = "a precondition is nested too deeply, through its intermediate fluents"
        raise InputError(cause, problem.domain.at) from None


def _compile(
    grounder: Grounder, hidden: Collection[str], probes: Sequence[Probe], advice: Sequence[Expr]
) -> Compiled:
    netlist, domain, instance = grounder.netlist, grounder.problem.domain, grounder.problem.instance
    states = domain.of_kind(Kind.STATE)
    state, switches = _ground_fluents(grounder)
    initial = flat(grounder.table(fluent, instance.initial_state) for fluent in states)
    next_state = flat(grounder.tables[fluent.name, True] for fluent in states)
    preconditions, invariants = split_constraints(domain)
    rules = visible = ground_legality(grounder, preconditions, switches)
    if hidden or advice:
        known = [possibly(each, domain, hidden) for each in preconditions]
        visible = ground_legality(grounder, [*known, *advice], switches)
    each_invariant = flat(grounder.ground(each, ()) for each in invariants)
    endings = flat(grounder.ground(each, ()) for each in domain.termination)
    outputs = flat([
        grounder.ground(domain.reward, ()),
        netlist.reduce(Gate.AND, each_invariant),
        netlist.reduce(Gate.OR, endings),
        netlist.reduce(Gate.AND, rules.joint),
        netlist.reduce(Gate.AND, visible.joint),
    ])  # fmt: skip
    probed = [grounder.ground_fully(*probe) for probe in probes]
    plan, noise = _plan(grounder, visible, switches), flat(grounder.noise)

    inputs = [np.array([FALSE, TRUE], np.int32), state, switches.nodes]
    read = [next_state, outputs, each_invariant, rules.guards, visible.guards, plan.parameters]
    circuit, new = link(
        netlist, inputs + read + probed, downstream(netlist, flat([switches.nodes, noise]))
    )
    reward, invariant, terminal, joint, visible_joint = new[outputs].tolist()
    engine = Engine(
        circuit=circuit,
        rules=_rules(new[rules.guards], joint),
        visible_rules=_rules(new[visible.guards], visible_joint),
        **_chance(circuit, new[noise]),
        next_state=new[next_state],
        first_action=int(new[switches.nodes[0]]),
        concurrency=instance.concurrency or len(switches.nodes),
        reward=reward,
        invariant=invariant,
        terminal=terminal,
        horizon=instance.horizon,
        initial_state=netlist.nodes.constants[initial],
        changed=np.zeros(len(state) + 1, np.int32),
        change=np.zeros(len(state)),
        stream=random_stream(0),
        counters=np.zeros(len(Counter), np.int64),
    )
    set_state(engine, engine.initial_state)
    for node, constraint in zip(new[each_invariant], invariants, strict=True):
        if circuit.values[node] != 1.0:
            cause = f"the initial state of '{instance.name}' breaks this constraint"
            raise InputError(cause, constraint.at)
    plan = plan._replace(parameters=new[plan.parameters], actions=plan.actions - switches.nodes[0])
    names = Names(
        grounder.problem, grounder.symbols, {name: [*own] for name, own in switches.tables.items()}
    )
    return Compiled(engine, names, plan, [new[each] for each in probed])


def _ground_fluents(grounder: Grounder) -> tuple[Ints, Switches]:
    netlist, domain = grounder.netlist, grounder.problem.domain
    for fluent in domain.of_kind(Kind.STATE):
        shape = grounder.shape(fluent.parameters, fluent.at)
        grounder.tables[fluent.name, False] = netlist.inputs(shape, boolean=fluent.range == "bool")
    state = flat(grounder.tables.values())
    grounder.ground_non_fluents()
    switches = ground_actions(grounder)
    grounder.ground_cpfs()
    return state, switches


def _plan(grounder: Grounder, rules: Legality, switches: Switches) -> JointPlan:
    netlist, most = grounder.netlist, grounder.problem.instance.concurrency
    needed = np.flatnonzero(rules.guards != FALSE)[1 : None if most != 1 or len(rules.joint) else 0]
    actions, constraints = switches.nodes[needed], rules.joint
    if most and most < len(actions):
        count = netlist.reduce(Gate.SUM, actions)
        constraints = flat([constraints, netlist.gate(Gate.AT_MOST, count, netlist.constant(most))])
    return plan_joint(
        netlist, constraints, actions, rules.guards[needed], downstream(netlist, switches.nodes)
    )


def _rules(guards: Ints, joint: int) -> Rules:
    possible = np.flatnonzero(guards != FALSE).astype(np.int32)
    return Rules(guards, possible, joint, fixed=bool(joint == TRUE and (guards <= TRUE).all()))


def _chance(circuit: Circuit, noise: Ints) -> dict[str, Ints]:
    noise = noise[noise >= 0]
    gates = circuit.consumers[circuit.consumer_starts[noise]]
    is_coin = circuit.gates[gates] == Gate.BERNOULLI
    chances = circuit.operands[circuit.starts[gates[is_coin]] + 1]
    return {
        "noise": noise[~is_coin],
        "coins": np.column_stack((gates[is_coin], noise[is_coin], chances)),
    }
