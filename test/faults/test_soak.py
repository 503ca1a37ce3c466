"""A long lock-step run of the default learner."""

from typing import NamedTuple

import numpy as np
import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of

LEAK = 24
"""Bytes a step: the size of a Python float, so a leak of one object a step is found."""


class Usage(NamedTuple):
    steps: int
    cpu_seconds: float
    learner_megabytes: int
    world_megabytes: int
    disk_megabytes: float


def thirds(steps):
    """Which samples are in the middle third of the run, and which in the last."""
    third = np.minimum(3 * steps // steps[-1], 2)
    return third == 1, third == 2


def growth(steps, megabytes):
    """Bytes a step by which the floor of the memory rises. Refits make it swing above that."""
    middle, last = (np.quantile(megabytes[part], 0.1) for part in thirds(steps))
    return (last - middle) * 2**20 / (steps[-1] / 3)


@pytest.mark.parametrize('leak', [0, 32])
def test_the_check_tells_a_leak_from_swings(leak):
    steps = np.arange(1, 1001) * 1000
    swings = np.random.default_rng(0).choice([0, 5, 14], 100).repeat(10)
    assert (growth(steps, 140 + swings + leak * steps / 2**20) >= LEAK) == bool(leak)


def test_memory_disk_and_cost_level_off(ros, full, fault_seed):
    wanted = 1_000_000 if full else 1000
    learner = ros.start('learner', seed=fault_seed, save_interval=30 if full else 0.5)
    world = ros.start('grid_world', seed=fault_seed)
    samples = []

    def sample(report):
        if steps := int(values_of(report).get('steps', 0)):
            busy = sum(sum(psutil.Process(node.pid).cpu_times()[:2]) for node in (learner, world))
            disk = sum(path.stat().st_size for path in ros.folder.glob('runs/*/[!.]*')) / 2**20
            samples.append(Usage(steps, busy, learner.megabytes(), world.megabytes(), disk))

    ros.node.create_subscription(DiagnosticArray, '/diagnostics', sample, 10)
    ros.wait_until(lambda: samples and samples[-1].steps >= wanted, 60 + wanted / 100)
    assert learner.stop() == world.stop() == 0
    assert 'ERROR' not in learner.output + world.output
    steps, busy, of_learner, of_world, disk = map(np.array, zip(*samples))
    print(f'\npeak MB: learner {max(of_learner)}, world {max(of_world)}, disk {max(disk):.1f}')
    assert max(of_learner) < 500 and max(of_world) < 150 and max(disk) < 30
    if full:
        leaks = growth(steps, of_learner), growth(steps, of_world)
        middle, last = (np.ptp(busy[part]) / np.ptp(steps[part]) for part in thirds(steps))
        print(f'bytes a step: {np.round(leaks, 1)}; CPU s a step: {middle:.2g}, then {last:.2g}')
        assert max(leaks) < LEAK
        assert last < 1.25 * middle
