# The settings of `rrl train --method cerrla`, with their defaults. See docs/cerrla.md.
episodes:                # if empty, until it converges, or for 4 million steps (1 million with --env)
alpha: 0.6               # α, the step towards the elites in one window
beta: 0.01               # β, the threshold of convergence
coverage: 1              # C: a distribution is updated once each rule was drawn this often, on average
elite_share: 0.1         # ρ
episodes_per_policy: 3
simplify: true           # drop implied conditions, impossible rules and rules that say the same
links: 2                 # the most variables in a chain of conditions; 0 is the thesis's language
concepts: [counts, closure, distance, extremes]    # derived relations, on RDDL
refine: true             # go on from the best elite, by hindsight and by edits
most_rules: 15           # in a refined list
wandering: 0.3           # on RDDL, the share of episodes that begin where a random walk ends
knowledge: {}            # as in config/lq.yaml
timing:                  # likewise
