"""Keeps each result as soon as it comes, so that an experiment goes on where it stopped."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rrl_ros.errors import InputError, Location
from rrl_ros.experiments.design import Trial
from rrl_ros.experiments.tables import OUTPUTS
from rrl_ros.experiments.trials import Result
from rrl_ros.files import write_atomically

_RESULT = TypeAdapter(Result)


class Archive:
    def __init__(self, out: Path) -> None:
        self._folder = out / "finished-trials"
        for taken in (out / name for name in OUTPUTS if not self._folder.is_dir()):
            if taken.exists():
                cause = "no experiment wrote this, and it would be overwritten: give another --out"
                raise InputError(cause, Location(taken))
        self._folder.mkdir(parents=True, exist_ok=True)

    def read(self, trial: Trial) -> Result | None:
        """A damaged result is as good as none: its trial is run again."""
        try:
            return _RESULT.validate_json((self._folder / f"{trial.key}.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, trial: Trial, result: Result) -> None:
        write_atomically(self._folder / f"{trial.key}.json", _RESULT.dump_json(result))
