# A TurtleBot 3 on Jazzy learns to keep driving forward without coming near anything.
# On Humble, cmd_vel is a geometry_msgs/msg/Twist: change the type and drop each `twist:` level.
period: 0.2

sensors:
  # Where nothing is in range, the LDS-01 lidar gives 0, and the LDS-02 and LDS-03 give NaN.
  scan: {type: sensor_msgs/msg/LaserScan, zero_is_clear: true, nan_is_clear: true}

features:
  # Sectors are in radians, counter-clockwise from straight ahead.
  front.range: {topic: scan, sector: [-0.35, 0.35], bins: [0.4, 0.7], labels: [near, mid, far]}
  left.range: {topic: scan, sector: [0.35, 1.3], bins: [0.4, 0.7], labels: [near, mid, far]}
  right.range: {topic: scan, sector: [-1.3, -0.35], bins: [0.4, 0.7], labels: [near, mid, far]}
  rear.near: {topic: scan, sector: [2.4, -2.4], below: 0.4}
  front.blocked: {topic: scan, sector: [-0.9, 0.9], below: 0.25, hysteresis: 0.02}

actions:
  forward:
    topic: cmd_vel
    type: geometry_msgs/msg/TwistStamped
    message: {twist: {linear: {x: 0.2}}}
  left: {topic: cmd_vel, message: {twist: {angular: {z: 1.5}}}}
  right: {topic: cmd_vel, message: {twist: {angular: {z: -1.5}}}}

stop:
  - {topic: cmd_vel, message: {}}

guards:
  - {feature: front.blocked, forbid: [forward]}

reward:
  - {action: forward, value: 1}
  - {feature: front.blocked, value: -1}
