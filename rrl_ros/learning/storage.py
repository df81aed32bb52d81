"""A policy on disk: `policy.json`, and the array of weights that it names."""

import hashlib
import io
import json
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from rrl_ros.errors import InputError, Location
from rrl_ros.files import MEGABYTE, read_text, write_atomically
from rrl_ros.learning.manifest import FORMAT, OLDEST_VERSION, VERSION, Manifest
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.soundness import is_sound

FILE_LIMIT = 64 * MEGABYTE


def _weights_name(content: bytes) -> str:
    return f"weights-{hashlib.sha256(content).hexdigest()[:16]}.npy"


def to_files(policy: Policy) -> tuple[Manifest, bytes]:
    array = io.BytesIO()
    rows = (row for each in policy.members for row in each.weights)
    np.save(array, np.concatenate([[], *rows]))
    return Manifest.of(policy, _weights_name(array.getvalue())), array.getvalue()


def from_files(manifest: Manifest, weights: bytes, path: Path) -> Policy:
    """`path` is the manifest's, for messages."""
    if _weights_name(weights) != manifest.weights:
        raise InputError(
            "the policy's weights are damaged", Location(path.with_name(manifest.weights))
        )
    try:
        policy = manifest.policy(np.load(io.BytesIO(weights), allow_pickle=False))
        if is_sound(policy):
            return policy
    except (ValueError, LookupError, EOFError):
        pass
    raise InputError("the features do not fit the vocabulary or the weights", Location(path))


def save(policy: Policy, folder: Path) -> None:
    """The weights are named by their content and written first, so that replacing `policy.json`
    switches from one whole policy to the next.
    """
    manifest, weights = to_files(policy)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        outdated = _read_manifest(folder / "policy.json").weights
    except InputError:
        outdated = manifest.weights
    write_atomically(folder / manifest.weights, weights)
    write_atomically(folder / "policy.json", manifest.model_dump_json(exclude_none=True) + "\n")
    if outdated != manifest.weights:
        (folder / outdated).unlink(missing_ok=True)


def load(folder: Path) -> Policy:
    path = folder if folder.name == "policy.json" else folder / "policy.json"
    if not path.is_file():
        cause = "no policy here: it has no policy.json"
        for checkpoint in sorted(folder.glob("checkpoint-*/policy.json"))[:1]:
            cause += f". Run the training again to finish it, or use {checkpoint.parent}"
        raise InputError(cause, Location(folder))
    manifest = _read_manifest(path)
    weights_path = path.with_name(manifest.weights)
    if not weights_path.is_file() or weights_path.stat().st_size > FILE_LIMIT:
        raise InputError("the policy's weights are missing, or too large", Location(weights_path))
    return from_files(manifest, weights_path.read_bytes(), path)


def _read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(read_text(path, FILE_LIMIT))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", Location(path, error.lineno)) from None
    except (RecursionError, ValueError):  # nested too deeply, or a number of endless digits
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("not a policy of rrl_ros", Location(path))
    if content.get("version") not in range(OLDEST_VERSION, VERSION + 1):
        raise InputError(
            f"the policy has format version {content.get('version')}, and this rrl_ros reads "
            f"versions {OLDEST_VERSION} to {VERSION}; train it again, or use the rrl_ros that "
            "saved it",
            Location(path),
        )
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(
            f"the policy is damaged at {where}: {first['msg']}", Location(path)
        ) from None
