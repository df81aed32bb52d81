"""A whole run in one process, without ROS: the same core that the nodes wrap."""

from rrl_ros.robot.executive import Executive
from rrl_ros.robot.perception import Perception
from rrl_ros.robot.skills.body import Body
from rrl_ros.robot.skills.execution import Execution
from rrl_ros.scenario.referee import Referee
from rrl_ros.simulation.kinematic import KinematicPhysics
from rrl_ros.simulation.world import World


class Rehearsal:
    def __init__(self, scenario, seed=0, physics=None):
        self.briefing = scenario.site.briefing
        self.world = World(scenario, physics or KinematicPhysics(scenario), seed)
        self.perception, self.body = Perception(self.briefing), Body(scenario.site)
        self.referee, self.given_up, self.log = Referee(scenario), {}, []
        self._sense()

    def _sense(self):
        world = self.world
        self.body.sense(world.reading, self.perception.update(world.reading, world.requests))
        self.referee.watch(world.now, world.requests, self.given_up)

    def do(self, skill, *arguments, timeout=0.0):
        execution, outcome = Execution(self.body, skill, arguments, timeout), None
        while outcome is None:
            outcome = execution.tick()
            commands = self.body.commands
            self.world.drives.drive(self.world.now.time, commands.speed, commands.turn_rate)
            for trajectory in commands.trajectories:
                self.world.follow(trajectory)
            if commands.talk_to:
                self.world.talk(commands.talk_to)
            self.world.tick()
            self._sense()
        return outcome

    def serve(self, policy):
        executive = Executive(self.briefing, policy)
        while not self.referee.is_over:
            decision = executive.decide(self.body.beliefs)
            outcome = self.do(decision.skill, *decision.arguments)
            executive.report(decision, outcome, self.body.beliefs)
            self.given_up = executive.reasons(self.body.beliefs)
            self.log.append((self.world.now.time, str(decision), outcome))
        return self.referee.result()
