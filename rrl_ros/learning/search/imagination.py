"""Planning in a model that is not the true one, and correcting it by real steps (Ng §4.2)."""

from dataclasses import replace

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Ints, kernel
from rrl_ros.learning.observation import Task
from rrl_ros.learning.search.sandbox import Sandbox, step_digest
from rrl_ros.model_learning.likelihood import Model, count
from rrl_ros.rddl.engine import NOOP, step
from rrl_ros.rddl.problem import Problem, check_problem, mentions
from rrl_ros.rddl.syntax import Domain, Kind


def in_model(model: Domain, truth: Problem) -> Problem:
    """The instance in another domain, with its states, actions and objects numbered alike."""
    own, true = _interface(model), _interface(truth.domain)
    for name in sorted(own.keys() | true.keys()):
        if own.get(name) != true.get(name):
            cause = f"a model needs the domain's types, states and actions, but '{name}' differs"
            raise InputError(cause, model.at)
    fluents = model.fluents
    ordered = {name: fluents[name] for name in truth.domain.fluents if name in fluents} | fluents
    return check_problem(replace(model, fluents=ordered, types=truth.domain.types), truth.instance)


def _interface(domain: Domain) -> dict[str, object]:
    fluents = domain.of_kind(Kind.STATE, Kind.ACTION)
    return {
        **domain.types,
        **{each.name: (each.kind, each.parameters, each.range) for each in fluents},
    }


class Witness:
    """Counts the real steps, but not what hidden facts decide in them (Ng Example 27)."""

    def __init__(self, truth: Task, model: Task, sandbox: Sandbox) -> None:
        domain, names = truth.problem.domain, truth.simulator.names
        if names.settings != model.simulator.names.settings:
            cause = "a model's actions need the values that they have in the domain"
            raise InputError(cause, model.problem.domain.at)
        secret = {
            name: cpf.body
            for name, cpf in domain.cpfs.items()
            if mentions(cpf.body, domain, truth.vocabulary.hidden)
        }
        revealing = {
            each.name
            for each in domain.of_kind(Kind.ACTION)
            if any(mentions(body, domain, [each.name]) for body in secret.values())
        }
        sandbox.revealing[:] = [each.name in revealing for each in names.actions]
        self._is_secret = np.array([each.name in secret for each in names.variables], np.bool_)
        self._model, self._seen = model.simulator, sandbox.seen

    def note(self, before: Floats, actions: Ints, after: Floats, reward: float, steps: int) -> None:
        """After the first of the steps there was nothing to decide, and the agent rested."""
        if steps > 1:
            self._model.state = after
            reward -= (steps - 1) * step(self._model.engine, actions[:0])
        if np.isfinite(reward):
            _count(self._seen, before, actions, np.where(self._is_secret, before, after), reward)


@kernel
def _count(seen: Model, before: Floats, actions: Ints, after: Floats, reward: float) -> None:
    count(seen, step_digest(before, actions), NOOP, reward, after)
