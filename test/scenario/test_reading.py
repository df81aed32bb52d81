import numpy as np
import pytest
from homes import write_map
from PIL import Image
from support import SHARED, needs_shared

from rrl_ros.errors import InputError
from rrl_ros.scenario.maps import read_map
from rrl_ros.scenario.scenario import read_scenario

SCENARIO = """\
map: map.yaml
robots:
  tiago: {at: [1, 1, 0]}
tables:
  desk: [1, 3]
people:
  ana: [3, 2]
items:
  mug: desk
requests:
  - {by: ana, bring: mug, to: ana}
"""


@pytest.fixture
def read(tmp_path):
    """Two rooms of 4 m with no door between them, and an unknown patch around (3.5, 3.5)."""
    grid = np.full((160, 80), 254)
    grid[80:84], grid[64:76, 64:76] = 0, 205
    write_map(tmp_path, grid)

    def read(content):
        (path := tmp_path / "scenario.yaml").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_scenario(path)

    return read


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("[1, 3]", "[4, 3]", 5, "table 'desk' is inside a wall"),
        ("[1, 3]", "[3.5, 3.5]", 5, "table 'desk' is in space that the map marks as unknown"),
        ("[1, 3]", "[40, 3]", 5, "table 'desk' is off the map"),
        ("[1, 3]", "[6, 3]", 5, "table 'desk' cannot be reached"),
        ("[1, 3]", "{at: [1, 3], size: [1, 1, 1.6]}", 5, "table 'desk' is out of the arm's reach"),
        ("[1, 3]", "{at: [1, 3], size: [1, -1, 1]}", 5, "greater than 0"),
        ("[1, 3]", "[1]", 5, "a position is [x, y]"),
        ("[1, 3]", "[1, north]", 5, "not 'north'"),
        ("[1, 3]", "[1, nan]", 5, "finite"),
        ("[3, 2]", "[6, 2]", 7, "person 'ana' cannot be reached"),
        ("[3, 2]", "[1, 3]", 7, "person 'ana' overlaps 'desk'"),
        ("[1, 1, 0]", "[3.8, 1, 0]", 3, "robot 'tiago' is too close to a wall"),
        ("[1, 1, 0]}", "[1, 1, 0]}\n  twin: [1.4, 1]", 3, "robot 'tiago' is too close to 'twin'"),
        ("[1, 1, 0]}", "[1, 1, 0], sped: 1}", 3, "unknown key 'sped'; did you mean 'speed'?"),
        ("mug: desk", "mug: dsek", 9, "no table or person called 'dsek'; did you mean 'desk'?"),
        ("mug: desk", "mug: desk\n  mug: ana", 10, "'mug' is given twice"),
        ("mug: desk", "ana: desk", 9, "already used under 'people'"),
        ("by: ana", "by: Anna", 11, "did you mean 'ana'?"),
        ("by: ana", "by: desk", 11, "it is listed under 'tables'"),
        ("bring: mug, ", "", 11, "'requests.bring' is missing"),
        ("people:", "humans:", 6, "the keys here are map, robots, tables, furniture, people"),
        ("mug: desk", "mug: [1, 1]", 9, "items.mug: expected a name"),
        ("[1, 1, 0]", "[1, 1, 90]", 3, "90 degrees is 1.57"),
        ("people:", "peple:", 6, "did you mean 'people'?"),
        ("map.yaml", "mop.yaml", 1, "there is no map at"),
        ("map.yaml", "map.pgm", 1, "not its image"),
        ("  ana: [3, 2]", "  ana: [3, 2]]", 7, "not valid YAML"),
        ("mug: desk", "mug: desk\n" + "".join(f"  cup{n}: desk\n" for n in range(20)), 5, "may have to hold 21"),
    ],
)  # fmt: skip
def test_a_refusal_names_the_line_the_thing_and_the_cause(read, right, wrong, line, cause):
    with pytest.raises(InputError) as raised:
        read(SCENARIO.replace(right, wrong, 1))
    assert cause in raised.value.cause
    assert raised.value.at.line == line


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("{at: 5}", "a fault has exactly one of miss, drop, move, walk, obstacle, kidnap"),
        ("{drop: mug, kill: desk}", "a fault has exactly one of"),
        ("{dorp: mug}", "did you mean 'drop'?"),
        ("{miss: mug}", "should be 'grasp', not 'mug'"),
        ("{miss: grasp, chance: 20}", "less than or equal to 1"),
        ("{drop: mgu}", "there is no item called 'mgu'; did you mean 'mug'?"),
        ("{drop: mug, until: 9}", "'until' does not go with 'drop'"),
        ("{move: mug}", "'move' needs 'to'"),
        ("{move: mug, to: attic}", "there is no table or person called 'attic'"),
        ("{move: mug, to: [1, 3]}", "move: [1, 3] overlaps 'desk'"),
        ("{move: ana, to: desk}", "no item called 'ana'; it is listed under 'people'"),
        ("{walk: ana, to: desk}", "'walk' goes to a position"),
        ("{walk: ana, to: [6, 2]}", "walk: person 'ana' cannot be reached"),
        ("{walk: ana, to: [1]}", "a position is [x, y]"),
        ("{obstacle: [4.1, 2]}", "obstacle: [4.1, 2] is inside a wall"),
        ("{obstacle: [2, 1], size: [1, 1, 0.1]}", "greater than or equal to 0.2"),
        ("{kidnap: tiago, to: [6, 2]}", "cut off from the start"),
        ("{kidnap: tiago, to: [3, 2]}", "overlaps 'a person'"),
        ("{kidnap: tiago, to: [2, 1, 90]}", "90 degrees is 1.57"),
        ("{silence: sonar}", "should be 'camera', 'laser' or 'joints'"),
        ("{silence: laser, at: 9, until: 4}", "'until' must be later than 'at'"),
        ("{kill: referee}", "one of action_servers, perception"),
    ],
)
def test_a_fault_that_cannot_happen_is_refused_at_its_line(read, fault, cause):
    with pytest.raises(InputError) as raised:
        read(f"{SCENARIO}faults:\n  - {{miss: grasp, at: 99}}\n  - {fault}\n")
    assert cause in raised.value.cause
    assert raised.value.at.line == 14


