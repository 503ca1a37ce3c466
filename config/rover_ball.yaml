# The simulated rover learns to catch the red, the green and the blue ball, in that order, by its
# camera. It is told which stage it is in, but not which ball belongs to a stage.
period: 0.4
context: [stage]
step: {service: step, type: std_srvs/srv/Trigger}

sensors:
  camera/image_raw: {type: sensor_msgs/msg/Image}
  scan: {type: sensor_msgs/msg/LaserScan, nan_is_clear: true}

features:
  stage: {topic: stage, type: std_msgs/msg/Int32, bins: [1.5, 2.5], labels: [1, 2, 3]}
  # Each of these has a fourth value, `unseen`.
  red.x: {topic: camera/image_raw, blob: x, color: red, bins: [-0.35, 0.35], labels: [left, ahead, right]}
  green.x: {topic: camera/image_raw, blob: x, color: green, bins: [-0.35, 0.35], labels: [left, ahead, right]}
  blue.x: {topic: camera/image_raw, blob: x, color: blue, bins: [-0.35, 0.35], labels: [left, ahead, right]}
  blocked: {topic: scan, sector: [-1.5, 1.5], below: 0.25, hidden: true}
  finished: {topic: stage, equals: 4, hidden: true}
  bump: {topic: bumper, type: std_msgs/msg/Bool, hidden: true}

actions:
  forward:
    topic: cmd_vel
    type: geometry_msgs/msg/TwistStamped
    message: {twist: {linear: {x: 0.22}}}
  left: {topic: cmd_vel, message: {twist: {linear: {x: 0.22}, angular: {z: 0.6}}}}
  right: {topic: cmd_vel, message: {twist: {linear: {x: 0.22}, angular: {z: -0.6}}}}
  # With two ways to spin, a robot that sees nothing may rock between them.
  spin: {topic: cmd_vel, message: {twist: {angular: {z: 1.2}}}}

stop:
  - {topic: cmd_vel, message: {}}

guards:
  - {feature: blocked, forbid: [forward, left, right]}

reward:  # Each catch pays.
  - {topic: stage, use: change, scale: 10}
  - {feature: bump, value: -10}

episode:
  success: [finished]
  failure: [bump]
  steps: 300
  reset: {service: reset, type: std_srvs/srv/Trigger}
