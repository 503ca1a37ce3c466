"""The robot on one host, the learner on another, and a switch between them."""

import os
import shutil
import subprocess
import time
import uuid

import pytest
import toy_robot
from harness import node_command

from clrl_ros import load_learner

ADDRESSES = {'robot': '192.0.2.1', 'learner': '192.0.2.2'}


@pytest.fixture
def hosts():
    """The names of three network namespaces, which are joined only to each other."""
    if os.geteuid() != 0 or not shutil.which('ip'):
        pytest.skip('network namespaces need root and iproute2')
    names = {host: f'clrl-{host}-{uuid.uuid4().hex[:8]}' for host in [*ADDRESSES, 'switch']}
    switch = names['switch']
    if subprocess.run(['ip', 'netns', 'add', switch]).returncode:
        pytest.skip('this machine allows no network namespaces')
    try:
        ip(f'-n {switch} link add hub up type bridge')
        for host, address in ADDRESSES.items():
            name = names[host]
            ip(f'netns add {name}')
            ip(f'-n {switch} link add {host} up master hub type veth peer name eth0 netns {name}')
            ip(f'-n {name} address add {address}/24 dev eth0')
            ip(f'-n {name} link set eth0 up')
            ip(f'-n {name} link set lo up')
        yield names
    finally:
        for name in names.values():
            subprocess.run(['ip', 'netns', 'delete', name])


def ip(command):
    subprocess.run(['ip', *command.split()], check=True)


@pytest.fixture
def run(hosts, ros):
    def run(host, command):
        [peer] = (address for other, address in ADDRESSES.items() if other != host)
        environment = os.environ | {'ROS_STATIC_PEERS': peer}
        return ros.run('ip', 'netns', 'exec', hosts[host], *command, env=environment)

    return run


def test_a_watchdog_on_the_robot_stops_it_when_the_bridge_is_cut_off(hosts, ros, run):
    robot_file = toy_robot.write_file(ros.folder)
    robot = run('robot', toy_robot.COMMAND)
    watchdog = run('robot', node_command('robot_watchdog', robot=robot_file))
    run('learner', node_command('robot_bridge', robot=robot_file, autostart=True))
    run('learner', node_command('learner', algorithm='q'))
    ros.wait_until(lambda: sum(moves for _, moves in toy_robot.commands(robot)) > 100)
    stops = watchdog.output.count('fell silent')
    ip(f'-n {hosts["switch"]} link set hub down')
    ros.wait_until(lambda: watchdog.output.count('fell silent') > stops)
    ros.wait_until(lambda: not toy_robot.commands(robot)[-1][1])
    ip(f'-n {hosts["switch"]} link set hub up')
    ros.wait_until(lambda: toy_robot.commands(robot)[-1][1])


def test_the_robot_stops_in_a_partition_and_learns_on_after_it(hosts, ros, run, full):
    def wait_for_learning(beyond):
        ros.wait_until(lambda: checkpoint.exists() and load_learner(checkpoint).steps > beyond + 10)

    checkpoint, robot_file = ros.folder / 'policy.npz', toy_robot.write_file(ros.folder)
    robot = run('robot', toy_robot.COMMAND)
    run('robot', node_command('robot_bridge', robot=robot_file, autostart=True))
    run('learner', node_command('learner', algorithm='q', checkpoint=checkpoint, save_interval=0.2))
    wait_for_learning(0)
    # Past 20 s, DDS forgets the other host and must discover it again.
    for seconds in [1, 5, 25] if full else [1]:
        ip(f'-n {hosts["switch"]} link set hub down')
        cut_at = time.time()
        ros.wait_until(lambda: not toy_robot.commands(robot)[-1][1])
        ros.spin_for(seconds)
        last_move = max(at for at, moves in toy_robot.commands(robot) if moves)
        stopped_at = min(at for at, _ in toy_robot.commands(robot) if at > last_move)
        assert not toy_robot.commands(robot)[-1][1]
        assert stopped_at - cut_at < (2 * toy_robot.PERIOD + 0.3 if full else 5)
        steps = load_learner(checkpoint).steps
        ip(f'-n {hosts["switch"]} link set hub up')
        healed_at = time.time()
        wait_for_learning(steps)
        print(
            f'{seconds} s partition: stopped after {stopped_at - cut_at:.2f} s, '
            f'10 more steps saved {time.time() - healed_at:.1f} s after it healed'
        )
