# The problem classes of Ng §5.6, for a policy that was trained on none but the first.
seeds: 1
methods:
  the policy alone:
  with 1,000 rollouts: {search_rollouts: 1000}
problems:
  plain: &plain
    domain: service_robot
    train: sr3
    hide: [PERSON_IS_AT, PERSON_GOAL_OBJECT_AT, PERSON_GOAL_OBJECT_WITH]
  strangers: {<<: *plain, test_timing: strangers}
  deadlines: {<<: *plain, test_timing: deadlines}
  both: {<<: *plain, test_timing: [deadlines, strangers]}
