"""A whole run in one process, without ROS: the same core that the nodes wrap."""

from rrl_ros.learning.search.settings import Search
from rrl_ros.robot.deciding.executive import Executive
from rrl_ros.robot.desk import Desk
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot.perceiving.perception import Perception
from rrl_ros.robot.skills.body import Body
from rrl_ros.robot.skills.execution import Execution
from rrl_ros.scenario.referee import Referee
from rrl_ros.simulation.kinematic import KinematicPhysics
from rrl_ros.simulation.world import World

REPEATABLE = Search(rollouts=2000)


def obey(world, robot, commands):
    robot.drives.drive(world.now.time, commands.speed, commands.turn_rate)
    for trajectory in commands.trajectories:
        robot.follow(trajectory)
    if commands.talk_to:
        world.talk(robot, commands.talk_to)


class Rehearsal:
    def __init__(self, scenario, seed=0, physics=None):
        self.site, self.briefing = scenario.site, scenario.site.briefing
        self.world = World(scenario, physics or KinematicPhysics(scenario), seed)
        self.perception, self.body = Perception(self.briefing), Body(scenario.site)
        self.referee, self.desk, self.log = Referee(scenario), Desk(self.briefing), []
        self._sense()

    def _sense(self):
        world, desk = self.world, self.desk
        desk.hear(world.requests)
        reading = world.robots[0].reading
        self.body.sense(reading, self.perception.update(reading, desk.orders))
        desk.believe(self.body.beliefs)
        self.referee.watch(world.now, world.requests, desk.ledger.endings)

    def do(self, skill, *arguments, timeout=0.0, is_unwanted=lambda: False):
        execution, outcome = Execution(self.body, skill, arguments, timeout), None
        while outcome is None:
            is_cut = is_unwanted()
            outcome = (
                execution.stop(ErrorCode.CANCELLED, "cancelled") if is_cut else execution.tick()
            )
            obey(self.world, self.world.robots[0], self.body.commands)
            self.world.tick()
            self._sense()
        return outcome

    def step(self, executive):
        decision = executive.decide(self.body.beliefs)
        self.desk.give_up(executive.given_up)
        outcome = self.do(
            decision.skill,
            *decision.arguments,
            is_unwanted=lambda: executive.is_outdated(decision, self.body.beliefs),
        )
        executive.report(decision, outcome, self.body.beliefs)
        self.desk.give_up(executive.given_up)
        self.log.append((self.world.now.time, str(decision), outcome))

    def serve(self, policy, **options):
        self.executive = Executive(self.site, policy, **{"deadline_search": REPEATABLE} | options)
        while not self.referee.is_over:
            self.step(self.executive)
        return self.referee.result()
