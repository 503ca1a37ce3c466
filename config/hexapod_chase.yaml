# The hexapod chases three balls in order, walking by its built-in controller. The features and
# actions have the names of the grid world's, so a checkpoint from `clrl train chase` fits.
period: 0.4
context: [stage]

features:  # Balls are seen from the body: east is forward and north is left.
  stage: {topic: stage, type: std_msgs/msg/Int32, bins: [1.5, 2.5], labels: [1, 2, 3]}
  ball1.dx: {topic: ball1, type: geometry_msgs/msg/PointStamped, field: point.x, bins: [-0.12, 0.12], labels: [-1, 0, 1]}
  ball1.dy: {topic: ball1, field: point.y, bins: [-0.12, 0.12], labels: [-1, 0, 1]}
  ball2.dx: {topic: ball2, type: geometry_msgs/msg/PointStamped, field: point.x, bins: [-0.12, 0.12], labels: [-1, 0, 1]}
  ball2.dy: {topic: ball2, field: point.y, bins: [-0.12, 0.12], labels: [-1, 0, 1]}
  ball3.dx: {topic: ball3, type: geometry_msgs/msg/PointStamped, field: point.x, bins: [-0.12, 0.12], labels: [-1, 0, 1]}
  ball3.dy: {topic: ball3, field: point.y, bins: [-0.12, 0.12], labels: [-1, 0, 1]}
  finished: {topic: stage, equals: 4, hidden: true}

actions:
  north: {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {y: 0.25}}}
  north_east: {topic: cmd_vel, message: {linear: {x: 0.177, y: 0.177}}}
  east: {topic: cmd_vel, message: {linear: {x: 0.25}}}
  south_east: {topic: cmd_vel, message: {linear: {x: 0.177, y: -0.177}}}
  south: {topic: cmd_vel, message: {linear: {y: -0.25}}}
  south_west: {topic: cmd_vel, message: {linear: {x: -0.177, y: -0.177}}}
  west: {topic: cmd_vel, message: {linear: {x: -0.25}}}
  north_west: {topic: cmd_vel, message: {linear: {x: -0.177, y: 0.177}}}

stop:
  - {topic: cmd_vel, message: {}}

reward:
  - {feature: finished, value: 10}

episode:
  end: [finished]
  steps: 500
  reset: {service: reset, type: std_srvs/srv/Trigger}
