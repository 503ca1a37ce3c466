"""What nodes and launch files agree on before ROS starts."""

import os

REFUSED = 2
"""The exit code of a node that was given bad input, which a restart would not cure."""

DISCOVERY_RANGE = 'ROS_AUTOMATIC_DISCOVERY_RANGE'


def simulation_range() -> str:
    """The discovery range that keeps a simulation from real robots, unless the user chose one."""
    chosen = os.environ.get(DISCOVERY_RANGE)
    # Sourcing ROS sets SUBNET, so there that value is nobody's choice.
    if not chosen or (chosen == 'SUBNET' and 'ROS_DISTRO' in os.environ):
        return 'LOCALHOST'
    return chosen
