from math import inf

import pytest
from support import bundled_problem, problem_of

from rrl_ros.errors import InputError
from rrl_ros.learning.base_features import literals_for
from rrl_ros.learning.rule_lists.derived import derived_relations
from rrl_ros.learning.rule_lists.reading import parse_rules, read_rules
from rrl_ros.learning.rule_lists.rules import Rule
from rrl_ros.learning.rule_lists.writing import file_text, rule_text
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.logic.literals import Literal

KITCHEN = """
domain kitchen {
    types { pot : object; cook : object; heat : {@low, @high}; };
    pvariables {
        SECRET(pot) : { non-fluent, bool, default = false };
        ORDER(cook, pot) : { non-fluent, bool, default = false };
        on-top(pot, pot) : { state-fluent, bool, default = false };
        has(cook, pot) : { state-fluent, bool, default = false };
        level(pot) : { state-fluent, real, default = 0 };
        flame(pot) : { state-fluent, heat, default = @low };
        take(cook, pot) : { action-fluent, bool, default = false };
        swap(pot, pot) : { action-fluent, bool, default = false };
        turn(pot) : { action-fluent, heat, default = @low };
    };
    cpfs {
        on-top'(?a, ?b) = on-top(?a, ?b) | swap(?a, ?b);
        has'(?c, ?p) = has(?c, ?p) | take(?c, ?p);
        level'(?p) = level(?p) + 1;
        flame'(?p) = turn(?p);
    };
    reward = sum_{?c : cook, ?p : pot} [ORDER(?c, ?p) ^ has(?c, ?p)];
}
non-fluents menu { domain = kitchen; objects { pot : {a, b}; cook : {c}; }; non-fluents { ORDER(c, a); }; }
instance lunch { domain = kitchen; non-fluents = menu; max-nondef-actions = 1; horizon = 5; discount = 1.0; }
"""
WORDS = infer_vocabulary([problem_of(KITCHEN)], ["SECRET"], for_rules=True)


def rule(text):
    (one,) = parse_rules(text, WORDS).rules
    return one


@pytest.mark.parametrize(
    "text",
    [
        "always -> any",
        "always -> noop",
        "not wanted(any pot) -> noop",
        "wanted_has(Cook, Pot) -> take(Cook, Pot)",
        "on-top(Pot, Pot2), wanted(Pot2), not has(_, Pot) -> take(_, Pot)",
        "on-top(Pot, G1) -> take(G0, Pot)",
        "Pot != G1 -> take(_, Pot)",
        "Pot != Pot2 -> swap(Pot, Pot2)",
        "-1.5 <= level(Pot) <= 3, not level(Pot2) >= 1e-07 -> swap(Pot, Pot2)",
        "0 < level(Pot) < 2.5, level(Pot2) > 3 -> swap(Pot, Pot2)",
        "level(Pot) != 2 -> take(_, Pot)",
        "flame(Pot) != @high, Heat = @high -> turn(Pot, Heat)",
        "total[on-top(_, Pot)] >= 7 -> take(_, Pot)",
        "has(Cook, Pot), Pot reaches [x: wanted(x)] along on-top -> take(Cook, _)",
    ],
)
def test_a_rule_is_written_as_it_was_read(text):
    written = rule_text(rule(text), WORDS)
    assert rule(written) == rule(text)
    assert sorted(written) == sorted(text)


@pytest.mark.parametrize("name", ["recon/rc3", "blocks_world/on5", "triangle_tireworld/tt3"])
def test_every_derived_relation_can_be_read_back(name):
    words = infer_vocabulary([bundled_problem(name)], (), for_rules=True)
    concepts = derived_relations(words)
    rules = [
        Rule(action, frozenset({each}))
        for action, signature in words.blocks.items()
        for literal in literals_for(signature, concepts, words)[::3]
        for each in (literal, literal.opposite)
    ][:1000]
    assert len(rules) > 50
    assert parse_rules(file_text(rules, words), words).rules == tuple(rules)


def test_strict_bounds_leave_their_number_out():
    ((low, high),) = (each.bounds for each in rule("1 < level(P) < 2 -> take(_, P)").conditions)
    assert 1 < low < 1.0001 and 1.9999 < high < 2
    assert rule("level(P) >= 2 -> take(_, P)").conditions == {
        Literal("level", (1,), bounds=(2, inf))
    }


def test_a_file_as_it_is_typed_reads_like_a_clean_one(tmp_path):
    clean = "has(C, P), level(P) <= 2, not on-top(_, P) -> take(C, P)\nalways -> noop\n"
    typed = "\ufeff# café\r\n\r\n\thas( C,P ) ,level(P)\xa0≤ 2,not\ton-top(?, P)→take (C, P). // why \r\n-> noop;  "
    (file := tmp_path / "rules.txt").write_bytes(typed.encode())
    assert read_rules(file, WORDS).rules == parse_rules(clean, WORDS).rules
    assert [each.line for each in read_rules(file, WORDS).sources] == [3, 4]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("has(C, P)", "conditions -> action"),
        ("always -> tak(C, P)", "did you mean 'take'"),
        ("always -> take(C)", r"take\(cook, pot\) takes 2 arguments, not 1"),
        ("hass(C, P) -> take(C, P)", "did you mean 'has'"),
        ("has(P, C) -> take(C, P)", "cannot be both"),
        ("has(C, a) -> take(C, _)", "'a' is neither a variable"),
        ("has(C, Pp) -> take(C, P)", "Pp appears only once"),
        ("not has(C, Q), not on-top(Q, P) -> take(C, P)", "only after 'not'"),
        ("has(C, P -> take(C, P)", "brackets"),
        ("has(C, P) on-top(P, _) -> take(C, P)", "cannot make sense"),
        ("has(C, P) or wanted(P) -> take(C, P)", "write a rule each"),
        ("has(C, P) and wanted(P) -> take(C, P)", "commas between them"),
        ("~wanted(P) -> take(_, P)", "write 'not'"),
        ("wanted(Pot) -> take(_, Pto)", "Pot is in neither the action nor a fact"),
        ("has(C, P),, -> take(C, P)", "comma"),
        ("SECRET(P) -> take(_, P)", "hidden"),
        ("level(P) -> take(_, P)", "is a number"),
        ("has(C, P) > 1 -> take(C, P)", "true or false"),
        ("3 <= level(P) <= 2 -> take(_, P)", "empty"),
        ("level(P) <= 1e999 -> take(_, P)", "too large"),
        ("flame(P) = @hihg -> take(_, P)", "did you mean '@high'"),
        ("has(G7, P) -> take(_, P)", "no object G7"),
        ("C = P -> take(C, P)", "not a cook"),
        ("P reaches [x: wanted(x)] along ontop -> take(_, P)", "did you mean .* along on-top"),
        (", ".join(f"level(P) >= {n}" for n in range(40)) + " -> take(_, P)", "at most 32"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(text, cause):
    with pytest.raises(InputError, match=f"mine.txt:3: .*{cause}"):
        parse_rules(f"# remark\nalways -> noop\n{text}\n", WORDS, "mine.txt")


def test_variables_may_be_written_as_in_rddl():
    assert rule("has(?cook, ?), wanted(?P) → take(?cook, ?P)") == rule(
        "has(C, _), wanted(P) -> take(C, P)"
    )


def test_a_file_without_rules_is_a_mistake():
    with pytest.raises(InputError, match="no rule here"):
        parse_rules("# always -> noop\n", WORDS)
