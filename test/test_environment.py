import pytest

from clrl_ros.nodes.startup.environment import DISCOVERY_RANGE, simulation_range


@pytest.mark.parametrize(
    ('environment', 'expected'),
    [
        ({}, 'LOCALHOST'),
        ({DISCOVERY_RANGE: 'SUBNET', 'ROS_DISTRO': 'jazzy'}, 'LOCALHOST'),
        ({DISCOVERY_RANGE: 'SUBNET'}, 'SUBNET'),
        ({DISCOVERY_RANGE: 'OFF', 'ROS_DISTRO': 'jazzy'}, 'OFF'),
    ],
)
def test_a_simulation_stays_local_unless_the_user_chose(monkeypatch, environment, expected):
    monkeypatch.setattr('os.environ', environment)
    assert simulation_range() == expected
