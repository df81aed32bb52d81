"""A compiled problem, stepped from Python. States and actions are numbered; `names` says how."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Ints, Words, random_stream
from rrl_ros.rddl.batch import Batch, new_batch
from rrl_ros.rddl.compiler import Probe, compile_problem
from rrl_ros.rddl.engine import FIRST_STATE, NOOP, Counter, legal_actions, set_state, step
from rrl_ros.rddl.joint_actions import Diagram, new_diagram
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.random_actions import is_joint, random_action
from rrl_ros.rddl.syntax import Expr
from rrl_ros.rddl.undefined import undefined_error


class Simulator:
    def __init__(
        self,
        problem: Problem,
        *,
        hidden: Collection[str] = (),
        probes: Sequence[Probe] = (),
        advice: Sequence[Expr] = (),
    ) -> None:
        self.problem = problem
        compiled = compile_problem(problem, hidden, probes, advice)
        self.engine, self.names, self._plan, self.probes = compiled
        self.action_count = len(self.engine.rules.guards)
        self.found = np.zeros(self.action_count + 1, np.int32)
        """Room for kernels to list actions in."""

    @cached_property
    def diagram(self) -> Diagram:
        return new_diagram(self._plan)

    @cached_property
    def batch(self) -> Batch:
        return new_batch(self.engine)

    def seed(self, seed: int | np.random.SeedSequence) -> None:
        self.engine.stream[:] = random_stream(seed)

    def reset(self) -> None:
        self.state = self.engine.initial_state

    @property
    def state(self) -> Floats:
        return self.engine.circuit.values[FIRST_STATE : self.engine.first_action].copy()

    @state.setter
    def state(self, values: Floats) -> None:
        set_state(self.engine, np.asarray(values, float).reshape(self.engine.initial_state.shape))

    @property
    def terminal(self) -> bool:
        return bool(self.engine.circuit.values[self.engine.terminal])

    def step(self, actions: Iterable[int]) -> float:
        chosen = sorted(set(actions) - {NOOP})
        if chosen and not 0 < chosen[0] <= chosen[-1] < self.action_count:
            raise InputError(f"actions are numbered from 0 to {self.action_count - 1}")
        reward = step(self.engine, np.array(chosen, np.int32))
        self.check_defined()
        return reward

    def legal_actions(self, *, visible: bool = False) -> Ints:
        """Those that may be taken alone."""
        rules = self.engine.visible_rules if visible else self.engine.rules
        return self.found[: legal_actions(self.engine, rules, self.found)].copy()

    def random_action(self, stream: Words | None = None) -> Ints:
        """Uniform over the legal sets. With a `stream`, the world's own luck is left alone."""
        engine = self.engine if stream is None else self.engine._replace(stream=stream)
        drawn = self.found[: random_action(engine, self.diagram, self.found)]
        return drawn[drawn != NOOP]

    @property
    def takes_sets(self) -> bool:
        return self.engine.concurrency > 1 and is_joint(self.diagram)

    def count(self, counter: Counter) -> int:
        return int(self.engine.counters[counter])

    def mishaps(self) -> dict[str, int]:
        """The counts that a user should hear of, where they are not zero."""
        counters = {
            "blocked_steps": Counter.BLOCKED,
            "illegal_steps": Counter.ILLEGAL,
            "nearly_uniform_steps": Counter.APPROXIMATE,
        }
        return {key: self.count(each) for key, each in counters.items() if self.count(each)}

    def check_defined(self) -> None:
        """Kernels only count undefined values; this turns the first into an error."""
        if not self.count(Counter.UNDEFINED):
            return
        self.engine.counters[Counter.UNDEFINED] = 0
        domain, culprit = self.problem.domain, self.count(Counter.CULPRIT)
        if culprit < 0:
            raise undefined_error("the reward", domain.reward, domain)
        variable = self.names.variables[culprit]
        raise undefined_error(str(variable), domain.cpfs[variable.name].body, domain)
