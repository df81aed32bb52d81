"""A policy on disk: `policy.json`, and the array of weights that it names."""

import hashlib
import io
import json
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationError

from rrl_ros.documents import Strict
from rrl_ros.errors import InputError, Location
from rrl_ros.files import MEGABYTE, read_text, write_atomically
from rrl_ros.learning.features import block_signatures
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.vocabulary import Signatures, Vocabulary
from rrl_ros.logic.literals import Literal, in_order
from rrl_ros.logic.matcher import LONGEST_PLAN, plan

FORMAT = "rrl_ros policy"
VERSION = 1
FILE_LIMIT = 64 * MEGABYTE


class _Manifest(Strict):
    format: str
    version: int
    method: Annotated[str, Field(pattern="^lq$")]
    vocabulary: Vocabulary
    features: list[list[list[Literal]]]
    weights: Annotated[str, Field(pattern=r"^weights-[0-9a-f]{16}\.npy$")]


def _weights_name(content: bytes) -> str:
    return f"weights-{hashlib.sha256(content).hexdigest()[:16]}.npy"


def save(policy: Policy, folder: Path) -> None:
    """The weights are named by their content and written first, so that replacing `policy.json`
    switches from one whole policy to the next.
    """
    array = io.BytesIO()
    np.save(array, np.array([weight for block in policy.blocks for weight in block.values()]))
    manifest = _Manifest(
        format=FORMAT,
        version=VERSION,
        method="lq",
        vocabulary=policy.vocabulary,
        features=[[in_order(feature) for feature in block] for block in policy.blocks],
        weights=_weights_name(array.getvalue()),
    )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        outdated = _read_manifest(folder / "policy.json").weights
    except InputError:
        outdated = manifest.weights
    write_atomically(folder / manifest.weights, array.getvalue())
    write_atomically(folder / "policy.json", manifest.model_dump_json() + "\n")
    if outdated != manifest.weights:
        (folder / outdated).unlink(missing_ok=True)


def load(folder: Path) -> Policy:
    path = folder if folder.name == "policy.json" else folder / "policy.json"
    if not path.is_file():
        raise InputError("no policy here: it has no policy.json", Location(folder))
    manifest = _read_manifest(path)
    weights_path = path.with_name(manifest.weights)
    if not weights_path.is_file() or weights_path.stat().st_size > FILE_LIMIT:
        raise InputError("the policy's weights are missing", Location(weights_path))
    content = weights_path.read_bytes()
    if _weights_name(content) != manifest.weights:
        raise InputError("the policy's weights are damaged", Location(weights_path))
    weights = np.load(io.BytesIO(content), allow_pickle=False)
    if weights.shape != (sum(map(len, manifest.features)),) or not _is_sound(manifest):
        raise InputError("the features do not fit the vocabulary or the weights", Location(path))
    remaining = iter(weights.tolist())
    blocks = [{frozenset(each): next(remaining) for each in block} for block in manifest.features]
    return Policy(manifest.vocabulary, blocks)


def _read_manifest(path: Path) -> _Manifest:
    try:
        content = json.loads(read_text(path, FILE_LIMIT))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", Location(path, error.lineno)) from None
    except RecursionError:
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("not a policy of rrl_ros", Location(path))
    if content.get("version") != VERSION:
        raise InputError(
            f"the policy has format version {content.get('version')}, and this rrl_ros reads "
            f"version {VERSION}; upgrade it",
            Location(path),
        )
    try:
        return _Manifest.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(
            f"the policy is damaged at {where}: {first['msg']}", Location(path)
        ) from None


def _is_sound(manifest: _Manifest) -> bool:
    """Kernels check no bounds, so nothing may reach them that points outside its table."""
    vocabulary, signatures = manifest.vocabulary, block_signatures(manifest.vocabulary)
    if len(signatures) != len(manifest.features):
        return False
    for goal in vocabulary.goals:
        types = dict(goal.variables)
        is_typed = _are_typed(goal.given + goal.target, vocabulary.fluents, types)
        if not (is_typed and {*types.values()} <= {*vocabulary.types}):
            return False
    for signature, block in zip(signatures, manifest.features, strict=True):
        terms = {type_: type_ for type_ in vocabulary.types} | dict(enumerate(signature))
        if block[:1] != [[]] or not _are_typed(chain(*block), vocabulary.predicates, terms):
            return False
    plans = (plan(frozenset(each), vocabulary.ranges) for each in chain(*manifest.features))
    return all(len(steps) <= LONGEST_PLAN // 2 for steps in plans)


def _are_typed(literals: Iterable[Literal], known: Signatures, types: Mapping[Any, str]) -> bool:
    return all(known.get(each.predicate) == tuple(map(types.get, each.terms)) for each in literals)
