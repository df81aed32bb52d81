"""A policy on disk: `policy.json`, and either the array of weights that it names or `rules.txt`."""

import hashlib
import io
import json
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from rrl_ros.errors import InputError, Location
from rrl_ros.files import MEGABYTE, drafting, read_text, write_atomically
from rrl_ros.learning.manifest import FORMAT, OLDEST_VERSION, VERSION, Manifest
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.rule_lists.reading import read_rules
from rrl_ros.learning.soundness import is_sound

FILE_LIMIT = 64 * MEGABYTE
MANIFEST, RULES = "policy.json", "rules.txt"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def to_files(policy: Policy) -> tuple[Manifest, bytes]:
    """With its weights, or its rules."""
    if policy.rule_list:
        content = policy.rule_list.text.encode()
    else:
        rows = (row for each in policy.members for row in each.weights)
        np.save(array := io.BytesIO(), np.concatenate([[], *rows]))
        content = array.getvalue()
    return Manifest.of(policy, digest(content)), content


def from_files(manifest: Manifest, weights: bytes, path: Path) -> Policy:
    """`path` is the manifest's, for messages."""
    if manifest.weights and digest(weights) not in manifest.weights:
        raise InputError(
            "the policy's weights are damaged", Location(path.with_name(manifest.weights))
        )
    try:
        array = (
            np.load(io.BytesIO(weights), allow_pickle=False) if manifest.weights else np.zeros(0)
        )
        if is_sound(policy := manifest.policy(array)):
            return policy
    except (ValueError, LookupError, EOFError):
        pass
    raise InputError("the features do not fit the vocabulary or the weights", Location(path))


def save(policy: Policy, folder: Path) -> None:
    """The weights are named by their content and written first, so that replacing `policy.json`
    switches from one whole policy to the next. Rules that someone has edited are kept aside.
    """
    manifest, content = to_files(policy)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        outdated = _read_manifest(folder / MANIFEST)
    except InputError:
        outdated = manifest
    if (rules := folder / RULES).is_file():
        written = digest(text := rules.read_bytes())
        if manifest.rules and written not in (outdated.rules, manifest.rules):
            write_atomically(folder / f"rules-{written}.txt", text)
    with drafting(folder) as last:  # written first, so that a full disk leaves the old rules
        write_atomically(last / MANIFEST, manifest.model_dump_json(exclude_none=True) + "\n")
        write_atomically(folder / (manifest.weights or RULES), content)
    if outdated.weights and outdated.weights != manifest.weights:
        (folder / outdated.weights).unlink(missing_ok=True)


def load(place: Path) -> Policy:
    """From its folder, or from a rule file in that folder."""
    path = place.with_name(MANIFEST) if place.is_file() else place / MANIFEST
    if not path.is_file():
        cause = "no policy here: it has no policy.json" + " beside it" * place.is_file()
        for checkpoint in sorted(place.glob("checkpoint-*/policy.json"))[:1]:
            cause += f". Run the training again to finish it, or use {checkpoint.parent}"
        raise InputError(cause, Location(place))
    manifest, is_other = _read_manifest(path), place.is_file() and place != path
    if not manifest.weights:
        vocabulary = from_files(manifest, b"", path).vocabulary
        rules = read_rules(place if is_other else path.with_name(RULES), vocabulary)
        return Policy.of_rules(vocabulary, rules)
    if is_other:
        raise InputError("the policy beside this file is no rule list", Location(place))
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
