"""The dinner example, with changes."""

import shutil

from rrl_ros.files import bundled


def dinner(folder, **edits):
    """Each edit is a file's stem, with pairs of an old text and a new one. Gives the scenario and
    the mapping.
    """
    shutil.copytree(bundled("examples/dinner"), folder, dirs_exist_ok=True)
    for stem, pairs in edits.items():
        path = next(folder.glob(f"{stem}.*"))
        text = path.read_text(encoding="utf-8")
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")
    return folder / "scenario.yaml", folder / "mapping.yaml"


NO_WATER = {
    "problem": [" (served water)", ""],
}
