"""A long lock-step run of the default learner."""

import time
from statistics import median

import psutil
from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of

PARTS = 10


def test_memory_disk_and_latency_level_off(ros, full, fault_seed):
    steps = 1_000_000 if full else 1000
    reports = ros.listen('/diagnostics', DiagnosticArray)
    learner = ros.start('learner', seed=fault_seed, save_interval=30 if full else 0.5)
    world = ros.start('grid_world', seed=fault_seed)

    def sample(beyond):
        def learned():
            return max((int(values_of(r).get('steps', 0)) for r in reports[-4:]), default=0)

        ros.wait_until(lambda: learned() >= beyond, 60 + steps / 100)
        busy = sum(sum(psutil.Process(node.pid).cpu_times()[:2]) for node in (learner, world))
        disk = sum(path.stat().st_size for path in ros.folder.glob('runs/*/[!.]*')) / 2**20
        return learned(), time.monotonic(), busy, learner.megabytes(), world.megabytes(), disk

    print('\n    steps  ms a step  CPU ms a step  learner MB  world MB  disk MB')
    rows, before = [], sample(1)
    for part in range(1, PARTS + 1 if full else 2):
        now = sample(max(before[0] + 1, steps * part // PARTS if full else steps))
        wall, busy = (1000 * (now[i] - before[i]) / (now[0] - before[0]) for i in (1, 2))
        rows.append((busy, *now[3:]))
        print(f'{now[0]:9} {wall:10.2f} {busy:14.2f} {now[3]:11} {now[4]:9} {now[5]:8.1f}')
        before = now
    assert learner.stop() == world.stop() == 0
    assert 'ERROR' not in learner.output + world.output
    busy, of_learner, of_world, disk = zip(*rows)
    assert max(of_learner) < 500 and max(of_world) < 150 and max(disk) < 100
    if full:
        middle, last = slice(3, 6), slice(7, None)
        assert median(busy[last]) < 1.25 * median(busy[middle])
        assert median(of_learner[last]) < 1.05 * median(of_learner[middle])
        assert median(of_world[last]) < 1.05 * median(of_world[middle])
        assert median(disk[last]) < median(disk[middle]) + 8  # The logs are thinned at 8 MB.
