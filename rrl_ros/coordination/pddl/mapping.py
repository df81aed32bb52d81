"""The YAML file that says what a PDDL domain's actions and objects are to the robots."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from rrl_ros.coordination.pddl.names import plain
from rrl_ros.coordination.pddl.plans import Setting, Step
from rrl_ros.documents import Document, Listed, Strict
from rrl_ros.errors import InputError, Location, did_you_mean

_SKILLS = {
    "pick_up": ("pick_up", "take"), "take": ("pick_up", "take"),
    "put_down": ("put_down", "give"), "give": ("put_down", "give"), "move": ("move", "move"),
}  # fmt: skip
"""What each word means at a table, and with a person."""


class _MappingFile(Strict):
    domain: str
    problem: str
    actions: dict[str, Annotated[tuple[str, ...], Listed]] = Field(min_length=1)
    objects: dict[str, str] = Field(default={})
    whereabouts: Annotated[tuple[str, ...], Listed] = ()


class Pattern(NamedTuple):
    """A step in terms of an action's parameters, or of constants."""

    skill: str
    terms: tuple[str, ...]
    """The robot, any item, and the place."""
    at: Location

    @property
    def hands_over(self) -> bool:
        return "give" in _SKILLS[self.skill]


class PddlMapping:
    def __init__(self, setting: Setting) -> None:
        self._setting, self.document = setting, Document(setting.mapping)
        self.spec = self.document.read(_MappingFile)
        self.domain, self.problem = map(self._file, ("domain", "problem"))
        self.patterns = {name.lower(): [*self._patterns(name)] for name in self.spec.actions}
        if not any(each.hands_over for own in self.patterns.values() for each in own):
            cause = "no action has a put_down or a give, so nothing would be delivered"
            raise InputError(cause, self.document.at("actions"))
        self.names: dict[str, str] = {}
        """The scenario's, for the PDDL objects that have one."""

    def _file(self, key: str) -> Path:
        path = self.document.path.parent / getattr(self.spec, key)
        if not path.is_file():
            raise InputError(f"there is no {key} at {path}", self.document.at(key))
        return path

    def _patterns(self, action: str) -> Iterator[Pattern]:
        givers = set()
        for number, text in enumerate(self.spec.actions[action]):
            skill, *terms = text.lower().replace("?", "").strip("()").split() or [""]
            at = self.document.at("actions", action, number)
            if skill not in _SKILLS:
                hint = did_you_mean(skill, _SKILLS) or f"; the steps are {', '.join(_SKILLS)}"
                raise InputError(f"there is no step called '{skill}'{hint}", at)
            roles = ["ROBOT", "PLACE"] if skill == "move" else ["ROBOT", "ITEM", "PLACE"]
            if len(terms) != len(roles):
                raise InputError(f"write this step as: {skill} {' '.join(roles)}", at)
            yield (pattern := Pattern(skill, tuple(terms), at))
            if pattern.hands_over and terms[0] in givers:
                raise InputError("in one action, a robot hands over one item at most", at)
            givers |= {terms[0]} if pattern.hands_over else set()

    def name(self, objects: Collection[str]) -> None:
        """An object that is not listed is what has its name, but for case, accents and spaces."""
        setting = self._setting
        known = [*setting.skills, *setting.items, *setting.tables, *setting.people]
        for own, name in self.spec.objects.items():
            at = self.document.at("objects", own)
            if own.lower() not in objects:
                raise InputError(f"the PDDL has no object '{own}'{did_you_mean(own, objects)}", at)
            if name not in known and setting.roster:
                raise InputError(f"the scenario has no '{name}'{did_you_mean(name, known)}", at)
            if name in self.names.values():
                raise InputError(f"two objects stand for '{name}'", at)
            self.names[own.lower()] = name
        for own in [each for each in objects if each not in self.names]:
            alike = [e for e in known if plain(e) == plain(own) and e not in self.names.values()]
            if len(alike) > 1:
                cause = f"'{own}' could be '{alike[0]}' or '{alike[1]}': say which under 'objects'"
                raise InputError(cause, self.document.at("objects"))
            if alike:
                self.names[own] = alike[0]
        for kind, names in (("robots", [*setting.skills]), ("items", [*setting.items])):
            if not {*names} & {*self.names.values()}:
                cause = f"no PDDL object is one of the scenario's {kind} ({', '.join(names[:5])})"
                raise InputError(f"{cause}: pair them under 'objects'", self.document.at("objects"))

    def is_place(self, name: str) -> bool:
        return bool(name) and name not in self._setting.skills and name not in self._setting.items

    def step(self, pattern: Pattern, bound: Mapping[str, str]) -> Step:
        """A name is empty if the scenario has nothing for that object."""
        robot, *item, place = (self.names.get(bound.get(each, each), "") for each in pattern.terms)
        skill = _SKILLS[pattern.skill][place not in self._setting.tables]
        return Step(skill, robot, "".join(item), place)
