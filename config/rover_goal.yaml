# The simulated rover learns to drive to one goal after another, among pillars.
period: 0.2
odometry: odom
step: {service: step, type: std_srvs/srv/Trigger}

sensors:
  goal_pose: {type: geometry_msgs/msg/PoseStamped, latched: true}
  scan: {type: sensor_msgs/msg/LaserScan, nan_is_clear: true}

features:
  # A number with no test is a reading: the learner finds its thresholds.
  goal.bearing: {topic: goal_pose, relative: bearing}
  goal.distance: {topic: goal_pose, relative: distance}
  front.range: {topic: scan, sector: [-0.35, 0.35]}
  left.range: {topic: scan, sector: [0.35, 1.4]}
  right.range: {topic: scan, sector: [-1.4, -0.35]}
  # These serve only guards, rewards and endings.
  blocked: {topic: scan, sector: [-0.7, 0.7], below: 0.25, hidden: true}
  grazing: {topic: scan, sector: [-1.5, 1.5], below: 0.18, hidden: true}
  reached: {topic: goal_pose, relative: distance, below: 0.2, hidden: true}
  bump: {topic: bumper, type: std_msgs/msg/Bool, hidden: true}

actions:
  forward:
    topic: cmd_vel
    type: geometry_msgs/msg/TwistStamped
    message: {twist: {linear: {x: 0.2}}}
  left: {topic: cmd_vel, message: {twist: {linear: {x: 0.2}, angular: {z: 1.0}}}}
  right: {topic: cmd_vel, message: {twist: {linear: {x: 0.2}, angular: {z: -1.0}}}}
  # With two ways to spin, a robot that is blocked may rock between them.
  spin: {topic: cmd_vel, message: {twist: {angular: {z: 1.5}}}}

stop:
  - {topic: cmd_vel, message: {}}

guards:
  - {feature: blocked, forbid: [forward, left, right]}
  - {feature: grazing, forbid: [forward, left, right]}

reward:
  - {topic: goal_pose, relative: distance, use: change, scale: -10}
  - {feature: reached, value: 10}
  - {feature: bump, value: -10}
  - {feature: blocked, value: -0.5}
  - {feature: grazing, value: -0.5}
  - {action_changed: true, value: -0.02}

episode:
  success: [reached]
  failure: [bump]
  steps: 250
  reset: {service: reset, type: std_srvs/srv/Trigger}
  reset_after_success: {service: new_goal, type: std_srvs/srv/Trigger}
