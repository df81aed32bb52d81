"""Generated expressions, as the reward: both of our engines against pyRDDLGym."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import problem_of

from rrl_ros.errors import InputError
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.writer import formula_text

DOMAIN = """domain d {{
    types {{ t : object; hue : {{@red, @green, @blue}}; }};
    pvariables {{
        W(t) : {{ non-fluent, real, default = 0.5 }};
        K(hue) : {{ non-fluent, int, default = 2 }};
        R(t, t) : {{ non-fluent, bool, default = false }};
        p(t) : {{ state-fluent, bool, default = false }};
        n(t) : {{ state-fluent, int, default = 1 }};
        c(t) : {{ state-fluent, hue, default = @red }};
        a : {{ action-fluent, bool, default = false }};
    }};
    cpfs {{
        p'(?x) = exists_{{?y : t}} [R(?y, ?x) ^ p(?y)];
        n'(?x) = n(?x) + 3 * p(?x) - 1;
        c'(?x) = if (p(?x)) then @blue else if (c(?x) == @blue) then @green else @red;
    }};
    reward = sum_{{?x : t, ?y : t}} [W(?x) * W(?y) * ({})];
}}
"""
INSTANCE = """non-fluents f { domain = d; objects { t : {o1, o2, o3}; };
    non-fluents { W(o1) = 1.25; W(o2) = -3.0; K(@blue) = -1; R(o1, o2); R(o2, o3); R(o3, o1); R(o3, o3); };
}
instance i { domain = d; non-fluents = f; init-state { p(o1); n(o2) = -2; };
    max-nondef-actions = 1; horizon = 5; discount = 1.0; }
"""


LEAVES = {
    "B": ["p(?x)", "p(?y)", "p'(?x)", "R(?x, ?y)", "(?x == ?y)", "a", "true", "false"],
    "N": ["n(?x)", "n(?y)", "W(?y)", "K(c(?x))", "K(@blue)", "0", "1", "2", "0.5"],
    "H": ["c(?x)", "c'(?y)", "@red", "@blue"],
}
FORMS = {
    "B": [
        "~B", "(B ^ B | B)", "(B => B <=> B)", "(B & B)", "(N < N)", "(N >= N + N)", "(N ~= N)",
        "(c(?y) == H)", "(if (B) then B else B)", "(exists_{?z : t} [R(?x, ?z) ^ p(?z) | B])",
        "(forall_{?z : t} [p(?z) => B])",
    ],
    "N": [
        "(N + N * N)", "(N - N - N)", "(N / 4)", "(-N)", "(B + B + N)", "(B * N)", "min[N, N]",
        "max[N, N]", "abs[N]", "floor[N]", "round[N]", "sgn[N]", "pow[N, 2]", "(B + B)",
        "(if (B) then N else N)", "exp[B + p(?x)]", "(sum_{?z : t} [n(?z) * N])",
        "(sum_{?z : t} [B])", "(prod_{?z : t} [W(?z) + N])", "(max_{?z : t} [n(?z) - N])",
        "(avg_{?z : t} [n(?z) * 3 + N * 3])", "(switch (c(?x)) { case @red : N, default : N })",
    ],
    "H": ["(if (B) then c(?y) else H)"],
}  # fmt: skip


@st.composite
def expressions(draw, kind, depth):
    """B, N and H stand for a Boolean, a number and a hue."""
    form = draw(st.sampled_from(FORMS[kind] if depth else LEAVES[kind])).replace("?z", f"?z{depth}")
    return re.sub(
        r"\b[BNH]\b", lambda hole: draw(expressions(hole[0], draw(st.integers(0, depth - 1)))), form
    )


def returns(expression):
    simulator = Simulator(problem_of(DOMAIN.format(expression) + INSTANCE))
    return [play_baseline(simulator, 1, random=False, batch=batch)[0][0] for batch in (1, 64)]


@settings(max_examples=400)
@given(expressions("N", 4) | expressions("B", 4))
def test_both_engines_agree_with_pyrddlgym(tmp_path_factory, expression):
    folder = tmp_path_factory.getbasetemp()
    (folder / "domain.rddl").write_text(DOMAIN.format(expression))
    (folder / "instance.rddl").write_text(INSTANCE)
    env = pytest.importorskip("pyRDDLGym").make(
        str(folder / "domain.rddl"), str(folder / "instance.rddl")
    )
    env.reset()
    expected = sum(env.step({})[1] for _ in range(5))
    assert returns(expression) == pytest.approx([expected] * 2, rel=1e-9, abs=1e-9)


@given(expressions("N", 4) | expressions("B", 4))
def test_an_expression_that_is_written_out_reads_back_the_same(expression):
    assert returns(formula_text(parse_formula(expression))) == pytest.approx(returns(expression))


UNDEFINED = "(1 / (n(?x) - n(?y)) > 0)"


@pytest.mark.parametrize(
    ("expression", "same_as"),
    [
        (
            f"if (n(?x) == n(?y)) then 7 else {UNDEFINED}",
            "if (n(?x) == n(?y)) then 7 else n(?x) > n(?y)",
        ),
        (f"n(?x) == n(?y) | {UNDEFINED}", "n(?x) >= n(?y)"),
        (f"~(n(?x) ~= n(?y) ^ {UNDEFINED})", "n(?x) <= n(?y)"),
        ("n(argmax_{?z : t} [n(?z)])", "max_{?z : t} [n(?z)]"),
        ("W(argmin_{?z : t} [W(?z)])", "-3"),
        ("div[n(?x), 2] * 2 + mod[n(?x), 2]", "n(?x)"),
        ("K(Discrete(hue, @red : 0, @blue : 1))", "-1"),
        ("n(UnnormDiscrete_{?z : t}(3 * (?z == ?y)))", "n(?y)"),
    ],
)
def test_expressions_that_must_agree(expression, same_as):
    assert returns(expression) == pytest.approx(returns(same_as))


@pytest.mark.parametrize("batch", [1, 64])
@pytest.mark.parametrize(
    "expression",
    [UNDEFINED, f"p(?x) | {UNDEFINED}", f"p(?x) + ~{UNDEFINED}", "Bernoulli(n(?x))", "p(?x) ^ Bernoulli(2)",
     "K(Discrete(hue, @red : 0.5, @blue : 0.4))"],
)  # fmt: skip
def test_an_undefined_value_that_matters_is_an_error(expression, batch):
    simulator = Simulator(problem_of(DOMAIN.format(expression) + INSTANCE))
    with pytest.raises(InputError, match="the reward has no value"):
        play_baseline(simulator, 1, random=False, batch=batch)
