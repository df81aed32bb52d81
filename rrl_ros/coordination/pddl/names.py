"""PDDL's names have only ASCII letters, digits, - and _, and know no case."""

import re
from collections.abc import Iterable
from unicodedata import combining, normalize


def plain(name: str) -> str:
    """`Zoë's Table` and `zoe_s_table` both give `zoe-s-table`."""
    letters = "".join(each for each in normalize("NFKD", name.casefold()) if not combining(each))
    return "-".join(re.findall("[a-z0-9]+", letters))


def distinct(kind: str, names: Iterable[str]) -> list[str]:
    """Neither a keyword nor a name of the exported domain has an underscore."""
    counts: dict[str, int] = {}
    found = []
    for stem in map(plain, names):
        counts[stem] = count = counts.get(stem, 0) + 1
        found.append(f"{kind}_{stem}" + f"_{count}" * (count > 1))
    return found
