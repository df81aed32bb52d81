"""What a plan that was made elsewhere has to say about one round of bids."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from rrl_ros.coordination.market import Bid, Tender
from rrl_ros.robot.senses import Task


@dataclass
class Ruling:
    barred: set[tuple[str, Task]] = field(default_factory=set)
    """Robots with the goals that they may not have now."""
    waiting: set[Task] = field(default_factory=set)
    """The goals whose turn is yet to come, which is no reason to give them up."""
    reasons: dict[Task, str] = field(default_factory=dict)
    """For those whose turn will not come."""
    plans: dict[Task, tuple[tuple[str, ...], ...]] = field(default_factory=dict)


Rule = Callable[[Tender, Mapping[str, Bid], Collection[tuple[str, Task]], Collection[str]], Ruling]
"""It is also told who has failed at what, and which robots are absent."""
