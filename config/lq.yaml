# The learner's defaults. Copy what you want to change, and pass the file to `rrl train --config`.

episodes: 4000               # over all instances together
rounds: 60                   # rates change, and features are admitted, between rounds
validation_episodes: 60      # greedy ones every fourth round; the best policy is kept. 0: the last

# Double Q(λ)
alpha: [0.5, 0.05]           # the step size, first and last; it falls linearly
epsilon: [1.0, 0.08]         # exploration, first and last; it falls exponentially
epsilon_after_transfer: 0.2  # the first, with --init
gamma: 0.9
trace_decay: 0.6             # λ
action_gap: 0.5              # advantage learning; 0 is the thesis's update

# τ-iFDD+
tau: 2                       # features per action and round, in % of the base features; 0: none
discovery_threshold: 0.01    # ξ at the start; it rises whenever too many candidates pass it
discovery_sampling: 0.1      # the share of steps that count towards relevance
discovery_until: 0.7         # the share of rounds that discover; the rest only tune weights
longest_feature: 4           # in literals
most_discovered: 100         # per action

# Context
goal_context: true
location_context: true
