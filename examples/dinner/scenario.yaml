# The cake is nearer than the soup, so it would come first. The PDDL says that it may not.
robots:
  amber: [0, 1]
  slate: [0, -1]
tables:
  stove: [-5, 3]
  trolley: [2.5, -2.5]
  side table: [5.5, -2]
people:
  ana: [4, 1.5, 3.14]
items:
  soup: stove
  cake: trolley
  water: trolley
requests:
  - {bring: cake, to: ana}
  - {bring: soup, to: ana}
  - {bring: water, to: side table}
