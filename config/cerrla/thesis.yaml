# Sarjant's own search and language: no chains, no derived relations and no refinement.
coverage: 3
elite_share: 0.05
links: 0
concepts: []
refine: false
wandering: 0
