"""Service robots that learn what to do."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from rrl_ros.errors import InputError

if TYPE_CHECKING:
    from rrl_ros.learning.policy import Policy

__all__ = ["InputError", "load"]


def load(folder: str | PathLike[str]) -> "Policy":
    """The policy that `rrl train` saved in `folder`."""
    from rrl_ros.learning.storage import load as load_policy

    return load_policy(Path(folder))
