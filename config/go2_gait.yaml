# The simulated Unitree Go2 learns to walk from nothing. Each step, every leg swings or pushes.
# Legs: F and R are front and rear; L and R are left and right.
period: 0.2
step: {service: step, type: std_srvs/srv/Trigger}

sensors:
  joint_states: {type: sensor_msgs/msg/JointState}
  imu: {type: sensor_msgs/msg/Imu}
  odom: {type: nav_msgs/msg/Odometry}

features:
  FL.thigh: {topic: joint_states, joint: FL_thigh_joint}
  FR.thigh: {topic: joint_states, joint: FR_thigh_joint}
  RL.thigh: {topic: joint_states, joint: RL_thigh_joint}
  RR.thigh: {topic: joint_states, joint: RR_thigh_joint}
  body.roll: {topic: imu, angle: roll}
  body.pitch: {topic: imu, angle: pitch}
  roll: {topic: imu, angle: roll, bins: [-0.7, 0.7], labels: [left, upright, right], hidden: true}
  pitch: {topic: imu, angle: pitch, bins: [-0.7, 0.7], labels: [up, level, down], hidden: true}
  low: {topic: odom, field: pose.pose.position.z, below: 0.15, hidden: true}

# A swing lifts the foot by 12 cm, and puts it down 9 cm ahead of the hip. A push takes it along
# the ground to 9 cm behind. Both take 0.16 s, so that a late command still ends within its step.
actions:
  FL=swing: &leg
    topic: joint_trajectory_controller/joint_trajectory
    type: trajectory_msgs/msg/JointTrajectory
    repeat: false
    message:
      joint_names: [FL_thigh_joint, FL_calf_joint]
      points: &swing
        - {positions: [1.272, -2.111], time_from_start: {nanosec: 40000000}}
        - {positions: [1.160, -2.321], time_from_start: {nanosec: 80000000}}
        - {positions: [0.840, -2.111], time_from_start: {nanosec: 120000000}}
        - {positions: [0.476, -1.555], time_from_start: {nanosec: 160000000}}
  FL=push:
    <<: *leg
    message:
      joint_names: [FL_thigh_joint, FL_calf_joint]
      points: &push
        - {positions: [0.657, -1.622], time_from_start: {nanosec: 40000000}}
        - {positions: [0.822, -1.644], time_from_start: {nanosec: 80000000}}
        - {positions: [0.965, -1.622], time_from_start: {nanosec: 120000000}}
        - {positions: [1.078, -1.555], time_from_start: {nanosec: 160000000}}
  FR=swing: {<<: *leg, message: {joint_names: [FR_thigh_joint, FR_calf_joint], points: *swing}}
  FR=push: {<<: *leg, message: {joint_names: [FR_thigh_joint, FR_calf_joint], points: *push}}
  RL=swing: {<<: *leg, message: {joint_names: [RL_thigh_joint, RL_calf_joint], points: *swing}}
  RL=push: {<<: *leg, message: {joint_names: [RL_thigh_joint, RL_calf_joint], points: *push}}
  RR=swing: {<<: *leg, message: {joint_names: [RR_thigh_joint, RR_calf_joint], points: *swing}}
  RR=push: {<<: *leg, message: {joint_names: [RR_thigh_joint, RR_calf_joint], points: *push}}

stop:  # Hold each of those joints where it was last seen.
  - {topic: joint_trajectory_controller/joint_trajectory, hold: joint_states}

reward:  # Metres along the body's heading: its speed, summed over messages that are 0.04 s apart.
  - {topic: odom, field: twist.twist.linear.x, use: sum, scale: 0.04}
  - {feature: roll=left, value: -0.2}
  - {feature: roll=right, value: -0.2}
  - {feature: pitch=up, value: -0.2}
  - {feature: pitch=down, value: -0.2}
  - {feature: low, value: -0.2}

episode:
  failure: [roll=left, roll=right, pitch=up, pitch=down, low]
  steps: 50
  reset: {service: reset, type: std_srvs/srv/Trigger}
