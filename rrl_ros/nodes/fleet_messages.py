"""Between a fleet's values and ROS messages."""

from itertools import chain

import numpy as np
from rrl_msgs import msg

from rrl_ros.coordination.market import Bid, Goal, Tender
from rrl_ros.kernels import Floats
from rrl_ros.nodes import messages
from rrl_ros.nodes.messages import from_stamp, to_stamp
from rrl_ros.robot.assignment import Assignment
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.traffic import Presence


def to_assignment(told: Assignment) -> msg.Assignment:
    return msg.Assignment(
        stamp=to_stamp(told.time),
        orders=messages.to_requests(told.orders),
        source=told.source,
        moved_at=to_stamp(told.moved_at),
        people=[*map(messages.to_thing, told.people)],
        berth=messages.to_berths(told.berth),
        plan=[msg.Fact(predicate=skill, objects=objects) for skill, *objects in told.plan],
    )


def from_assignment(message: msg.Assignment) -> Assignment:
    return Assignment(
        from_stamp(message.stamp),
        messages.from_requests(message.orders),
        message.source,
        from_stamp(message.moved_at),
        tuple(map(messages.from_thing, message.people)),
        messages.from_berths(message.berth),
        tuple((each.predicate, *each.objects) for each in message.plan),
    )


def to_tender(tender: Tender) -> msg.Tender:
    goals = [
        msg.Errand(id=e.id, item=e.item, source=e.source, to=e.to) for e in chain(*tender.lots)
    ]
    return msg.Tender(stamp=to_stamp(tender.time), places=tender.places, goals=goals)


def from_tender(message: msg.Tender) -> Tender:
    """A bidder is told neither of deadlines nor of what goes together."""
    lots = [(Goal(each.id, each.item, each.source, each.to),) for each in message.goals]
    return Tender(from_stamp(message.stamp), [*message.places], [*lots])


def to_bid(bid: Bid) -> msg.Bid:
    leads, finals = bid.leads.ravel().tolist(), bid.finals.tolist()
    return msg.Bid(stamp=to_stamp(bid.ready), leads=leads, finals=finals)


def from_bid(message: msg.Bid) -> Bid:
    rows = len(message.leads) // max(len(message.finals), 1)
    leads = np.reshape(message.leads, (rows, len(message.finals)))
    return Bid(rows - 1, from_stamp(message.stamp), leads, np.array(message.finals))


def _thinned(points: Floats) -> list[float]:
    return np.vstack((points[::3], points[-1:])).ravel().tolist()


def to_presence(own: Presence) -> msg.Presence:
    return msg.Presence(
        stamp=to_stamp(own.time), robot=own.robot, pose=np.array(own.pose, float),
        path=_thinned(own.path), reserved_at=own.reserved_at,
        wish=_thinned(own.wish), wished_at=own.wished_at,
        is_working=own.is_working, ready_for=own.ready_for,
    )  # fmt: skip


def from_presence(message: msg.Presence) -> Presence:
    path, wish = (np.array(each, float).reshape(-1, 2) for each in (message.path, message.wish))
    return Presence(
        message.robot, Pose(*message.pose.tolist()), from_stamp(message.stamp),
        path, message.reserved_at, wish, message.wished_at, message.is_working, message.ready_for,
    )  # fmt: skip
