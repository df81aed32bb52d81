"""One short run, whose names are all that a file format might take for something else."""

import csv
from xml.etree import ElementTree

import pytest
from homes import write_scenario
from pages import data_of, in_browser, needs_chromium
from support import needs_ros, rrl_json
from unified_planning.io import PDDLReader

from rrl_ros.rddl.problem import load_problem
from rrl_ros.reports.spreadsheets import write_csv

ROBOT, TABLE, PERSON = "Zoë's $robot", "</script><img src=x>", '"; } ]]> &amp; <!--'
ITEMS = ["=1+1 café", "=1+1 cafe", "__proto__", "机"]


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory, policy_folder):
    folder = tmp_path_factory.mktemp("ma pièce")
    write_scenario(
        folder,
        robots={ROBOT: [0, 0]},
        tables={TABLE: [3, 0]},
        people={PERSON: [0, 2]},
        items=dict.fromkeys(ITEMS, TABLE),
        requests=[{"id": "<b>", "bring": ITEMS[0], "to": PERSON, "within": 500}],
    )
    return folder


@pytest.fixture(scope="module")
def run(run_folder):
    folder, path = run_folder, run_folder / "scenario.yaml"
    options = "--sim", "kinematic", "--time-limit", 9, "--search-time", 0, "--out", folder
    return folder, rrl_json("run", path, *options, status=1)


@needs_ros
def test_the_world_and_the_instance_have_each_item_once(run):
    folder, result = run
    models = [each.get("name") for each in ElementTree.parse(folder / "world.sdf").iter("model")]
    assert len({each for each in models if each.startswith("item_")}) == len(ITEMS)
    problem = load_problem("service_robot", folder / "instance.rddl")
    assert len(problem.objects["obj"]) == len(ITEMS)
    assert [*result["items"]] == ITEMS


@needs_ros
@needs_chromium
def test_the_page_replays_the_run_and_shows_names_as_text(run):
    folder, result = run
    [page] = folder.glob("report-*.html")
    seen = in_browser(
        page,
        """
        const robot = page.querySelector("#map circle").parentNode;
        const xAt = (time) => (scrub(time), robot.transform.baseVal[0].matrix.e);
        const xs = [xAt(0), xAt(9)];
        page.querySelector("#decisions tbody tr").click();
        return {
          xs, clicked: scrubber.valueAsNumber, things: texts("#map g > title"),
          lanes: texts(".lane > span"), failures: texts("#failures tbody tr"),
          decisions: texts("#decisions tbody tr"), headline: texts("h1"),
          strays: page.querySelectorAll("img, main b, [src]").length,
        };
        """,
    )
    assert result["report"] == str(page)
    assert (seen["headline"], seen["strays"], seen["clicked"]) == (["Served 0 of 1"], 0, 0)
    assert seen["xs"][0] == 0 < seen["xs"][1]
    assert sorted(seen["things"]) == sorted([ROBOT, PERSON, *ITEMS])
    assert {ROBOT, f"{ITEMS[0]} → {PERSON}"} <= {*seen["lanes"]}
    assert seen["failures"][-1].endswith(f"(<b>){result['failures'][0]['reason']}")
    assert any(f"move to {TABLE}" in each and " leads " in each for each in seen["decisions"])
    assert len(seen["decisions"]) == len(data_of(page)["story"]["acts"])


def test_the_pddl_has_each_item_once(run_folder):
    rrl_json("allocate", run_folder / "scenario.yaml", "--pddl", run_folder)
    problem = PDDLReader().parse_problem(run_folder / "domain.pddl", run_folder / "problem.pddl")
    assert len([*problem.objects(problem.user_type("item"))]) == len(ITEMS)


def test_a_spreadsheet_takes_no_name_for_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", [["=1+1", "+a", "-a", " @a", 'é, "b"', -1.5, None]])
    [row] = csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8").splitlines())
    assert row == ["'=1+1", "'+a", "'-a", "' @a", 'é, "b"', "-1.5", ""]
