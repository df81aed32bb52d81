"""The single-agent module: beliefs in, one action at a time out. It prints a line for each."""

from argparse import Namespace
from pathlib import Path

from rclpy.action import ActionClient
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.coordination.member import Member
from rrl_ros.learning.storage import load
from rrl_ros.nodes import messages
from rrl_ros.nodes.errands import Errands
from rrl_ros.nodes.fleet_messages import from_assignment, from_tender, to_bid
from rrl_ros.nodes.shell import ASSIGNMENT, STATE, TENDER, run_node
from rrl_ros.reports.journal import Chose, Finished, note
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.deciding.executive import Executive
from rrl_ros.robot.deciding.mind import searches
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Task
from rrl_ros.robot.site import load_site
from rrl_ros.robot.skills.execution import SKILLS

_START_DEADLINE = 120.0
_LOST = Outcome(ErrorCode.SERVER_LOST, "the action server stopped answering")


class SingleAgent:
    def __init__(self, node: Node, robot: str, executive: Executive) -> None:
        self._robot, self._executive, self._errands = robot, executive, Errands(node)
        self._beliefs = Beliefs(time=-1.0)
        self._clients = {
            skill: ActionClient(node, messages.action_type(skill), skill) for skill in SKILLS
        }
        self._decisions = node.create_publisher(msg.Decision, "decision", STATE)
        self._given_up = node.create_publisher(msg.GivenUp, "given_up", STATE)
        self._announced: dict[Task, str] = {}
        node.create_subscription(msg.Beliefs, "beliefs", self._on_beliefs, STATE)

    def _on_beliefs(self, message: msg.Beliefs) -> None:
        self._beliefs = messages.from_beliefs(message)

    def join_fleet(self, node: Node, member: Member) -> None:
        """It bids while it acts."""
        bids, orders = node.create_publisher(msg.Bid, "bid", STATE), None

        def on_tender(message: msg.Tender) -> None:
            if self._beliefs.time >= 0:
                bids.publish(to_bid(member.bid(from_tender(message), self._beliefs)))

        def on_assignment(message: msg.Assignment) -> None:
            nonlocal orders
            if (told := from_assignment(message)).orders != orders:
                orders, self._executive.plan = told.orders, [*told.plan]

        node.create_subscription(msg.Tender, TENDER, on_tender, STATE)
        node.create_subscription(msg.Assignment, ASSIGNMENT, on_assignment, STATE)

    def serve(self) -> None:
        if not self._errands.wait_for(lambda: self._beliefs.time >= 0, _START_DEADLINE):
            raise SystemExit(f"no beliefs from perception in {_START_DEADLINE:g} s")
        previous = None
        while True:
            decision = self._executive.decide(self._beliefs)
            self._announce_given_up()
            if decision.skill != "wait" or previous != "wait":
                self._announce(decision)
            outcome, previous = self._perform(decision), decision.skill
            is_cancelled = outcome.code == ErrorCode.CANCELLED
            if decision.skill != "wait":
                failure = "" if is_cancelled or outcome.code == ErrorCode.NONE else outcome.message
                note(Finished(self._beliefs.time, self._robot, failure, is_cancelled))
            if is_cancelled:
                self._say("stops, and thinks again")
            elif outcome.code != ErrorCode.NONE:
                self._say(f"could not {decision}: {outcome.message}")
            self._executive.report(decision, outcome, self._beliefs)
            self._announce_given_up()

    def _perform(self, decision: Decision) -> Outcome:
        names = messages.argument_names(decision.skill)
        goal = messages.action_type(decision.skill).Goal(
            **dict(zip(names, decision.arguments, strict=True))
        )
        response = self._errands.run(
            self._clients[decision.skill],
            goal,
            lambda: self._executive.is_outdated(decision, self._beliefs),
        )
        if response is None:
            return _LOST
        result = response.result
        shown_from = messages.from_stamp(result.beliefs_stamp)
        self._errands.wait_for(lambda: self._beliefs.time >= shown_from)
        return Outcome(ErrorCode(result.error_code), result.error_msg)

    def _announce(self, decision: Decision) -> None:
        self._say(str(decision))
        note(Chose(self._beliefs.time, self._robot, decision.skill, str(decision), decision.reason))
        self._decisions.publish(messages.to_decision(self._beliefs.time, decision))

    def _announce_given_up(self) -> None:
        given_up = self._executive.given_up
        if given_up == self._announced:
            return
        for task in [task for task in given_up if task not in self._announced]:
            self._say(f"gives up on {task[1]}: {given_up[task]}")
        self._given_up.publish(messages.to_given_up(given_up))
        self._announced = dict(given_up)

    def _say(self, text: str) -> None:
        print(f"{self._beliefs.time:7.1f} s  {self._robot}: {text}", flush=True)


def work(node: Node, arguments: Namespace) -> None:
    site, (search, deadline_search) = load_site(arguments.folder), searches(arguments.search_time)
    executive = Executive(
        site, load(arguments.policy), arguments.seed, search, arguments.memory,
        deadline_search=deadline_search, in_fleet=bool(arguments.in_fleet),
    )  # fmt: skip
    if arguments.deadlines:
        executive.mind.expect_deadlines()
    agent = SingleAgent(node, site.briefing.robot, executive)
    if arguments.in_fleet:
        agent.join_fleet(node, Member(site, executive.mind))
    try:
        agent.serve()
    finally:
        executive.mind.save()


if __name__ == "__main__":
    run_node(
        "single_agent",
        work,
        policy=Path,
        seed=int,
        search_time=float,
        memory=Path,
        deadlines=bool,
        in_fleet=bool,
    )
