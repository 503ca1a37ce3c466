"""The supervisor with a simulator that advances only when it is asked to."""

import pytest
from robot_files import scan, write_robot

from clrl_ros.robot.control.supervisor import Port, Supervisor
from clrl_ros.robot.file.robot_file import load_robot


class SteppedBench:
    """Each call advances the clock by `stride`. Its scan comes `lag` seconds after the answer."""

    def __init__(self, robot, stride, lag):
        self.time, self.clock, self.stride, self.lag = 0.0, 100.0, stride, lag
        self.observed, self.is_open, self.answers, self.is_moving = [], False, True, False
        self._scan_at = None
        port = Port(lambda: self.clock, lambda: self.time, self.send, self.ask, lambda: None)
        self.supervisor = Supervisor(robot, port)
        self.supervisor.activate()

    def send(self, commands):
        self.is_moving = any(command.message for command in commands)

    def ask(self, outcome, applied, is_taught):
        self.observed.append((self.clock, applied))
        self.is_open = True

    def run(self, seconds):
        for _ in range(round(seconds * 1000)):
            self.time += 0.001
            if self.supervisor.begin_simulator_step():
                self.clock += self.stride
                self._scan_at = self.time + self.lag
                self.supervisor.end_simulator_step()
            if self._scan_at is not None and self.time >= self._scan_at:
                self._scan_at = None
                self.supervisor.receive('scan', scan(2.0, stamp=self.clock))
            self.supervisor.tick()
            if self.is_open and self.answers:
                self.is_open = False
                self.supervisor.answer(0)
        return self


@pytest.fixture
def start(tmp_path):
    robot = load_robot(write_robot(tmp_path, step={'service': 'step', 'type': 'std_srvs/Trigger'}))
    return lambda stride=0.2, lag=0.0: SteppedBench(robot, stride, lag).run(0.5)


@pytest.mark.parametrize(('stride', 'lag'), [(0.2, 0), (0.05, 0), (0.2, 0.02)])
def test_each_step_is_one_period_of_the_simulator_and_far_less_of_ours(start, stride, lag):
    clocks, applied = zip(*start(stride, lag).run(0.5).observed)
    assert len(clocks) > 20 and applied == (None, *[0] * (len(clocks) - 1))
    assert clocks[-1] - clocks[0] == pytest.approx(0.2 * (len(clocks) - 1))


def test_the_simulator_waits_for_a_slow_learner_and_no_step_is_lost(start):
    bench = start()
    bench.answers = False
    clock = bench.run(0.1).clock
    assert bench.run(3).clock == clock
    bench.answers = True
    assert bench.run(0.1).supervisor.interruptions == 0


def test_a_service_that_does_not_advance_the_clock_stops_the_robot(start):
    bench = start()
    bench.stride = 0
    assert not bench.run(1).is_moving
    assert 'does not advance /clock' in bench.supervisor.standing
    bench.stride = 0.2
    assert bench.run(1.5).is_moving


def test_a_robot_that_is_held_stands_in_real_time(start):
    bench = start()
    bench.supervisor.hold('emergency', 'emergency stop')
    clock = bench.clock
    assert bench.run(2).clock - clock == pytest.approx(2, abs=0.21)
    assert not bench.is_moving
