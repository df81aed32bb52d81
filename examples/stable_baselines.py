"""Trains Stable-Baselines3's PPO with action masks on Triangle Tireworld.

pip install . sb3-contrib
python examples/stable_baselines.py
"""

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

env = Monitor(
    gymnasium.make("rrl_ros.gym:rrl_ros/RDDL-v0", domain="triangle_tireworld", instance="tt3")
)
model = MaskablePPO("MlpPolicy", env, n_steps=512, seed=0)

before, _ = evaluate_policy(model, env, n_eval_episodes=200, deterministic=False)
model.learn(20_000)
after, _ = evaluate_policy(model, env, n_eval_episodes=200)
print(f"mean return: {before:.1f} before training, {after:.1f} after")
