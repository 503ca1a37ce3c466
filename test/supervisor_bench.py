"""A supervisor with no ROS around it."""

from robot_files import scan

from clrl_ros.robot.control.supervisor import Port, Supervisor

TICK = 0.01


class Bench:
    """The supervisor's port, with clocks that the test turns, a lidar and a learner."""

    def __init__(self, robot):
        self.time, self.clock, self.clock_rate = 0.0, 100.0, 1
        self.distance, self.lag, self.choice = 2.0, 0.0, 0
        self.sent, self.asked, self.is_open = [], [], False
        self.taught, self.command, self.on_tick = [], {}, lambda: None
        self.supervisor = Supervisor(
            robot, Port(lambda: self.clock, lambda: self.time, self.send, self.ask, self.withdraw)
        )

    def send(self, commands):
        self.sent += [(self.time, bool(command.message)) for command in commands]
        self.command = commands[-1].message if commands else self.command

    def ask(self, outcome, applied, is_taught):
        self.asked.append((self.clock, outcome, applied))
        self.taught += [is_taught] * (applied is not None)
        self.is_open = not outcome.ended

    def withdraw(self):
        self.is_open = False

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.time += TICK
            self.clock += TICK * self.clock_rate
            if self.distance is not None and round(self.time / TICK) % 5 == 0:
                self.supervisor.receive('scan', scan(self.distance, stamp=self.clock - self.lag))
            self.on_tick()
            self.supervisor.tick()
            if self.is_open and self.choice is not None:
                self.is_open = False
                self.supervisor.answer(self.choice)
        return self

    @property
    def moving(self):
        return self.sent[-1][1]

    def applied(self, since=0):
        return [applied for _, _, applied in self.asked[since:]]
