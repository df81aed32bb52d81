import pytest
from support import LAMPS

from rrl_ros.domains.service_robot import Errand, job
from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.rddl.problem import load_problem
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.writer import instance_text

DOMAIN, REST = LAMPS.split("non-fluents wiring")
INLINE = DOMAIN + """instance evening {
    objects { lamp : {hall, porch, attic}; };
    non-fluents { WANTED(hall); WANTED(@porch) = true; BROKEN(attic); ~BROKEN(hall); };
    init-state { lit(attic); }; horizon = 5; max-nondef-actions = 1;
}"""  # fmt: skip


def returns(path):
    return play_baseline(Simulator(load_problem(path, path)), 30, random=True)[0].tolist()


@pytest.mark.parametrize(
    "saved",
    [
        LAMPS.replace("\n", "\r\n").encode(),
        LAMPS.replace("\n", "\r").replace("{\r", "{ // old Mac\r").encode(),
        LAMPS.encode("utf-8-sig"),
        LAMPS.replace("    ", "\t").encode(),
        LAMPS.replace("    ", "\N{NO-BREAK SPACE}").encode(),
        ("// лампы, 電灯\n" + LAMPS).encode(),
        ("// café \N{EURO SIGN}\n" + LAMPS).encode("cp1252"),
        LAMPS.replace("- 0.5", "+ -5e-1").replace("= 1.0", "= +1.").encode(),
        LAMPS.replace("cpfs {", "state-invariants { }; cpfs {").encode(),
        LAMPS.replace("=> ~BROKEN(?l)", "=> ~BROKEN(?l) ^ ?l ~= attic ^ BROKEN(@attic)").encode(),
        ("non-fluents wiring" + REST + DOMAIN).encode(),
        INLINE.encode(),
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_plays_like_the_clean_one(tmp_path, saved):
    (clean := tmp_path / "clean.rddl").write_text(LAMPS)
    (other := tmp_path / "my lamps.rddl").write_bytes(saved)
    assert returns(other) == returns(clean)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "expected one domain"),
        (LAMPS[:400].encode(), "ends too soon"),
        (LAMPS.encode("utf-16"), "save it as UTF-8"),
        (b" " * (17 << 20), "limit of 16 MB"),
    ],
    ids=["empty", "truncated", "utf-16", "huge"],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, content, cause):
    (path := tmp_path / "bad.rddl").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_problem(path, path)


def test_any_names_can_be_written_as_an_instance(tmp_path):
    items = {"café mug": "if", "cafe_mug": "Zoë", "7; }": "if", "茶": "if"}
    problem = job("move", ["if"], ["Zoë"], items, [Errand("茶", "Zoë", "Zoë")])
    (path := tmp_path / "instance.rddl").write_text(instance_text(problem))
    again = load_problem(bundled("rddl/service_robot/domain.rddl"), path)
    assert Simulator(again).state.tolist() == Simulator(problem).state.tolist()
