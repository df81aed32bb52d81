# A robot fails on its way to an item, and comes back. Then the multi-agent module is killed.
robots:
  amber: [0, 0]
  slate: {at: [0, 6], speed: 0.4}
tables:
  stores: [4, 0]
  bench: [4, 6]
  desk: [-2, 3]
items:
  spanner: stores
  tape: stores
  pen: bench
requests:
  - {bring: spanner, to: desk}
  - {bring: pen, to: desk}
  - {bring: tape, to: bench, at: 90}
faults:
  - {kill: amber, at: 6, until: 45}
  - {kill: multi_agent, at: 60}
