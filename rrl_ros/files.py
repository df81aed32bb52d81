"""Reading and writing files, and finding the project's own."""

import os
import uuid
from pathlib import Path

from rrl_ros.errors import InputError, Location

MEGABYTE = 1 << 20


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
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def beside(file: Path, name: str) -> Path:
    """A path as a file gives it, which may have been typed on Windows."""
    return file.parent / Path(name.replace("\\", "/")).expanduser()


def cache_folder() -> Path:
    """The same folder as ./run's."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("RRL_CACHE") or user_cache / "rrl_ros")


def bundled(relative: str) -> Path:
    """A file from config/, rddl/ or worlds/: in the checkout, or where pip or colcon put it."""
    package = Path(__file__).resolve().parent
    for root in (package.parent, *(parent / "share/rrl_ros" for parent in package.parents)):
        if (root / "package.xml").is_file():
            return root / relative
    raise FileNotFoundError("share/rrl_ros is missing; install the package again")
