"""Every bundled domain's generator, by the domain's name or by that of a size in the thesis."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError, validate_call

from rrl_ros.domains import (
    academic_advising,
    blocks_world,
    recon,
    robot_fetch,
    robot_inspection,
    service_robot,
    triangle_tireworld,
)
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.rddl.problem import Problem

GENERATORS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        service_robot, robot_fetch, robot_inspection, recon, triangle_tireworld, academic_advising,
        blocks_world,
    )
}  # fmt: skip
SIZES = {
    name: (domain, size)
    for domain, module in GENERATORS.items()
    for name, size in module.SIZES.items()
}


def generate(name: str, seed: int, options: Mapping[str, Any] | None = None) -> Problem:
    domain, size = SIZES.get(name, (name, {}))
    if domain not in GENERATORS:
        hint = did_you_mean(name, [*GENERATORS, *SIZES]) or f"; there are {', '.join(GENERATORS)}"
        raise InputError(f"there is no generator called '{name}'{hint}")
    generator, given = GENERATORS[domain].generate, {**size, **(options or {})}
    known = [*inspect.signature(generator).parameters][1:]
    for key in given:
        if key not in known:
            raise InputError(f"{domain} has no size '{key}'; it has {', '.join(known)}")
    try:
        problem = validate_call(generator)(seed, **given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}={first['input']}: {first['msg']}") from None
    return replace(problem, instance=replace(problem.instance, name=f"{name}_{seed}"))
