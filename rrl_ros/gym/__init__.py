"""RDDL problems as Gymnasium environments. Importing this registers `rrl_ros/RDDL-v0`."""

import gymnasium

from rrl_ros.gym.env import RddlEnv
from rrl_ros.gym.vector_env import RddlVectorEnv

__all__ = ["RddlEnv", "RddlVectorEnv"]

gymnasium.register(
    "rrl_ros/RDDL-v0",
    entry_point="rrl_ros.gym:RddlEnv",
    vector_entry_point="rrl_ros.gym:RddlVectorEnv",
)
