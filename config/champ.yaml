# A quadruped that walks by cmd_vel, with CHAMP's topics, learns to keep walking and stay clear.
# CHAMP holds the last cmd_vel forever. If the bridge runs on another computer, also run
# robot_watchdog on the robot's own: see docs/stopping.md.
# Upstream CHAMP targets Humble and Gazebo Classic, and these nodes need Jazzy or later, so run
# them with a port of CHAMP that keeps its topics.
period: 0.5

sensors:
  scan: {type: sensor_msgs/msg/LaserScan}
  imu/data: {type: sensor_msgs/msg/Imu}
  odom: {type: nav_msgs/msg/Odometry}

features:
  front.range: {topic: scan, sector: [-0.35, 0.35], bins: [0.8, 1.4], labels: [near, mid, far]}
  left.range: {topic: scan, sector: [0.35, 1.4], bins: [0.8, 1.4], labels: [near, mid, far]}
  right.range: {topic: scan, sector: [-1.4, -0.35], bins: [0.8, 1.4], labels: [near, mid, far]}
  front.blocked: {topic: scan, sector: [-0.8, 0.8], below: 0.5, hysteresis: 0.05}
  body.moving: {topic: odom, field: twist.twist.linear.x, above: 0.1, hysteresis: 0.03}
  body.pitch: {topic: imu/data, angle: pitch, bins: [-0.15, 0.15], labels: [up, level, down]}
  # 0 and 2 are a body that lies on one side or the other.
  roll: {topic: imu/data, angle: roll, bins: [-0.7, 0.7], hidden: true}

# Two parts, so six actions. Each action's two parts are sent as one Twist.
actions:
  drive=forward: {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {x: 0.3}}}
  drive=none: {topic: cmd_vel, message: {}}
  turn=left: {topic: cmd_vel, message: {angular: {z: 0.8}}}
  turn=none: {topic: cmd_vel, message: {}}
  turn=right: {topic: cmd_vel, message: {angular: {z: -0.8}}}

stop:
  - {topic: cmd_vel, message: {}}

guards:
  - {feature: front.blocked, forbid: [drive=forward]}

reward:
  - {topic: odom, field: twist.twist.linear.x, scale: 3}
  # Without this, walking in a circle would pay as well as walking on.
  - {action: [turn=left, turn=right], value: -0.3}
  - {feature: front.blocked, value: -1}
  - {feature: roll=0, value: -10}
  - {feature: roll=2, value: -10}

episode:
  end: [roll=0, roll=2]
  reset: person