def test_the_roster_is_true_or_false(read):
    assert read(SCENARIO + "roster: no").site.briefing.people == ()
    with pytest.raises(InputError, match="roster: should be a valid boolean, not 'ana'"):
        read(SCENARIO + "roster: ana")


@pytest.mark.parametrize(
    "saved",
    [
        SCENARIO.replace("\n", "\r\n").encode("utf-8-sig"),
        SCENARIO.replace("\n  ", "\n\t").replace(": ", ":\t"),
        ("# caf\xe9\n" + SCENARIO).encode("cp1252"),
        SCENARIO.replace("[1, 3]", "[+1., 30e-1]").replace("map.yaml", ".\\map.yaml"),
        SCENARIO.replace(": ", ":\N{NO-BREAK SPACE}"),
        "---\n" + SCENARIO + "furniture:\n",
    ],
    ids=range(6),
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, saved):
    assert read(saved).truth == read(SCENARIO).truth


def test_legs_and_noise_under_a_table_are_no_wall(read, tmp_path):
    grid = np.full((80, 80), 254)
    grid[16:25:8, 56:65:8], grid[20, 60] = 0, 205
    write_map(tmp_path, grid)
    assert not read(SCENARIO).site.floor.walls.any()


def test_someone_who_blocks_a_corridor_is_named(read, tmp_path):
    grid = np.full((160, 80), 254)
    grid[40:120], grid[40:120, 8:32] = 0, 254
    write_map(tmp_path, grid)
    text = SCENARIO.replace("[3, 2]", "[4, 0.85]")
    assert read(text).truth.people["ana"][:2] == (4, 0.85)
    with pytest.raises(InputError, match="table 'desk' cannot be reached: 'ana' is in the way"):
        read(text.replace("[1, 3]", "[7, 3]"))


def test_names_that_yaml_would_turn_into_values_stay_names(read):
    scenario = read(SCENARIO.replace("ana", "no").replace("desk", "007").replace("mug", "1.50"))
    assert (scenario.site.briefing.people, scenario.site.briefing.items) == (
        ("no",),
        {"1.50": "007"},
    )


def test_aliases_cannot_blow_a_file_up(read):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(9))
    with pytest.raises(InputError, match="limit of 200,000 values"):
        read("l0: &l0 [x]\n" + levels)


def test_the_site_tells_nothing_of_where_people_are_or_what_they_want(read, tmp_path):
    def site_files(text, name):
        read(text).site.save(tmp_path / name)
        return (tmp_path / name / "briefing.json").read_text()

    other = SCENARIO.replace("[3, 2]", "[3, 1.5]").replace("to: ana", "to: desk")
    other += "faults: [{obstacle: [2, 1]}, {walk: ana, to: [2.5, 2.5]}]"
    assert site_files(SCENARIO, "one") == site_files(other, "other")


@pytest.mark.parametrize(
    ("pixels", "keys"),
    [
        ([0, 205, 254], ""),
        ([255, 50, 1], "negate: 1"),
        ([100, 255, 0], "mode: raw"),
        ([(0, 0, 0, 255), (255, 255, 255, 0), (255, 250, 255, 255)], "mode: scale\nextra: key"),
    ],
)
def test_a_map_is_read_as_nav2_reads_it(tmp_path, pixels, keys):
    """One column of three pixels: from the top, a wall, unknown and free."""
    Image.fromarray(np.uint8(pixels)[:, None]).save(tmp_path / "my map.png")
    (tmp_path / "map.yaml").write_text(
        f"image: my map.png\nresolution: 1\norigin: [5, 0, 1.5708]\n{keys}"
    )
    floor = read_map(tmp_path / "map.yaml")
    cells = tuple(floor.nearest_cells([(2.5, 0.5), (3.5, 0.5), (4.5, 0.5)]).T)
    assert floor.walls[cells].tolist() == [True, False, False]
    assert floor.free[cells].tolist() == [False, False, True]


def test_a_damaged_image_is_named(read, tmp_path):
    (tmp_path / "map.pgm").write_bytes(b"P5 160 80 255 abc")
    with pytest.raises(InputError, match=r"map.yaml:1: cannot read the image"):
        read(SCENARIO)


@needs_shared
@pytest.mark.parametrize(("name", "wishes"), [("depot", 6), ("depot_fleet", 7)])
def test_the_depot_scenarios_are_accepted(name, wishes):
    assert len(read_scenario(SHARED / f"scenarios/{name}.yaml").truth.wishes) == wishes
