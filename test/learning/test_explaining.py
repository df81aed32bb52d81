import pytest
from support import LAMPS, problem_of

from rrl_ros.domains.service_robot import generate
from rrl_ros.errors import InputError
from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.base_features import BIAS
from rrl_ros.learning.explaining.rules import rules_of
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.settings import Settings, Td
from rrl_ros.learning.training import train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.logic.literals import Literal

PROBLEM = problem_of(LAMPS)
PRESS = {BIAS: -0.5, frozenset({Literal("WANTED", (0,)), Literal("lit", (0,), True)}): 2.0}
BY_HAND = Policy(
    infer_vocabulary([PROBLEM], ()), (Approximation.of_rules([{BIAS: 7.0}, {BIAS: 0.0}, PRESS]),)
)


def test_the_rules_of_each_action():
    assert rules_of(BY_HAND) == {
        "press(?lamp)": [(2.0, "WANTED(?lamp) and not lit(?lamp)"), (-0.5, "always")]
    }


def test_why_this_and_why_not_that():
    agent = BY_HAND.agent_for(PROBLEM)
    agent.sample_action({"lit___hall": True})
    assert str(agent.explain()) == (
        "press(porch) leads noop by 1.5 (press(porch) +2: WANTED(porch) and not lit(porch))"
    )
    assert agent.explain().values == {"press(porch)": 8.5, "noop": 7, "press(hall)": 6.5}
    for name in ("press___hall", {"press___hall": True}):
        assert agent.explain(name).comparisons[0].lead == 2
    assert (
        str(agent.explain("press( attic )"))
        == "press(attic) is illegal here, would change nothing, or risks a dead end"
    )
    with pytest.raises(InputError, match=r"did you mean 'press\(hall\)'"):
        agent.explain("press(hal)")


def test_a_plateau_and_a_terminal_state_are_named():
    agent = BY_HAND.agent_for(PROBLEM)
    assert agent.explain().notes == ["a plateau: no rule tells apart press(hall), press(porch)"]
    assert agent.sample_action({"lit___hall": True, "lit___porch": True}) == {}
    assert "terminal state" in str(agent.explain())


def assert_the_rules_add_up(agent, steps):
    for _ in range(steps):
        actions, _ = agent.choose()
        for rival in agent.explain().values:
            for each in agent.explain(rival).comparisons:
                own, rivals = (
                    sum(rule.weight for rule in side) for side in (each.own, each.rivals)
                )
                assert own - rivals == pytest.approx(each.lead, abs=1e-9)
        agent.simulator.step(actions)


def test_the_rules_account_for_the_whole_lead(policy):
    assert_the_rules_add_up(policy.agent_for(generate(3)), 25)


def test_each_member_of_an_ensemble_has_its_say():
    settings = Settings(learner="td", episodes=200, td=Td(approximation="ensemble"))
    agent = train([PROBLEM], settings).policy.agent_for(PROBLEM)
    assert "the ground approximation prefers press" in agent.explain().notes[-1]
    assert_the_rules_add_up(agent, 2)
