# How the PDDL beside this file relates to scenario.yaml. See docs/pddl.md.
domain: domain.pddl
problem: problem.pddl
actions:
  drive: move w to
  collect: pick_up w d p
  serve: give w d p
objects:
  dessert_trolley: trolley
whereabouts: dish_at
