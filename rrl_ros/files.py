"""Reading and writing files, and finding the project's own."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rrl_ros.errors import InputError, Location

MEGABYTE = 1 << 20
_DRAFT = ".draft-"


def read_text(path: Path, limit: int) -> str:
    """Bytes that are not UTF-8 are replaced, so a comment may be in any encoding."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", Location(path)) from None
    if len(text) > limit:
        raise InputError(f"larger than the limit of {limit // MEGABYTE} MB", Location(path))
    if "\0" in text:
        raise InputError("not a text file, or not in UTF-8: then save it as UTF-8", Location(path))
    return text


def write_atomically(path: Path, content: str | bytes) -> None:
    """After a crash or a full disk, `path` holds either the old content or the new."""
    with _writing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():  # renaming would replace even a device
            raise OSError("it is not a regular file")
        draft = target.with_name(f"{_DRAFT}{uuid.uuid4().hex}")
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """For files that belong together: what is written to the draft moves to `folder` at the end,
    and none of it if the disk fills first.
    """
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=folder) as draft:
            yield Path(draft)
            for file in [*filter(Path.is_file, Path(draft).rglob("*"))]:
                target = folder / file.relative_to(draft)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """A full disk's error names no file, and the others would name a draft."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise OSError(error.errno, f"cannot write it: {cause}", str(path)) from None


def beside(file: Path, name: str) -> Path:
    """A path as a file gives it, which may have been typed on Windows."""
    return file.parent / Path(name.replace("\\", "/")).expanduser()


def cache_folder() -> Path:
    """The same folder as ./run's."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("RRL_CACHE") or user_cache / "rrl_ros")


def bundled(relative: str) -> Path:
    """One of the project's data files: in the checkout, or where pip or colcon put it."""
    package = Path(__file__).resolve().parent
    for root in (package.parent, *(parent / "share/rrl_ros" for parent in package.parents)):
        if (root / "package.xml").is_file():
            return root / relative
    raise FileNotFoundError("share/rrl_ros is missing; install the package again")
