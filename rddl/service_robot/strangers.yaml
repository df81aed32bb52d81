# Dynamic objects, as in Ng 2022, section 5.2.1: pass this to --timing.
objects:
  person: >
    need_assistance(?x) | needed_assistance(?x)
    | [exists_{?o : obj} [goal_object_with(?o, ?x) | object_with(?o, ?x)]]
  waypoint: >
    TABLE_AT(?x) | [exists_{?r : robot} [robot_at(?r, ?x)]]
    | [exists_{?p : person} [person_at(?p, ?x)]]
