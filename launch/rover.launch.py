"""Learn rover_goal or rover_ball: the simulator, the bridge and the learner."""

from clrl_ros.nodes.startup.simulated_launch import describe_simulated


def generate_launch_description():
    return describe_simulated('rover_sim')
