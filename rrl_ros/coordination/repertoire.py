"""How a policy goes about a delivery, from its rollouts."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rrl_ros.domains.service_robot import Errand, job
from rrl_ros.learning.agent import Agent
from rrl_ros.learning.policy import Policy
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.syntax import Ground

_ROLLOUTS = 4


class Role(IntEnum):
    START = 0
    SOURCE = 1
    DESTINATION = 2


class Step(NamedTuple):
    skill: str
    path: tuple[Role, ...] = ()
    """Of a move."""


Plan = tuple[Step, ...]


class Repertoire:
    """A rollout has only the objects that are relevant to one goal (§5.7.2, step 2c). The policy is
    relational, so it holds for any item and any places of the same kinds.
    """

    def __init__(self, policy: Policy, skills: tuple[str, ...]) -> None:
        self._policy, self._skills = policy, skills
        self._plans: dict[tuple[bool, bool], list[Plan]] = {}

    def plans(self, is_from_table: bool, is_to_table: bool) -> list[Plan]:
        """By where the robot starts: the shortest that achieved the goal, or else an empty one."""
        if (kinds := (is_from_table, is_to_table)) not in self._plans:
            robot, *ends = Role.__members__
            tables = [name for name, is_table in zip(ends, kinds, strict=True) if is_table]
            people = [name for name in ends if name not in tables]
            problem = job(robot, tables, people, {"item": ends[0]}, [Errand("item", ends[1])])
            agent = self._policy.agent_for(problem)
            self._plans[kinds] = [self._shortest(agent, people, start) for start in Role]
        return self._plans[kinds]

    def _shortest(self, agent: Agent, people: list[str], start: Role) -> Plan:
        robot, variables = Role.START.name, agent.simulator.names.variables
        given = {Ground("robot_at", (robot, start.name)), Ground("localised", (robot,))}
        given |= {Ground("person_at", (each, each)) for each in people}
        agent.reset()
        state = np.array([
            each in given or (value and each.name != "robot_at")
            for each, value in zip(variables, agent.simulator.state, strict=True)
        ], float)  # fmt: skip
        plans = (self._roll_out(agent, state) for _ in range(_ROLLOUTS))
        return min(filter(None, plans), key=len, default=())

    def _roll_out(self, agent: Agent, state: np.ndarray) -> Plan:
        simulator, steps = agent.simulator, []
        delivered = simulator.names.variables.index(Ground("goal_attempted", ("item",)))
        agent.reset()
        simulator.state = state
        for _ in range(simulator.engine.horizon):
            chosen, _ = agent.choose(lambda each: each != NOTHING and each.name in self._skills)
            if not chosen:
                break
            name, objects = simulator.names.actions[chosen[0]]
            steps.append(Step(name, tuple(Role[each] for each in objects[1:] if name == "move")))
            simulator.step(chosen)
            if simulator.state[delivered]:
                return tuple(steps)
        return ()
