# Robot Inspection on a TIAGo. docs/your_robot.md goes through this file.
domain: robot_inspection
instance: plant.rddl
hide: OBJECT_AT

# A policy has no memory but its facts, so these keep what the surveys have shown.
notes:
  surveyed(?waypoint): "exists_{?r : robot} [survey(?r, ?waypoint) ^ camera_calibrated(?r)]"
  seen_at(?obj, ?waypoint): object_found'(?obj) ^ OBJECT_AT(?obj, ?waypoint)

training:
  instances: [ri1, ri2]
  config: training.yaml

nodes:
  power: power.py
  inspector: inspector.py

topics:
  beliefs: {type: rrl_msgs/msg/Beliefs, latched: true, silence: 10}
  battery: {type: sensor_msgs/msg/BatteryState, silence: 10}
  docked: {type: std_msgs/msg/Bool, latched: true}
  calibration_error: {type: std_msgs/msg/Float64, latched: true}

facts:
  robot_at(tiago, ?w): {topic: beliefs, field: facts}
  localised(tiago): {topic: beliefs, field: facts}
  low_energy(tiago): {topic: battery, field: percentage, below: 0.5, until: 0.9}
  docked(tiago): {topic: docked, field: data}
  undocked(tiago): {unless: docked(tiago)}
  camera_calibrated(tiago): {topic: calibration_error, field: data, below: 1.0}

# In the domain, low energy lasts for one more action. No topic says that, so the actions do.
actions:
  localise(tiago): {server: localise, type: rrl_msgs/action/Localise}
  move(tiago, ?w):
    server: move
    type: rrl_msgs/action/Move
    goal:
      place: ?w
    timeout: 180
    deletes: &spent has_energy(tiago) if low_energy(tiago)
  dock(tiago):
    server: dock
    type: rrl_msgs/action/Act
    goal: {objects: charger}
    adds: has_energy(tiago)
  undock(tiago): {server: undock, type: rrl_msgs/action/Act}
  calibrate_camera(tiago):
    server: calibrate
    type: rrl_msgs/action/Act
    goal: {objects: charger}
    deletes: *spent
  survey(tiago, ?w):
    server: survey
    type: rrl_msgs/action/Act
    result:
      ?found: objects
    adds:
      - object_found(?found)
      - seen_at(?found, ?w)
      - surveyed(?w) if camera_calibrated(tiago)
    deletes: *spent
  inspect_object(tiago, ?o):
    server: inspect
    type: rrl_msgs/action/Act
    goal:
      objects: ?o
    adds: object_inspected(?o)
    deletes: *spent
  transmit_info(tiago):
    server: transmit
    type: rrl_msgs/action/Act
    goal: {objects: radio}
    result:
      ?sent: objects
    adds: object_info_received(?sent)
    deletes: *spent
