# The defaults. Copy what you want to change, and pass the file to `rrl train --config`.
# The other files here are presets: `--config ground` finds ground.yaml.

learner: natural           # or td, the thesis's; each reads only its own section below
episodes:                  # over all instances; if empty, by the problems' size (td: 3000)
validation_episodes:       # every fourth round, and the best policy is kept. 0: keep the last
continual: false           # true: the instances one after another, with equal shares of the episodes
carry: all                 # of the policy of --init; or dead_ends, to learn the rest afresh

dead_ends:                 # {} learns to avoid them, for either learner, with these settings:
#  first_order: true       # false: situations of ground states and actions
#  traps: true             # also blame the last decision that had a way out
#  generalise: true        # keep only the literals that matter; false: subsumption alone
#  daring: 0.02            # the least share of episodes that test what is forbidden; 0: none ever do
#  learn: true             # false: only heed those of --init

knowledge:                 # an empty entry is inferred; `rrl train` prints them all in this form
  goals:                   # a list such as ["forall_{?c : course} [REQUIRED(?c) => passed(?c)]"]
  location:                # the state fluent that says where the agent is, or none
  terminal:                # the agent does nothing where this holds; "false" for never
  dead_end:                # nor here, and it counts as a failure

natural:
  gamma: 0.96
  trace_decay: 0.65        # λ of the advantages
  temperature: [0.5, 0.02] # first and last, as a share of a typical advantage
  step: [0.05, 0.01]       # the most that a round may change the policy, in nats a decision
  epsilon: 0.12            # the share of random actions at first; it fades to 0
  wandering: 0.3           # the share of episodes that begin after a random walk
  goal_bonus: 1.0          # 0: learn from the reward alone, from the start
  concepts: [chains, counts, closure, distance, extremes]
  prune: true              # drop the rules that validation does as well without

td:                        # Ng 2022, Table 3.1
  approximation: first_order          # or ground, or ensemble for both
  free_variables: true
  contexts: [ground, goal, location]  # in order of precedence; arbitrary is a control
  decoupled: false         # weights of its own for each ground action
  switch_after:            # an ensemble acts by the ground one from this episode; if empty, by the sum
  freeze_transferred: false           # an ensemble leaves the approximation from --init as it is
  mqte:                    # {} breaks ties with {depth: 3, nodes: 200, known_after: 3, gamma: 0.9}
  mbfs:                    # {} selects base features by the model, with {nu: 3}
  dyna:                    # {} first learns in the model, with {rollouts: 1000, horizon: 40}
  intrinsic:               # {} explores by intrinsic rewards, with these settings:
#    rewards: [tde]        # any of count, count_approximated, tde, dowham and t2g
#    beta: 0.1             # their weight beside the Q-value
#    policy: greedy_epsilon_greedy    # or epsilon_greedy, greedy, or softmax at a temperature of ε
#    kappa: 40             # κ of dowham
#    trajectories: 3       # that t2g keeps for each goal
  alpha: [0.3, 0.05]       # first and last; it falls linearly
  epsilon: [1.0, 0.01]     # first and last; it falls exponentially
  epsilon_after_transfer: 0.2
  gamma: 0.9
  trace_decay: 0.7         # λ
  discovery: tau_ifdd      # or ifdd, or none
  tau: 5                   # features admitted in one step, in % of the base features
  threshold: 0.01          # ξ; τ-iFDD+ raises it as needed
  most_discovered: 300     # for each action

gk:                        # for --method gk only
  imagined_episodes:       # of each training in the model; if empty, by the problems' size
  transitions: 1000        # the most for each action that the model is learned from
  dead_ends: true          # learn from dead ends, even if `dead_ends` above is empty
  search_rollouts:         # for each real decision; if empty, it does not search

timing:                    # as in the file of --timing: docs/time.md
