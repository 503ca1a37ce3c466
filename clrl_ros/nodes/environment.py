"""What nodes and launch files agree on before ROS starts."""

import os

REFUSED = 2
"""The exit code of a node that was given bad input, which a restart would not cure."""

DISCOVERY_RANGE = 'ROS_AUTOMATIC_DISCOVERY_RANGE'


def confine_to_this_machine() -> None:
    """Keep a simulation's topics from real robots, unless the user chose another range."""
    # Sourcing ROS sets SUBNET, so there that value is nobody's choice.
    unchosen = ('', 'SUBNET') if 'ROS_DISTRO' in os.environ else ('',)
    if os.environ.get(DISCOVERY_RANGE, '') in unchosen:
        os.environ[DISCOVERY_RANGE] = 'LOCALHOST'
