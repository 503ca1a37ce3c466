# A TurtleBot 3 Burger on Jazzy learns to drive to the goals that you give it with RViz's
# "2D Goal Pose". RViz's fixed frame may be odom, or map if something publishes that on tf.
# At each goal the robot stands, until you give it the next.
period: 0.2
odometry: odom

sensors:
  goal_pose: {type: geometry_msgs/msg/PoseStamped, latched: true}
  # Where nothing is in range, the LDS-01 lidar gives 0, and the LDS-02 and LDS-03 give NaN.
  scan: {type: sensor_msgs/msg/LaserScan, zero_is_clear: true, nan_is_clear: true}

features:
  goal.bearing: {topic: goal_pose, relative: bearing}
  goal.distance: {topic: goal_pose, relative: distance}
  front.range: {topic: scan, sector: [-0.35, 0.35]}
  left.range: {topic: scan, sector: [0.35, 1.4]}
  right.range: {topic: scan, sector: [-1.4, -0.35]}
  # The lidar is 0.032 m behind the axle. For a Waffle, add 0.15 m to both of these.
  blocked: {topic: scan, sector: [-0.7, 0.7], below: 0.3, hidden: true}
  grazing: {topic: scan, sector: [-1.5, 1.5], below: 0.22, hidden: true}
  reached: {topic: goal_pose, relative: distance, below: 0.2, hidden: true}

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
  - {feature: blocked, value: -0.5}
  - {feature: grazing, value: -0.5}
  - {action_changed: true, value: -0.02}

episode:
  success: [reached]
  steps: 250
  reset: none
