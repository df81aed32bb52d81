"""Reads a YAML file into a pydantic model, with errors that name the line and the key."""

import re
import typing
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.files import MEGABYTE, read_text

FILE_LIMIT = MEGABYTE
VALUE_LIMIT = 200_000
"""Aliases can make a small file expand without end."""

Keys = tuple[str | int, ...]
Share = Annotated[float, Field(ge=0, le=1)]
Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
"""For a list, which may be written without brackets if it has one name."""
_Model = TypeVar("_Model", bound=BaseModel)
_SLIPS = {
    r"[\[{].*\?": "within brackets or braces, text with a ? needs quotes",
    r"[ \[]\*": "text that begins with a * needs quotes",
}


def printable(name: str) -> str:
    if not name.strip() or not name.isprintable() or len(name) > 100:
        raise ValueError("a name must be 1 to 100 printable characters")
    return name


Name = Annotated[str, AfterValidator(printable)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass
class Document:
    """Every scalar is read as text and converted by the model, so that `no` and `007` stay names
    and `1e-3` becomes a number.
    """

    path: Path
    lines: list[str] = field(default_factory=list)
    line_of: dict[Keys, int] = field(default_factory=dict)

    def at(self, *keys: str | int) -> Location:
        while keys and keys not in self.line_of:
            keys = keys[:-1]
        return self._at_line(self.line_of.get(keys, 0))

    def _at_line(self, index: int) -> Location:
        index = min(index, len(self.lines) - 1)
        return Location(self.path, index + 1, self.lines[index])

    def read(self, model: type[_Model]) -> _Model:
        text = read_text(self.path, FILE_LIMIT).expandtabs(2).replace("\N{NO-BREAK SPACE}", " ")
        self.lines = text.split("\n")
        try:
            root = yaml.compose(text, yaml.SafeLoader)
            content = self._plain(root, ()) if root else None
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            cause = ", ".join(filter(None, (error.context, error.problem)))
            at = self._at_line(mark.line if mark else 0)
            hints = (hint for pattern, hint in _SLIPS.items() if re.search(pattern, at.text))
            raise InputError("; ".join([f"not valid YAML: {cause}", *hints]), at) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position)
            raise InputError("not valid YAML: a control character", self._at_line(line)) from None
        except RecursionError:
            raise InputError("nested too deeply", self.at()) from None
        try:
            return model.model_validate({} if content is None else content)
        except ValidationError as error:
            raise self._explain(error, model) from None

    def _plain(self, node: yaml.Node, keys: Keys) -> Any:
        self.line_of.setdefault(keys, node.start_mark.line)
        if len(self.line_of) > VALUE_LIMIT:
            raise InputError(f"more than the limit of {VALUE_LIMIT:,} values", self.at())
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(each, (*keys, place)) for place, each in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else self._text(node)
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            name = self._text(key)
            if name in own:
                raise InputError(f"'{name}' is given twice", self._at_line(key.start_mark.line))
            self.line_of[*keys, name] = key.start_mark.line
            own[name] = self._plain(value, (*keys, name))
            if name == "<<" and isinstance(own[name], dict):
                merged = own.pop(name)
        return {name: value for name, value in (merged | own).items() if keys or value is not None}

    def _text(self, node: yaml.Node) -> str:
        at = self._at_line(node.start_mark.line)
        if not isinstance(node, yaml.ScalarNode):
            raise InputError("expected a name", at)
        if "\N{REPLACEMENT CHARACTER}" in node.value:
            raise InputError("this is not UTF-8; save the file as UTF-8", at)
        if re.search("[\0\ud800-\udfff]", node.value):
            raise InputError("this escape stands for no character that a name can have", at)
        return unicodedata.normalize("NFC", node.value)

    def _explain(self, error: ValidationError, model: type[BaseModel]) -> InputError:
        # A misspelt key is also a missing one; the misspelling is what to report.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = first["loc"]
        where = ".".join(str(key) for key in keys if isinstance(key, str) and key != "[key]")
        if first["type"] == "extra_forbidden":
            known = _keys_of(model, keys[:-1])
            hint = did_you_mean(str(keys[-1]), known) or f"; the keys here are {', '.join(known)}"
            cause = f"unknown key '{keys[-1]}'{hint}"
        elif first["type"] == "string_type":
            hint = "; text with a colon needs quotes" * isinstance(first["input"], dict)
            cause = f"{where}: expected a name{hint}"
        elif first["type"] in ("tuple_type", "list_type"):
            cause = f"{where}: expected a list, in [brackets]"
        elif first["type"] == "missing":
            cause = (
                f"'{where}' is missing" if isinstance(keys[-1], str) else f"{where}: too few values"
            )
        elif first["type"] in ("model_type", "dict_type"):
            cause = f"{where or 'the file'}: expected keys with values"
        else:
            message = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
            found = f", not '{first['input']}'" if isinstance(first["input"], str) else ""
            cause = f"{where or 'the file'}: {message.partition(', unable')[0]}{found}"
        return InputError(cause, self.at(*keys))


class _AnyKeys(BaseModel, extra="allow"):
    """For a look at a file whose kind is not known yet."""


def has_any_key(path: Path, *keys: str) -> bool:
    return not dict(Document(path).read(_AnyKeys)).keys().isdisjoint(keys)


def _keys_of(annotation: Any, path: Keys) -> list[str]:
    """The keys that are allowed at the end of `path`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return _keys_of(fields[str(path[0])].annotation, path[1:]) if path else [*fields]
    return [key for each in typing.get_args(annotation) for key in _keys_of(each, path[1:])]
