"""The one error that bad input raises."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Location:
    file: Path | str
    line: int | None = None
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else str(self.file)


class InputError(ValueError):
    """Something that the user can mend. Reads `file:line: cause`, then the line itself."""

    def __init__(self, cause: str, at: Location | None = None) -> None:
        self.cause, self.at = cause, at
        message = f"{at}: {cause}" if at else cause
        if at and (quoted := at.text.strip()):
            message += f"\n    {quoted[:200]}"
        super().__init__(message)


def message_of(error: InputError | OSError) -> str:
    """`file: cause`, for the system's errors too."""
    if isinstance(error, InputError):
        return str(error)
    return f"{error.filename or 'rrl'}: {error.strerror or error}"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A hint to append to a message, or nothing if no known name is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    closest = get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean '{by_lower_case[closest[0]]}'?" if closest else ""
