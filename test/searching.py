"""Small problems whose best play can be worked out, and searchers for them."""

from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.base_features import BIAS
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.searcher import Searcher
from rrl_ros.learning.search.settings import Search
from rrl_ros.learning.vocabulary import infer_vocabulary

LADDER = """\
domain ladder {
    pvariables {
        GRIP : { non-fluent, real, default = 0.6 };
        rung : { state-fluent, int, default = 0 };
        climb : { action-fluent, bool, default = false };
        leap : { action-fluent, bool, default = false };
    };
    cpfs {
        rung' = if (climb) then min[rung + 1, 4]
                else if (leap) then (if (Bernoulli(GRIP)) then min[rung + 3, 4] else 0)
                else rung;
    };
    reward = 3 * [rung == 4] - 0.5 * climb - 0.25 * leap;
}
instance wall { domain = ladder; max-nondef-actions = 1; horizon = 8; discount = 1.0; }
"""
IDLE, CLIMB, LEAP = range(3)


def liking(problem, hidden=(), **values):
    """A policy that gives each action one value in every state."""
    vocabulary = infer_vocabulary([problem], hidden)
    blocks = [{BIAS: values.get(name, 0.0)} for name in vocabulary.blocks]
    return Policy(vocabulary, (Approximation.of_rules(blocks),))


def searcher_for(policy, problem, model=None, **settings):
    """With the player whose state it reads."""
    player = policy.player(problem)
    return Searcher(player, policy.player, Search(**settings), 0, model), player


def mean_return(policy, problem, episodes=1, model=None, **settings):
    search = Search(**settings) if settings else None
    return evaluate(policy, [problem], episodes, search=search, model=model)["mean_return"]
