# The default learner on the planning competitions' domains. They need the rddlrepository package.
test_episodes: 1000
methods:
  random: {baseline: random}
  doing nothing: {baseline: noop}
  default:
problems:
  SysAdmin 2011: {domain: SysAdmin_MDP_ippc2011, train: 5}
  GameOfLife 2011: {domain: GameOfLife_MDP_ippc2011, train: 5}
  CooperativeRecon 2011: {domain: CooperativeRecon_MDP_ippc2011, train: 5}
  TriangleTireworld 2014: {domain: TriangleTireworld_MDP_ippc2014, train: 5}
  AcademicAdvising 2014: {domain: AcademicAdvising_MDP_ippc2014, train: 5}
  Navigation 2011: {domain: Navigation_MDP_ippc2011, train: 5}
  CrossingTraffic 2011: {domain: CrossingTraffic_MDP_ippc2011, train: 5}
  Elevators 2011: {domain: Elevators_MDP_ippc2011, train: 5}
  SkillTeaching 2011: {domain: SkillTeaching_MDP_ippc2011, train: 5}
  Wildfire 2014: {domain: Wildfire_MDP_ippc2014, train: 5}
  Tamarisk 2014: {domain: Tamarisk_MDP_ippc2014, train: 5}
  Traffic 2014: {domain: Traffic_MDP_ippc2014, train: 5}
  EarthObservation 2018: {domain: EarthObservation_ippc2018, train: 3}
  PushYourLuck 2018: {domain: PushYourLuck_ippc2018, train: 5}
  Manufacturer 2018: {domain: Manufacturer_ippc2018, train: 3}
  RedFinnedBlueEye 2018: {domain: RedFinnedBlueEye_ippc2018, train: 3}
  ChromaticDice 2018: {domain: ChromaticDice_ippc2018, train: 3}
  CooperativeRecon 2018: {domain: CooperativeRecon_ippc2018, train: 3}
