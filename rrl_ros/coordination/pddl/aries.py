"""Asks Aries for a temporal plan (§5.7.2, step 1)."""

import math
import os
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from unified_planning.engines import TimeTriggeredPlanValidator, ValidationResultStatus
from unified_planning.model import Problem
from unified_planning.plans import ActionInstance, TimeTriggeredPlan
from up_aries import Aries

from rrl_ros.coordination.pddl.plans import Timed
from rrl_ros.errors import InputError, Location

_POLISHING = 1.0
"""Aries can seldom prove that a plan is the shortest. It is left once it finds no better."""
_LAST_WORD = 2.0
"""Aries 0.5 may not announce a plan that it finds very quickly, until it stops at its timeout."""
_Actions = list[tuple[Fraction, ActionInstance, Fraction]]


def check_support(problem: Problem, at: Location) -> None:
    if lacking := problem.kind.features - Aries.supported_kind().features:
        features = ", ".join(each.lower().replace("_", " ") for each in sorted(lacking))
        raise InputError(f"Aries cannot plan with {features}", at)


def plan_for(problem: Problem, items: int, seconds: float, at: Location) -> list[Timed] | None:
    """Its server goes on until the process group is ended."""
    # Aries allows each action ever more times, and is slow to prove that too few will not do.
    # So it begins with as many as two drives for each delivery.
    planner = Aries(min_depth=2 * min(items, len(problem.goals)))
    results: SimpleQueue = SimpleQueue()
    Thread(target=_listen, args=(planner, problem, seconds, results), daemon=True).start()
    best, deadline = None, time.monotonic() + seconds + _LAST_WORD
    patience = math.inf
    with suppress(Empty):
        while result := results.get(timeout=max(0, min(deadline - time.monotonic(), patience))):
            if isinstance(result, str) and not best:
                raise InputError(f"Aries cannot plan with it: {result}", at)
            if isinstance(result, TimeTriggeredPlan):
                best, patience = result, _POLISHING
    if not best:
        return None
    return [
        Timed(
            float(start), float(start + (lasting or 0)), each.action.name,
            tuple(map(str, each.actual_parameters)),
        )
        for start, each, lasting in without_idle_work(problem, best.timed_actions)
    ]  # fmt: skip


def _listen(planner: Aries, problem: Problem, seconds: float, results: SimpleQueue) -> None:
    """Ever shorter plans, any complaint, and then None."""
    try:
        with Path(os.devnull).open("w") as log:
            for each in planner.get_solutions(problem, seconds, output_stream=log):
                complaints = [e.message.partition("\n")[0] for e in each.log_messages or ()]
                results.put(each.plan or "; ".join(complaints))
    except Exception as error:  # of gRPC, if the server has crashed
        results.put(" ".join(str(error).split())[:200])
    results.put(None)


def without_idle_work(problem: Problem, actions: _Actions) -> _Actions:
    """The shortest plan may keep a robot that has time to spare busy for nothing. An action goes,
    with all that needed it, if the goals are still reached.
    """
    validator = TimeTriggeredPlanValidator()
    validator.skip_checks = True
    for _, candidate, _ in sorted(actions, key=lambda each: each[0]):
        rest = actions
        while any(each[1] is candidate for each in rest):
            rest = [each for each in rest if each[1] is not candidate]
            result = validator.validate(problem, TimeTriggeredPlan(rest))
            if result.status == ValidationResultStatus.VALID:
                actions = rest
            candidate = result.inapplicable_action
    return actions
