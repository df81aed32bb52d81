"""Simulating and training on Service Robot 3, beside the peers; and the policy in pyRDDLGym.

./run python benchmarks/service_robot.py FOLDER, where FOLDER has the thesis's domain.rddl and
sr3_01.rddl to sr3_20.rddl.
"""

import sys
from pathlib import Path

import numpy as np
import pyRDDLGym
from peers import jax_episodes, pyrddlgym_episode, steps_per_cpu_second

from rrl_ros.domains.service_robot import HIDDEN
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.training import train
from rrl_ros.rddl.problem import load_problem, load_problems
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator


def goals_in_pyrddlgym(policy: Policy, domain: Path, instance: Path) -> list[int]:
    env = pyRDDLGym.make(str(domain), str(instance), enforce_action_constraints=True)
    agent, goals = policy.agent(domain, instance), []
    for seed in range(10):
        state, _ = env.reset(seed=seed)
        agent.reset()
        for _ in range(env.horizon):
            state, *_ = env.step(agent.sample_action(state))
        goals.append(sum(value for key, value in state.items() if key.startswith("reward_rec")))
    return goals


def main(folder: Path) -> None:
    domain, instances = folder / "domain.rddl", sorted(folder.glob("sr3_*.rddl"))
    simulator = Simulator(load_problem(domain, instances[0]))
    problems = load_problems(domain, instances[:10])
    ours, jax, training, plain = steps_per_cpu_second(
        lambda: play_baseline(simulator, 1, random=True)[1],
        jax_episodes(domain, instances[0], batch=1),
        lambda: train(problems, hidden=HIDDEN).steps,
        pyrddlgym_episode(domain, instances[0]),
        seconds=1.0,
    )
    print(f"one trajectory: {ours:,.0f} steps/s; pyRDDLGym-jax {jax:,.0f}; {ours / jax:.1f}×")
    print(f"training: {training:,.0f} steps/s; pyRDDLGym {plain:,.0f}; {training / plain:.1f}×")
    for seed in range(10):
        policy = train(problems, hidden=HIDDEN, seed=seed).policy
        goals = [goals_in_pyrddlgym(policy, domain, instance) for instance in instances[10:]]
        print(f"seed {seed}: {np.mean(goals):.2f} of 6 goals in pyRDDLGym")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
