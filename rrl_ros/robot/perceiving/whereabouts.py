"""Where each item is believed to be, and where to look for one that is not there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

FLOOR = ""
"""The place of an item that has fallen. No table or person has this name."""


@dataclass
class Whereabouts:
    places: dict[str, str]
    """The table, person or robot that has each item, or FLOOR."""
    checked: dict[str, list[str]] = field(default_factory=dict)
    """For each missing item, where it is not. Its place is then only a guess."""
    lost_at: dict[str, float] = field(default_factory=dict)
    """When each item that has no place was given up."""
    found_at: dict[str, float] = field(default_factory=dict)
    """When each item was last seen or left in its place. The briefing dates from time 0."""

    def is_at(self, item: str, place: str) -> bool:
        """For sure, and not as a guess."""
        return self.places.get(item) == place and item not in self.checked

    def at(self, place: str) -> set[str]:
        return {item for item, its in self.places.items() if its == place}

    def doubt_unless_found_since(self, item: str, time: float) -> None:
        if self.found_at.get(item, 0.0) < time:
            self.checked.setdefault(item, [])

    def find(self, item: str, place: str, time: float) -> None:
        self.places[item], self.found_at[item] = place, time
        self.checked.pop(item, None)
        self.lost_at.pop(item, None)

    def look_elsewhere(
        self, item: str, places: Iterable[str], cost: Callable[[str], float], time: float
    ) -> None:
        """Rule its place out, and guess the cheapest that is left. A lost item starts afresh."""
        if item in self.places:
            self.checked.setdefault(item, []).append(self.places.pop(item))
        else:
            self.checked[item] = []
            del self.lost_at[item]
        if left := [place for place in places if place not in self.checked[item]]:
            self.places[item] = min(left, key=cost)
        else:
            self.lost_at[item] = time

    def why_lost(self, item: str) -> str:
        return f"it looked for {item} in vain at {', '.join(self.checked[item])}"
