# The world of the inspection job. Each table is one of its waypoints.
map: map.yaml
robots:
  tiago: {at: [1.2, 1.3, 3.14]}
tables:
  charger: {at: [0.45, 1.3, 0], size: [0.6, 0.8, 0.6]}
  radio: [7.4, 0.7]
  bench: {at: [1.6, 4.95, 0], size: [1.4, 0.6, 0.75]}
  pump: [5.3, 4.9]
  boiler: {at: [7.5, 3.6, 0], size: [0.7, 0.9, 0.8]}
furniture:
  tank: {at: [5.6, 0.55, 0], size: [1.2, 0.8, 1.4], colour: 7fae9b}
items:
  valve: pump
  filter: pump
  gauge: bench
