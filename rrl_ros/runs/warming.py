"""Has a robot make its first decision before its process starts."""

from pathlib import Path

from rrl_ros.learning.search.settings import bounded
from rrl_ros.learning.storage import load
from rrl_ros.robot.executive import Executive
from rrl_ros.robot.perception import Beliefs
from rrl_ros.runs.processes import RunOptions
from rrl_ros.scenario.scenario import Scenario


def warm_up(scenario: Scenario, policy: Path, options: RunOptions) -> bool:
    """Refuses a policy for another domain, and compiles the kernels that the agent will load.

    Says whether the robot is to expect deadlines.
    """
    Executive(scenario.site.briefing, load(policy), search=bounded(options.search_time)).decide(
        Beliefs()
    )
    return options.stay or any(wish.within for wish in scenario.truth.wishes)
