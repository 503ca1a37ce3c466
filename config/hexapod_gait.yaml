# The hexapod learns to walk from nothing. Each step, every leg either swings or pushes.
# Legs: l and r are left and right; f, m and r are front, middle and rear.
period: 0.4

features:
  lf.hip: {topic: joint_states, type: sensor_msgs/msg/JointState, joint: lf_hip, bins: [0], labels: [back, front]}
  lm.hip: {topic: joint_states, joint: lm_hip, bins: [0], labels: [back, front]}
  lr.hip: {topic: joint_states, joint: lr_hip, bins: [0], labels: [back, front]}
  rf.hip: {topic: joint_states, joint: rf_hip, bins: [0], labels: [back, front]}
  rm.hip: {topic: joint_states, joint: rm_hip, bins: [0], labels: [back, front]}
  rr.hip: {topic: joint_states, joint: rr_hip, bins: [0], labels: [back, front]}
  lf.contact: {topic: foot_contacts, type: std_msgs/msg/UInt8MultiArray, field: 'data[0]', equals: 1}
  lm.contact: {topic: foot_contacts, field: 'data[1]', equals: 1}
  lr.contact: {topic: foot_contacts, field: 'data[2]', equals: 1}
  rf.contact: {topic: foot_contacts, field: 'data[3]', equals: 1}
  rm.contact: {topic: foot_contacts, field: 'data[4]', equals: 1}
  rr.contact: {topic: foot_contacts, field: 'data[5]', equals: 1}
  body.roll: {topic: imu, type: sensor_msgs/msg/Imu, field: orientation, angle: roll, bins: [-0.05, 0.05], labels: [left, level, right]}
  body.pitch: {topic: imu, field: orientation, angle: pitch, bins: [-0.05, 0.05], labels: [up, level, down]}
  fallen: {topic: body_contact, type: std_msgs/msg/Bool, hidden: true}

# A swing lifts the foot, takes it to the front and puts it down. A push takes it to the back along
# the ground. A trajectory is sent once, since a repeat would start it again.
actions:
  lf=swing:
    topic: joint_trajectory
    type: trajectory_msgs/msg/JointTrajectory
    repeat: false
    message:
      joint_names: [lf_hip, lf_lift]
      points: &swing
        - {positions: [0.4, 0.9], time_from_start: {nanosec: 180000000}}
        - {positions: [0.4, 0.0], time_from_start: {nanosec: 320000000}}
  lf=push:
    topic: joint_trajectory
    repeat: false
    message:
      joint_names: [lf_hip, lf_lift]
      points: &push
        - {positions: [-0.4, 0.0], time_from_start: {nanosec: 180000000}}
        - {positions: [-0.4, 0.0], time_from_start: {nanosec: 320000000}}
  lm=swing: {topic: joint_trajectory, repeat: false, message: {joint_names: [lm_hip, lm_lift], points: *swing}}
  lm=push: {topic: joint_trajectory, repeat: false, message: {joint_names: [lm_hip, lm_lift], points: *push}}
  lr=swing: {topic: joint_trajectory, repeat: false, message: {joint_names: [lr_hip, lr_lift], points: *swing}}
  lr=push: {topic: joint_trajectory, repeat: false, message: {joint_names: [lr_hip, lr_lift], points: *push}}
  rf=swing: {topic: joint_trajectory, repeat: false, message: {joint_names: [rf_hip, rf_lift], points: *swing}}
  rf=push: {topic: joint_trajectory, repeat: false, message: {joint_names: [rf_hip, rf_lift], points: *push}}
  rm=swing: {topic: joint_trajectory, repeat: false, message: {joint_names: [rm_hip, rm_lift], points: *swing}}
  rm=push: {topic: joint_trajectory, repeat: false, message: {joint_names: [rm_hip, rm_lift], points: *push}}
  rr=swing: {topic: joint_trajectory, repeat: false, message: {joint_names: [rr_hip, rr_lift], points: *swing}}
  rr=push: {topic: joint_trajectory, repeat: false, message: {joint_names: [rr_hip, rr_lift], points: *push}}

stop:  # Hold each of those joints where it was last seen.
  - {topic: joint_trajectory, hold: joint_states}

reward:  # Metres along the body's own heading. A fall costs about one full stride.
  - {topic: odometer, type: std_msgs/msg/Float64, use: change}
  - {feature: fallen, value: -0.1}

episode:
  steps: 50
  reset: {service: reset, type: std_srvs/srv/Trigger}
