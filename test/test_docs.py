"""The tutorials work as they are written, and the manual's links lead somewhere."""

import re
import subprocess

import pytest
from support import ROOT, needs_ros

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.usefixtures("policy_folder")
@pytest.mark.parametrize(
    ("page", "said"),
    [
        ("domain", "water___b"),
        pytest.param("building", "Served 1 of 1 with 0 collisions", marks=needs_ros),
        pytest.param("fleet", "Served 3 of 3 with 0 collisions", marks=needs_ros),
    ],
)
def test_a_tutorial(page, said, tmp_path):
    """A block that is no command is a file, which its first line names."""
    output = ""
    for language, text in BLOCK.findall((ROOT / f"docs/tutorials/{page}.md").read_text()):
        if language == "sh":
            done = subprocess.run(
                ["sh", "-ec", text], cwd=tmp_path, capture_output=True, text=True, timeout=600
            )
            assert done.returncode == 0, done.stdout + done.stderr
            output += done.stdout
        else:
            (tmp_path / text.split()[1]).write_text(text)
    assert said in output


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(
            r"\]\(([^)#:]*)#?([^):]*)\)", BLOCK.sub("", page.read_text())
        ):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken
