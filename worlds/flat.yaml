# Three people in a flat: a kitchen, a living room, a study and a bedroom.
map: maps/flat.yaml
robots:
  tiago: {at: [8.3, 4.9, -1.57]}
tables:
  counter: {at: [1.3, 6.15, 0], size: [2.2, 0.6, 0.85]}
  dining table: {at: [1.2, 2.2, 0], size: [0.9, 1.3, 0.72]}
  coffee table: {at: [5.5, 4.7, 0], size: [1.0, 0.55, 0.45]}
  desk: {at: [10.6, 1.7, 0], size: [0.7, 1.4, 0.72]}
  bedside table: {at: [8.4, 6.2, 0], size: [0.6, 0.5, 0.55]}
furniture:
  fridge: {at: [3.25, 6.1, 0], size: [0.7, 0.7, 1.5], colour: d5dadf}
  stool: {at: [1.2, 1.15, 0], size: [0.4, 0.4, 0.45], colour: c9553f}
  sofa: {at: [5.5, 5.85, 0], size: [2.1, 0.7, 0.42], colour: 5b7fa6}
  sofa back: {at: [5.5, 6.33, 0], size: [2.1, 0.26, 0.85], colour: 4d6f94}
  bookcase: {at: [8.7, 2.98, 0], size: [1.3, 0.35, 1.3], colour: 7a5636}
  bed: {at: [9.95, 5.45, 0], size: [1.5, 2.0, 0.45], colour: 7fae9b}
people:
  ana: [2.7, 4.6]
  ben: [5.4, 0.8]
  chloe: [9.0, 1.2]
items:
  mug: counter
  apple: dining table
  remote: coffee table
  glasses: bedside table
  letter: desk
  keys: ben
requests:
  - {by: ana, bring: mug, to: ana}
  - {by: ana, bring: glasses, to: coffee table}
  - {by: ben, bring: letter, to: ben, at: 30}
  - {by: ben, bring: keys, to: chloe, at: 30}
  - {by: chloe, bring: apple, to: chloe, at: 60}
  - {by: chloe, bring: remote, to: bedside table, at: 60}
