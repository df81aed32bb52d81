"""How a policy goes about a goal, from its rollouts."""

from collections import Counter
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rrl_ros.domains.service_robot import Errand, job
from rrl_ros.kernels import Floats
from rrl_ros.learning.agent import Agent
from rrl_ros.learning.policy import Policy
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.setbacks import ATTEMPTS

_ROLLOUTS, _LONGEST_ROLLOUT = 4, 40


class Role(IntEnum):
    START = 0
    SOURCE = 1
    DESTINATION = 2


class Sort(IntEnum):
    """Of one end of a goal."""

    TABLE = 0
    PERSON = 1
    STRANGER = 2
    """A person who has yet to be found."""
    GRIPPER = 3
    NO_ITEM = 4
    """The goal is to answer a call."""


class Step(NamedTuple):
    skill: str
    path: tuple[Role, ...] = ()
    """Of a move."""


Plan = tuple[Step, ...]
_ROBOT, _SOURCE, _DESTINATION = Role.__members__


class Repertoire:
    """A rollout has only the objects that are relevant to one goal (§5.7.2, step 2c). The policy is
    relational, so it holds for any item and any places of the same sorts.
    """

    def __init__(self, policy: Policy, skills: tuple[str, ...]) -> None:
        self._policy, self._skills = policy, skills
        self._plans: dict[tuple[Sort, Sort], list[Plan]] = {}

    def plans(self, source: Sort, to: Sort) -> list[Plan]:
        """By where the robot starts: the shortest that achieved the goal, or else an empty one.

        A policy that has yet to learn the goal explores for it. That makes for a long plan and a
        dear bid, so it gets the goals that no better robot has time for, and can learn from them.
        """
        if (source, to) not in self._plans:
            self._plans[source, to] = self._discover(source, to)
        return self._plans[source, to]

    def _discover(self, source: Sort, to: Sort) -> list[Plan]:
        ends = {_SOURCE: source, _DESTINATION: to}
        people = [name for name, sort in ends.items() if sort in (Sort.PERSON, Sort.STRANGER)]
        tables = [name for name in ends if name not in people]
        errands = [Errand("item", _DESTINATION)] * (source != Sort.NO_ITEM)
        agent = self._policy.agent_for(job(_ROBOT, tables, people, {"item": _SOURCE}, errands))
        variables = agent.simulator.names.variables
        facts = {
            each for each, holds in zip(variables, agent.simulator.state, strict=True) if holds
        }
        facts ^= {Ground("robot_at", (_ROBOT, _ROBOT)), Ground("localised", (_ROBOT,))}
        facts |= {Ground("person_at", (each, each)) for each in people if ends[each] == Sort.PERSON}
        goal = Ground("goal_attempted", ("item",))
        if source == Sort.GRIPPER:
            facts -= {Ground("emptyhand", (_ROBOT,)), Ground("object_at", ("item", _SOURCE))}
            facts.add(Ground("holding", (_ROBOT, "item")))
        elif source == Sort.NO_ITEM:
            facts.add(Ground("need_assistance", (_DESTINATION,)))
            goal = Ground("needed_assistance", (_DESTINATION,))
        plans = []
        for start in Role:
            own = facts | {Ground("robot_at", (_ROBOT, start.name))}
            state = np.array([each in own for each in variables], float)
            tries = (self._roll_out(agent, state, variables.index(goal)) for _ in range(_ROLLOUTS))
            plans.append(min(filter(None, tries), key=len, default=()))
        return plans

    def _roll_out(self, agent: Agent, state: Floats, goal: int) -> Plan:
        """Like the robot itself, it tries another action where one has led nowhere."""
        simulator, steps, tried = agent.simulator, [], Counter[tuple[bytes, Ground]]()

        def choose(times: int) -> list[int]:
            return agent.choose(lambda e: e.name in self._skills and tried[now, e] == times)[0]

        agent.reset()
        simulator.state = state
        for _ in range(_LONGEST_ROLLOUT):
            now = simulator.state.tobytes()
            if not (chosen := next(filter(None, map(choose, range(ATTEMPTS))), None)):
                break
            name, objects = action = simulator.names.actions[chosen[0]]
            tried[now, action] += 1
            steps.append(Step(name, tuple(Role[each] for each in objects[1:] if name == "move")))
            simulator.step(chosen)
            if simulator.state[goal]:
                return tuple(steps)
        return ()
