"""SIGKILL at random moments, and in the middle of saves."""

import random
import shutil
import time
from contextlib import suppress

import psutil
import pytest
import toy_robot
from diagnostic_msgs.msg import DiagnosticArray
from harness import seconds_of, values_of

from clrl_ros import load_learner

SAVE_INTERVAL = 1.0


class System:
    """Started by the shipped launch file where `ros2` is installed, and else node by node."""

    def __init__(self, ros, launch_file, nodes):
        self.ros, self.nodes, self.launch, self.kills_in_a_save = ros, nodes, None, 0
        self.observations = ros.listen('observation', DiagnosticArray)
        self.answers = ros.listen('action', DiagnosticArray)
        if shutil.which('ros2'):
            given = [f'{k}:={v}' for parameters in nodes.values() for k, v in parameters.items()]
            given = [word.replace('autostart:=', 'clrl_autostart:=') for word in given]
            self.launch = ros.run('ros2', 'launch', 'clrl_ros', launch_file, *given)
        else:
            nodes['learner']['run_folder'] = ros.folder / 'runs' / 'run'
            for executable in nodes:
                ros.start(executable, **nodes[executable])

    def processes(self):
        """All that are alive of those that the test started, orphans included."""
        mark = self.ros.environment['CLRL_RUNS']
        found = psutil.process_iter(['environ', 'cmdline'])
        ours = [p for p in found if (p.info['environ'] or {}).get('CLRL_RUNS') == mark]
        return [process for process in ours if process.pid != psutil.Process().pid]

    def kill(self, executable, in_a_save):
        names = (f'/{executable}', f'.nodes.{executable}')

        def running():
            return [
                p for p in self.processes() if any(w.endswith(names) for w in p.info['cmdline'])
            ]

        victim = self.ros.wait_until(running)[0]
        deadline = time.monotonic() + 2 * SAVE_INTERVAL
        while in_a_save and not self.partial_saves() and time.monotonic() < deadline:
            time.sleep(0.0002)
        victim.kill()
        killed_at = time.time()
        with suppress(psutil.NoSuchProcess):
            self.ros.wait_until(lambda: victim.status() == psutil.STATUS_ZOMBIE)
        self.kills_in_a_save += in_a_save and bool(self.partial_saves())
        if not self.launch or executable == 'robot_bridge':  # A person restarts a bridge.
            self.ros.start(executable, **self.nodes[executable])
        return killed_at

    def learned_since(self, since):
        """When each transition came that the learner surely had: it answered both ends."""
        answers = [values_of(answer) for answer in self.answers if seconds_of(answer) > since]
        answered = {(answer['run'], int(answer['step'])) for answer in answers}
        times = {}
        for message in self.observations:
            seen = values_of(message)
            run, step = seen['run'], int(seen['step'])
            if 'applied' in seen and {(run, step - 1), (run, step)} <= answered:
                times[run, step] = seconds_of(message)
        return sorted(times.values())

    def wait_for_learning(self):
        since = time.time()
        while len(self.learned_since(since)) < 3:
            count = len(self.answers)
            self.ros.wait_until(lambda count=count: len(self.answers) > count + 3)

    def partial_saves(self):
        return list(self.ros.folder.glob('runs/*/.checkpoint*.partial'))

    def saved_steps(self):
        paths = list(self.ros.folder.glob('runs/*/checkpoint.npz'))
        assert len(paths) <= 1
        return load_learner(paths[0]).steps if paths else 0


@pytest.mark.parametrize('other', ['grid_world', 'robot_bridge'])
def test_learning_goes_on_after_any_kill(ros, full, fault_seed, other):
    rng = random.Random(fault_seed)
    learner = {'seed': fault_seed, 'save_interval': SAVE_INTERVAL}
    if other == 'grid_world':
        system = System(ros, 'chase.launch.py', {'learner': learner, other: {'rate': 100}})
    else:
        ros.run(*toy_robot.COMMAND)
        bridge = {'robot': toy_robot.write_file(ros.folder), 'autostart': True}
        system = System(ros, 'robot.launch.py', {'learner': learner, other: bridge})
    victims = ['learner', other] + ['learner', 'learner', other] * 16 * full
    rng.shuffle(victims)
    resumed, started_at, worst_loss = 0, 0.0, 0.0
    for victim in victims:
        moment = rng.choice(['start', 'any', 'any', 'save']) if full else 'save'
        if moment != 'start':
            system.wait_for_learning()
        ros.spin_for(rng.uniform(0, 1.5 * SAVE_INTERVAL) * full)
        killed_at = system.kill(victim, in_a_save=(victim, moment) == ('learner', 'save'))
        ros.spin_for(0.1)
        saved = system.saved_steps()
        assert saved >= resumed
        if victim == 'learner':
            lost = system.learned_since(started_at)[saved - resumed :]
            worst_loss = max([worst_loss, *(killed_at - at for at in lost)])
            resumed, started_at = saved, killed_at
            system.observations.clear()
            system.answers.clear()
    system.wait_for_learning()
    for process in ros.processes:
        process.stop()
    ros.wait_until(lambda: not system.processes())
    assert system.saved_steps() > resumed
    assert not any('Traceback' in process.output for process in ros.processes)
    assert not system.partial_saves()
    way = 'ros2 launch' if system.launch else 'plain processes'
    print(f'{len(victims)} kills ({way}), {system.kills_in_a_save} of them in a save')
    print(f'at most {worst_loss:.2f} s of learning lost, with saves every {SAVE_INTERVAL} s')
    assert worst_loss <= (SAVE_INTERVAL if full else 10)  # Short runs share a busy machine.
