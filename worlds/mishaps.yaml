# The furnished room, where everything goes wrong once. docs/recovery.md explains each fault.
map: maps/room.yaml
robots:
  tiago: {at: [1.0, 1.0, 0]}
tables:
  sideboard: {at: [1.6, 4.2, 0], size: [1.4, 0.5, 0.75]}
  dining table: {at: [4.6, 3.5, 0], size: [1.2, 0.8, 0.72]}
furniture:
  sofa: {at: [3.2, 0.45, 0], size: [1.9, 0.8, 0.5], colour: 5b7fa6}
  bookcase: {at: [0.2, 2.6, 0], size: [0.35, 1.2, 1.4], colour: 7a5636}
people:
  ana: [5.2, 1.3]
items:
  mug: sideboard
  book: ana
requests:
  - {by: ana, bring: mug, to: ana}
  - {by: ana, bring: book, to: dining table}
faults:
  - {obstacle: [3.0, 1.5], size: [0.4, 0.4, 0.6]}
  - {move: mug, to: dining table}
  - {miss: grasp}
  - {drop: book, after: 9}
  - {silence: laser, at: 9, until: 21}
  - {kidnap: tiago, to: [1.2, 2.0, 3.0], at: 25}
  - {silence: camera, at: 36, until: 37.5}
  - {silence: joints, at: 41, until: 42.5}
  - {walk: ana, to: [3.1, 4.1], at: 70}
  - {kill: action_servers, at: 90}
  - {kill: desk, at: 105}
  - {kill: perception, at: 120}
