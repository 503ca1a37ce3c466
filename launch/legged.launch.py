"""Learn to walk, with the Unitree Go2 or your own URDF: the simulator, bridge and learner."""

from clrl_ros.nodes.startup.simulated_launch import describe_simulated


def generate_launch_description():
    return describe_simulated('legged_sim')
