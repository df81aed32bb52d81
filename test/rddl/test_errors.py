import pytest
from support import LAMPS, problem_of

from rrl_ros.errors import InputError
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("else lit(?l)", "else lti(?l)", 11, "undeclared fluent 'lti'; did you mean 'lit'?"),
        ("else lit(?l)", "else lit(?l, ?l)", 11, "'lit' takes 1 argument, not 2"),
        ("else lit(?l)", "else lit(?m)", 11, "the variable '?m' is not bound"),
        ("else lit(?l)", "else CHANCE", 11, "the CPF of 'lit' must be bool, not real"),
        ("else lit(?l)", "else lit'(?l)", 11, "cycle: lit needs lit"),
        ("(CHANCE)", "(CHANSE)", 11, "did you mean 'CHANCE'?"),
        ("(CHANCE)", "(1 + CHANCE)", 11, "probability is outside [0, 1]"),
        ("0.5 * press", "1 / (CHANCE - 1) * press", 13, "the reward has no value: a division by zero"),
        ("(CHANCE)", "(CHANCE-1)", 11, "a minus sign needs spaces"),
        ("(CHANCE)", "(CHANCE-0.5)", 11, "a minus sign needs spaces"),
        ("(CHANCE)", "(CHANCE != 1)", 11, "not equal is ~="),
        ("(CHANCE)", "(CHANCE = 1)", 11, "a comparison is =="),
        ("(CHANCE)", "(Binomial(0.5, 1))", 11, "the number of trials must be int"),
        (" then ~lit(?l) ^ Bernoulli(CHANCE)", "\nthen Bernoulli(2)", 12, "the probability is outside"),
        ("0.5 * press", "mod[1e17, 7] * press", 13, "above 2^53"),
        ("0.5 * press", "sum_{?v : lamp} " * 70 + "press", 13, "variables are in scope"),
        ("lit'(?l) =", "lit(?l) =", 11, "write lit'"),
        ("lit'(?l) =", "// ", 7, "the state-fluent 'lit' has no CPF"),
        ("WANTED(lamp)", "WANTED(lamb)", 4, "unknown type 'lamb'; did you mean 'lamp'?"),
        ("state-fluent", "observ-fluent", 7, "partial observability"),
        ("action-fluent, bool, default = false", "action-fluent, real, default = 0", 8, "continuous actions"),
        ("action-preconditions", "action-precondition", 14, "did you mean 'action-preconditions'?"),
        ("~BROKEN(?l)]", "Bernoulli(0.5)]", 15, "cannot depend on chance"),
        ("press(?l) => ~BROKEN(?l)", "~lit(?l)", 15, "the initial state of 'evening' breaks"),
        ("WANTED(porch)", "WANTED(porhc)", 21, "did you mean 'porch'?"),
        ("WANTED(porch)", "WANTED(porch) = 3", 21, "must be bool, not int"),
        ("WANTED(porch)", "~WANTED(hall)", 21, "two different values"),
        ("{ lit(attic)", "{ WANTED(attic)", 26, "is a non-fluent, not a state-fluent"),
        ("porch, attic", "porch, hall", 20, "the object 'hall' is given twice"),
        ("= wiring", "= wirng", 25, "did you mean 'wiring'?"),
        ("horizon = 5;", "horizon = 5", 29, "expected ';'"),
        ("horizon = 5", "horizon = 0.5", 28, "horizon must be a whole number"),
        ("else lit(?l)", "else " + "~" * 1100 + "lit(?l)", 11, "nested deeper than the limit"),
    ],
)  # fmt: skip
def test_an_error_names_the_line_and_the_cause(right, wrong, line, cause):
    text = LAMPS.replace(right, wrong, 1)
    with pytest.raises(InputError) as raised:
        play_baseline(Simulator(problem_of(text)), 20, random=True)
    assert str(raised.value).startswith(f"test.rddl:{line}: ")
    assert cause in raised.value.cause
    assert text.split("\n")[line - 1].strip()[:40] in str(raised.value)


@pytest.mark.parametrize(
    "nested",
    ["abs[" * 990 + "0.5" + "]" * 990, "(" + "if (lit(hall)) then 0.5 else " * 990 + "0.5)"],
    ids=["abs", "else if"],
)
def test_nesting_up_to_the_limit_works(nested):
    assert Simulator(problem_of(LAMPS.replace("0.5", nested))).step([1]) == -0.5


def test_a_grounding_past_the_limit_is_refused_before_it_is_built():
    many = ", ".join(f"?v{n} : lamp" for n in range(20))
    with pytest.raises(InputError, match="groundings"):
        Simulator(problem_of(LAMPS.replace("sum_{?l : lamp}", f"sum_{{?l : lamp, {many}}}")))
