# Three learners and random play, on two small problems and from a small one to a large one.
seeds: 3
episodes: 1000
methods:
  default:
  thesis: {config: first_order}
  rule list: {method: cerrla}
  random: {baseline: random}
problems:
  Robot Fetch 1: {domain: robot_fetch, train: rf1}
  Triangle Tireworld 3: {domain: triangle_tireworld, train: tt3}
  Recon 3 to 6: {domain: recon, train: rc3, test: rc6}
