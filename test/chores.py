"""A problem whose timetables can be worked out by hand."""

import numpy as np
from searching import liking
from support import problem_of

from rrl_ros.learning.timed.settings import Timing

TEXT = """\
domain chores {
    types { chore : object; };
    pvariables {
        ASKED(chore) : { non-fluent, bool, default = false };
        done(chore) : { state-fluent, bool, default = false };
        work(chore) : { action-fluent, bool, default = false };
        rush(chore) : { action-fluent, bool, default = false };
    };
    cpfs { done'(?c) = done(?c) | work(?c) | rush(?c); };
    reward = sum_{?c : chore} [
        10 * [ASKED(?c) ^ ~done(?c) ^ done'(?c)] - work(?c) - 3 * rush(?c)
    ];
    action-preconditions { forall_{?c : chore} [work(?c) | rush(?c) => ~done(?c)]; };
}
non-fluents list {
    domain = chores;
    objects { chore : {dust, mop, wash}; };
    non-fluents { ASKED(dust); ASKED(mop); ASKED(wash); };
}
instance morning {
    domain = chores; non-fluents = list; max-nondef-actions = 1; horizon = 5; discount = 1.0;
}
"""
CHORES = problem_of(TEXT)
WORKER = liking(CHORES, work=2.0, rush=1.0)


def timing(*deadlines, **more):
    defaults = {"durations": {"work": 10, "rush": 4}, "noise": 0.0, "deadlines": deadlines}
    return Timing(**defaults | more)


def played(script, timed, episodes=1):
    """The outcomes of these actions, and of doing nothing after them."""
    player = WORKER.player(CHORES, timing=timed)
    labels = [str(each) for each in player.task.simulator.names.actions]

    def guide(steps_left, _actions, _reward):
        values = np.full(len(labels), -1.0)
        values[labels.index(step) if (step := [*script, *[""] * 5][5 - steps_left]) else 0] = 1.0
        return values

    player.guide = guide
    return player.play(episodes, np.random.default_rng(0))
