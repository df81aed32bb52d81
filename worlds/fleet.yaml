# Three unlike robots in the flat, with a joint request and an urgent one.
map: maps/flat.yaml
robots:
  amber: {at: [8.3, 4.9, -1.57]}
  slate: {at: [6.5, 2.5, 3.14], speed: 0.7}
  porter: {at: [2.8, 2.6, 0], speed: 0.35, can: [move, pick_up, put_down]}
tables:
  counter: {at: [1.3, 6.15, 0], size: [2.2, 0.6, 0.85]}
  dining table: {at: [1.2, 2.2, 0], size: [0.9, 1.3, 0.72]}
  coffee table: {at: [5.5, 4.7, 0], size: [1.0, 0.55, 0.45]}
  desk: {at: [10.6, 1.7, 0], size: [0.7, 1.4, 0.72]}
people:
  ana: [2.7, 4.6]
  ben: [5.4, 0.8]
items:
  tea: counter
  cake: dining table
  plate: dining table
  remote: coffee table
  letter: desk
  plaster: desk
  keys: ana
requests:
  - {bring: [tea, cake], to: ben, together: true, within: 150}
  - {bring: plate, to: counter, within: 150}
  - {bring: remote, to: desk, within: 300}
  - {bring: letter, to: ana, within: 300}
  - {bring: keys, to: coffee table, at: 30, within: 250}
  - {bring: plaster, to: ben, at: 100, within: 110}
