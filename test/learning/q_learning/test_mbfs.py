"""Model-based feature selection, with the worked examples of Ng §4.3.1 and appendix B."""

import pytest
from support import LAMPS, bundled_problem, problem_of

from rrl_ros.learning.base_features import first_order_atoms
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_function import is_active
from rrl_ros.learning.q_learning.dependencies import Dependencies
from rrl_ros.learning.q_learning.mbfs import Selection, neighbours
from rrl_ros.learning.settings import Mbfs, Settings, Td
from rrl_ros.learning.training import train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.logic.literals import Literal

RECON = bundled_problem("recon/rc3")
PICTURE = "useToolOn(rover, camera, rock2)"
NEEDED = {"agentAt(rover, x2y2)", "damaged(camera)", "lifeDetected(rock2)", "pictureTaken(rock2)"}


def selection(problem, nu, hidden=()):
    return Selection([Task(problem, infer_vocabulary([problem], hidden))], [problem], nu)


def facts(problem, action, nu, hidden=()):
    return {*map(str, selection(problem, nu, hidden).facts[action])}


def test_examples_40_and_41_a_picture_needs_its_effect_its_precondition_and_its_reward():
    assert facts(RECON, PICTURE, 2) == NEEDED


def test_example_29_the_selected_facts_are_lifted():
    vocabulary, selected = infer_vocabulary([RECON], ()), selection(RECON, 0)
    block = [*vocabulary.blocks].index("useToolOn")
    atoms = first_order_atoms(vocabulary, vocabulary.blocks["useToolOn"], {"agent"})
    kept = {each for each in atoms if selected.keeps(block, each)}
    assert kept > {
        Literal("agentAt", (0, "pos")), Literal("damaged", (1,)), Literal("lifeDetected", (2,)),
        Literal("pictureTaken", (2,)), Literal("HAZARD", ("pos",)),
    }  # fmt: skip
    assert not kept & {Literal("damaged", ("tool",)), Literal("pictureTaken", ("obj",))}


def test_each_step_of_nu_follows_algorithms_13_and_14():
    # Action 1 reads 0 and sets 1. Then 2 follows 1, and 3 follows 2. Action 2 reads 1 and 4.
    graphs = Dependencies({1: 0b1, 2: 0b10010}, {1: 0b10, 2: 0}, [0, 0, 0b10, 0b100, 0])
    assert [neighbours(graphs, nu)[1] for nu in range(4)] == [0b1, 0b11, 0b111, 0b11111]


def test_a_hidden_fact_does_not_show_in_what_is_selected():
    problem = bundled_problem("robot_inspection/ri1")
    place = problem.objects["waypoint"][0]
    seen, blind = (facts(problem, f"survey(rover, {place})", 1, e) for e in ((), ["OBJECT_AT"]))
    assert seen < blind >= {f"object_found({each})" for each in problem.objects["obj"]}


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_ground_action_reads_only_what_the_given_model_selects(is_linked):
    problem = problem_of(LAMPS)
    model = problem_of(LAMPS.replace("Bernoulli(CHANCE)", "lit(attic)")).domain
    settings = Settings(
        learner="td", episodes=8, td=Td(approximation="ground", mbfs=Mbfs(nu=1), discovery="none")
    )
    policy = train([problem], settings, model=model if is_linked else None).policy
    player = policy.player(problem)
    assert player.task.simulator.names.label(player.appraise()[0][0]) == "press(hall)"
    active = [n for n in range(7) if is_active(player.estimators[0], player.options, 0, n)]
    assert active == [0, 2, 5][: 2 + is_linked]  # the bias, not lit(hall), lit(attic)
