"""What RDDL cannot say of a problem: how long actions take, when goals are due, and when an
object exists.
"""

from typing import Annotated

from pydantic import Field, model_validator

from rrl_ros.documents import Listed, Share, Strict

Seconds = Annotated[float, Field(gt=0, le=1e9)]


class Deadline(Strict):
    """A time bound (Definition 33). Its times count from the step that sets the goal."""

    of: Annotated[tuple[str, ...], Listed] = ()
    """It is for the goals that have all these objects."""
    within: Seconds
    after: Seconds | None = None
    action: str | None = None
    """The only one that may achieve the goal. With `after`, it must begin just then."""
    staggered: bool = False
    """Goals that are set together get 1, 2, 3... times `within`, in random order (Eq. 5.1-5.3)."""

    @model_validator(mode="after")
    def _check_window(self) -> "Deadline":
        if self.after and self.after >= self.within:
            raise ValueError("`after` must be less than `within`")
        return self


class Timing(Strict):
    durations: dict[str, Seconds] = Field(default={})
    """Means, by an action's name or by a ground action. Any other takes a second."""
    noise: Share = 0.2
    """A duration's standard deviation, as a share of its mean."""
    deadlines: tuple[Deadline, ...] = ()
    """A goal gets the first that is for it."""
    objects: dict[str, str] = Field(default={})
    """By type, the condition on which ?x exists."""
    hindsight: bool = True
    """Whether a learner is paid for a late goal as if it had been in time (§5.4.4)."""
