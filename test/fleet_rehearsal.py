"""A fleet's whole run in one process, without ROS: the same core that the nodes wrap."""

import math

from rehearsal import obey

from rrl_ros.coordination.briefer import Briefer
from rrl_ros.coordination.commons import Commons
from rrl_ros.coordination.dispatcher import Dispatcher
from rrl_ros.coordination.member import Member
from rrl_ros.coordination.methods import while_working
from rrl_ros.robot.deciding.executive import Executive
from rrl_ros.robot.desk import Desk
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot.perceiving.perception import Perception
from rrl_ros.robot.skills.body import Body
from rrl_ros.robot.skills.execution import Execution
from rrl_ros.scenario.referee import Referee
from rrl_ros.simulation.kinematic import KinematicPhysics
from rrl_ros.simulation.world import World


class Robot:
    def __init__(self, site, avatar, policy, log):
        self.name, self.avatar, self.log = avatar.name, avatar, log
        self.perception, self.body = Perception(site.briefing), Body(site)
        self.executive = Executive(site, policy, in_fleet=True)
        self.member = Member(site, self.executive.mind)
        self.execution, self.orders, self.is_on, self.is_heard = None, None, True, True

    def hear(self, assignment):
        self.perception.hear(assignment)
        if assignment.orders != self.orders:
            self.orders, self.executive.plan = assignment.orders, [*assignment.plan]

    def sense(self):
        reading = self.avatar.reading
        orders = self.perception.orders(reading.time)
        self.body.sense(reading, self.perception.update(reading, orders))

    def act(self):
        body, executive = self.body, self.executive
        if not self.execution:
            self.decision = executive.decide(body.beliefs)
            self.execution = Execution(body, self.decision.skill, self.decision.arguments)
        if executive.is_outdated(self.decision, body.beliefs):
            outcome = self.execution.stop(ErrorCode.CANCELLED, "cancelled")
        else:
            outcome = self.execution.tick()
        if outcome:
            executive.report(self.decision, outcome, body.beliefs)
            self.execution = None
            if self.decision.skill != "wait":
                self.log.append((body.reading.time, self.name, self.decision, outcome))


class FleetRehearsal:
    def __init__(self, scenario, policy, method="auction", seed=0, physics=None):
        self.scenario, self.method, self.seed, self.log = scenario, method, seed, []
        self.world = World(scenario, physics or KinematicPhysics(scenario), seed)
        self.referee, self.desk = Referee(scenario), Desk(scenario.site.briefing)
        self.robots = {
            each.name: Robot(scenario.site_of(each.name), each, policy, self.log)
            for each in self.world.robots
        }
        self.restart(Commons(dict(scenario.site.briefing.items)))

    def restart(self, commons):
        site, method = self.scenario.site, while_working(self.method, self.seed)
        self.dispatcher = Dispatcher(site, [*self.robots], method, commons, patience=60)
        self.briefer = Briefer(site, self.dispatcher, gives_plans=self.method == "planner")

    def tick(self):
        dispatcher, desk, world = self.dispatcher, self.desk, self.world
        working = [each for each in self.robots.values() if each.is_on]
        heard = [each for each in working if each.is_heard]
        for robot in working:
            for other in heard if robot.is_heard else ():  # a tick late, as over a network
                robot.body.traffic.hear(other.body.traffic.own)
        for robot in working:
            robot.sense()
            robot.act()
            obey(world, robot.avatar, robot.body.commands)
        desk.hear(world.requests)
        dispatcher.hear(desk.orders)
        for robot in heard:
            dispatcher.believe(robot.name, robot.body.beliefs)
            dispatcher.note_given_up(robot.name, robot.executive.given_up)
        tender = dispatcher.step()
        for robot in heard:
            if tender:
                bid = robot.member.bid(tender, robot.body.beliefs)
                dispatcher.take_bid(robot.name, bid)
            if dispatcher.has_cleared:
                robot.hear(self.briefer.assignment(robot.name))
        desk.believe(self.briefer.beliefs())
        desk.give_up(dispatcher.given_up)
        world.tick()
        self.referee.watch(world.now, world.requests, desk.ledger.endings)

    def serve(self, until=math.inf):
        while not self.referee.is_over and self.world.now.time < until:
            self.tick()
        return self.referee.result()
