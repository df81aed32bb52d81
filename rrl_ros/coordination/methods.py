"""The two ways to allocate, behind one interface."""

from itertools import count

from rrl_ros.coordination.auction import QUICK, THOROUGH, USUAL, Effort, auction
from rrl_ros.coordination.market import Market
from rrl_ros.coordination.rota import Rota, sold_lots
from rrl_ros.coordination.schedule import Method
from rrl_ros.coordination.trading import possible_lots
from rrl_ros.installation.needs import OR_TOOLS


def _leaves_nothing(market: Market, rota: Rota) -> bool:
    """That idle robots could have served."""
    return bool(sold_lots(market, rota)[possible_lots(market)].all())


def by_auction(seed: int = 0, effort: Effort = USUAL) -> Method:
    rounds = count()  # or each would try the trades of the last

    def allocate(market: Market, rota: Rota) -> tuple[Rota, bool]:
        return auction(market, rota, seed + next(rounds), effort), _leaves_nothing(market, rota)

    return allocate


def by_planner(seconds: float, seed: int = 0, effort: Effort = THOROUGH) -> Method:
    """It starts from an auction, and has its plan brought forward by trades."""
    OR_TOOLS.require()
    from rrl_ros.coordination.planner import improve

    def allocate(market: Market, rota: Rota) -> tuple[Rota, bool]:
        if _leaves_nothing(market, auction(market, rota, seed, effort)):
            return rota, True
        plan, is_optimal = improve(market, rota, seconds, seed)
        return plan if plan is rota else auction(market, plan, seed, effort), is_optimal

    return allocate


def while_working(name: str, seed: int) -> Method:
    """Each round goes on from the last, so none needs to be long."""
    return by_planner(0.5, seed, QUICK) if name == "planner" else by_auction(seed, QUICK)
