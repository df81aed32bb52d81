"""The settings of a search."""

from typing import Annotated, Any

from pydantic import Field, ValidationError, model_validator

from rrl_ros.documents import Share, Strict
from rrl_ros.errors import InputError

Length = Annotated[int, Field(ge=0, le=10**6)]


class Uct(Strict):
    """The thesis's search. With these defaults it makes no use of the Q-function."""

    root_mix: Share = 0.0
    """A: the Q-function's share in the values by which the action is chosen."""
    informed: bool = False
    """B: whether rollouts follow the policy, rather than chance."""
    rollout_length: Length | None = None
    """C: the steps after which the Q-function stands in for the rest of a rollout."""
    leaf_mix: Share = 0.0
    """D: the Q-function's share in the value of a trial's last move in the tree."""
    reuse: bool = True
    exploration: Annotated[float, Field(ge=0)] = 2.0
    """In standard deviations of the return."""

    @property
    def reads_values(self) -> bool:
        return bool(self.root_mix or self.leaf_mix) or self.rollout_length is not None


VARIANTS: dict[str, dict[str, Any]] = {
    "A": {"root_mix": 0.5},
    "B": {"informed": True},
    "C": {"rollout_length": 5},
    "D": {"leaf_mix": 0.5},
}
"""With the values of Ng §4.5.6."""


class Search(Strict):
    seconds: Annotated[float, Field(gt=0, le=3600)] | None = None
    rollouts: Annotated[int, Field(ge=1, le=10**9)] | None = None
    """For each decision: one of the two."""
    uct: Uct | None = None
    """The thesis's search, in place of the default."""
    dead_end_costs: bool = True
    known_after: int = Field(default=3, ge=1)
    """In a model, a step that was really taken this often goes as it did."""

    @model_validator(mode="after")
    def _check_bound(self) -> "Search":
        if self.seconds and self.rollouts:
            raise ValueError("give seconds or rollouts, not both")
        return self


def with_variants(settings: Search, letters: str) -> Search:
    """The thesis's UCT with some of its variants, such as BD, or `plain` with none."""
    chosen = "" if letters == "plain" else letters.upper()
    if not letters or not set(chosen) <= set(VARIANTS):
        raise InputError(f"a variant is plain, or some of the letters ABCD, not '{letters}'")
    values = {key: value for letter in chosen for key, value in VARIANTS[letter].items()}
    given = settings.uct.model_dump(exclude_unset=True) if settings.uct else {}
    return settings.model_copy(update={"uct": Uct(**values | given)})


def bounded(
    seconds: float | None, rollouts: int | None = None, settings: Search | None = None
) -> Search | None:
    """The settings under a user's bound, if there is one. No time at all is no search."""
    if seconds is not None and rollouts is not None:
        raise InputError("a search is bounded by time or by rollouts, not by both")
    values = (settings or Search()).model_dump()
    if seconds is not None or rollouts is not None:
        values |= {"seconds": None if seconds == 0 else seconds, "rollouts": rollouts}
    try:
        search = Search(**values)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Input ")
        raise InputError(
            f"the search's {first['loc'][0]} {cause}, not {first['input']!r}"
        ) from None
    return search if search.seconds or search.rollouts else None
