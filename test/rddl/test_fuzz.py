"""Whatever is done to a file, it either plays or gets an InputError."""

import re
from random import Random

from support import LAMPS, problem_of

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator

EVERYTHING = """domain all {
    types { t : object; none : object; hue : {@red, @1}; };
    pvariables {
        K(hue) : { non-fluent, int, default = 2 }; FIRST : { non-fluent, t };
        n(t) : { state-fluent, real, default = 1.5 }; c : { state-fluent, hue, default = @red };
        at : { state-fluent, t }; gone(none) : { state-fluent, bool, default = true };
        d : { derived-fluent, int }; i(t) : { interm-fluent, hue, level = 1 };
        go(t) : { action-fluent, bool, default = false }; paint : { action-fluent, hue, default = @1 };
        add : { action-fluent, int, default = 0 };
    };
    cpfs {
        d = sum_{?x : t} [n(?x) > 1]; i(?x) = Discrete(hue, @red : 0.25, @1 : 0.75);
        n'(?x) = switch (i(?x)) { case @red : Normal(n(?x), 1), default : min[K(c), add] / 2 };
        c' = if (go(at)) then paint else c; at' = argmax_{?x : t} [n(?x)]; gone'(?y) = ~gone(?y);
    };
    reward = d - n(FIRST) + Poisson(2) * [exists_{?y : none} [gone(?y)]];
    action-preconditions { add >= 0; add <= K(@1); forall_{?x : t} [go(?x) => ?x ~= at]; };
    state-invariants { n(a) < 9; }; termination { d == 0 ^ c == @1; };
}
instance one { objects { t : {a, b}; none : {}; }; non-fluents { FIRST = b; K(@1) = 3; };
    init-state { at = a; n(b) = -1e-2; }; horizon = 4; discount = 0.9; max-nondef-actions = 2; }
"""
ODD = [
    "",
    "'",
    "~",
    "-",
    "0",
    "1e999",
    "99999999999999999999",
    ".",
    "@",
    "?",
    "\ufffd",
    "é",
    "//",
    "()",
    "[]",
    "pos-inf",
]


def mutated(random, tokens):
    tokens = [*tokens]
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        at, other = random.randrange(len(tokens)), random.randrange(len(tokens))
        alike = [
            each
            for each in tokens
            if each[:1].isalpha() == tokens[at][:1].isalpha()
            and (each[:1] in "?@") == (tokens[at][:1] in "?@")
        ]
        tokens[at : at + random.choice([0, 1, 1, 1, 1, 5])] = random.choice(
            [[random.choice(alike)]] * 5
            + [[random.choice(ODD)], tokens[other : other + random.randrange(8)]]
        )
    return " ".join(tokens)


def test_no_mutation_crashes(request):
    sources = [
        LAMPS,
        EVERYTHING,
        EVERYTHING,
        "".join(bundled(f"rddl/recon/{name}.rddl").read_text() for name in ("domain", "rc3")),
    ]
    seeds = [
        re.findall(r"[?@]?[\w.]+(?:-\w+)*|[<=>~]+|\S", re.sub("//.*", "", text)) for text in sources
    ]
    random, played, rounds = (
        Random(0),
        0,
        60_000 if request.config.getoption("exhaustive") else 1500,
    )
    for _ in range(rounds):
        text = mutated(random, random.choice(seeds))
        try:
            simulator = Simulator(problem_of(text))
            simulator.engine = simulator.engine._replace(horizon=min(simulator.engine.horizon, 5))
            for batch in (1, 2):
                play_baseline(simulator, 2, random=True, batch=batch)
            played += 1
        except InputError as error:
            assert error.at.line, text
        except Exception as error:
            error.add_note(text)
            raise
    assert played > rounds / 50


def test_the_file_that_is_mutated_plays():
    assert play_baseline(Simulator(problem_of(EVERYTHING)), 50, random=True)[1] > 50
