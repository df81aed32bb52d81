"""Rule lists on RDDL, through everything that takes a policy."""

import json

import pytest
from support import LAMPS, problem_of

from rrl_ros.coordination.repertoire import Repertoire, Role, Sort
from rrl_ros.domains import blocks_world, service_robot
from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.rule_lists.reading import parse_rules
from rrl_ros.learning.storage import load, save
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.mind import Mind

EVENING = problem_of(LAMPS)
LIGHTING = "# mine\nwanted(L) -> press(L)\nlit(L), not WANTED(L) -> press(L)\n"


def policy_of(text, problem=EVENING):
    words = infer_vocabulary([problem], (), for_rules=True)
    return Policy.of_rules(words, parse_rules(text, words))


def test_the_first_rule_that_holds_for_a_legal_action_decides():
    agent = policy_of("lit(L) -> press(L)\n" + LIGHTING).agent_for(EVENING)
    assert agent.sample_action({"lit___attic": True, "lit___hall": True}) == {"press___hall": True}
    assert str(agent.explain()) == (
        "press(hall) by rule 1: lit(L) -> press(L); press(porch) only by rule 2"
    )
    assert agent.sample_action({"lit___attic": True}) in (
        {"press___hall": True},
        {"press___porch": True},
    )
    assert "chance chose" in str(agent.explain())


def test_with_no_rule_it_does_nothing_even_if_waiting_is_barred():
    agent = policy_of("lit(L) -> press(L)").agent_for(EVENING)
    assert agent.sample_action({}) == {}
    assert agent.choose(lambda action: action.name == "press")[0] == []


def test_several_actions_at_once_are_those_of_the_earliest_rules():
    problem = problem_of(LAMPS.replace("max-nondef-actions = 1", "max-nondef-actions = 3"))
    agent = policy_of(LIGHTING, problem).agent_for(problem)
    assert agent.sample_action({}) == {"press___hall": True, "press___porch": True}


def test_a_numeric_fluent_is_tested_by_its_range():
    assert policy_of("CHANCE >= 1 -> press(_)").agent_for(EVENING).sample_action({})
    assert not policy_of("CHANCE < 1 -> press(_)").agent_for(EVENING).sample_action({})


def test_a_derived_relation_works_at_any_size():
    problems = [blocks_world.generate(seed, blocks=size) for seed, size in enumerate((4, 12, 12))]
    text = """
        wanted_on(X, Y) -> stack(X, Y)
        Y reaches [x: wanted(x)] along on -> unstack(_, Y)
    """
    assert evaluate(policy_of(text, problems[0]), problems, 3)["success_rate"] == 1


def test_a_robot_follows_the_rules_and_never_changes_them(tmp_path):
    policy = policy_of(LIGHTING)
    for rules, lit in ((policy, "porch"), (policy_of("lit(L) -> press(L)"), "hall")):
        mind, facts = Mind(EVENING, rules, memory=tmp_path), [Ground("lit", ("hall",))]
        for now in range(40):
            assert mind.choose(facts, now).action == Ground("press", (lit,))
            mind.note(facts, now + 0.5, True)
        assert mind.policy == rules


def test_it_comes_back_whole_and_an_edit_counts(tmp_path):
    save(policy := policy_of(LIGHTING), tmp_path)
    assert load(tmp_path) == policy
    assert (tmp_path / "rules.txt").read_text() == LIGHTING
    assert evaluate(load(tmp_path), [EVENING], 2)["mean_return"] == 0 + 1 + 2 * 3 - 1
    (tmp_path / "rules.txt").write_text("always -> noop")
    assert evaluate(load(tmp_path), [EVENING], 2)["mean_return"] == 0
    (tmp_path / "other.txt").write_text("\nalways -> pres(_)")
    with pytest.raises(InputError, match=r"other\.txt:2: there is no action"):
        load(tmp_path / "other.txt")


def test_saving_keeps_rules_that_were_edited_and_only_those(tmp_path):
    save(policy_of("always -> any"), tmp_path)
    save(policy_of(LIGHTING), tmp_path)
    assert not [*tmp_path.glob("rules-*")]
    (tmp_path / "rules.txt").write_text("always -> noop")
    save(policy_of(LIGHTING), tmp_path)
    assert [each.read_text() for each in tmp_path.glob("rules-*")] == ["always -> noop"]


def test_a_manifest_that_is_of_neither_kind_is_refused(tmp_path):
    save(policy_of(LIGHTING), tmp_path)
    content = json.loads((tmp_path / "policy.json").read_text())
    (tmp_path / "policy.json").write_text(json.dumps(content | {"method": "lq"}))
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path)


def test_a_fleet_bids_by_what_the_rules_do():
    problem = service_robot.generate(0)
    fetching = """
        wanted_object_at(O, W), robot_at(R, W) -> put_down(R, O)
        holding(R, O), wanted_object_at(O, W) -> move(R, _, W)
        wanted(O) -> pick_up(_, O)
        emptyhand(R), object_at(O, W), wanted(O) -> move(R, _, W)
        always -> localise(_)
    """
    repertoire = Repertoire(policy_of(fetching, problem), tuple(problem.domain.fluents))
    plan = repertoire.plans(Sort.TABLE, Sort.TABLE)[Role.START]
    assert [each.skill for each in plan] == ["move", "pick_up", "move", "put_down"]
    assert repertoire.plans(Sort.TABLE, Sort.PERSON)[Role.START] == ()
