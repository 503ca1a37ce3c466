"""A wheeled robot that drives to goals among pillars, with late commands and noisy sensors."""

import math

import numpy as np

from clrl_ros import Schema
from clrl_ros.protocol.transition import Outcome
from clrl_ros.settings import Settings
from clrl_ros.worlds.world import World

PERIOD = 0.2  # s
SPEED = 0.2  # m/s
TURN_RATES = {'hard_right': -1.5, 'right': -0.75, 'straight': 0, 'left': 0.75, 'hard_left': 1.5}
MAX_STEPS = 250
WALL = 2.0  # m from the middle of the room
PILLARS = 0.8 * np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]])
PILLAR_RADIUS = 0.15
BODY_RADIUS = 0.13
GOAL_RADIUS = 0.2
SENSOR_NOISE = 0.02  # m and rad
MOTOR_NOISE = 0.05  # of the command
BEAMS = np.linspace(-3.05435, 3.05435, 36)
_SECTOR_OF_BEAM = np.digitize(BEAMS, [-1.57, -0.9, -0.35, 0, 0.35, 0.9, 1.57]) - 1
SECTORS = np.array([*(sector == _SECTOR_OF_BEAM for sector in range(6)), np.abs(BEAMS) > 2.4])
RANGES = [*(f'sector{sector}.range' for sector in range(6)), 'rear.range']


class Rover(World):
    """Each command acts one step late. A goal pays 10, a crash -10, and a metre of progress 10."""

    schema = Schema([], list(TURN_RATES), readings=['goal.distance', 'goal.bearing', *RANGES])

    def __init__(self, seed):
        super().__init__(Settings(), seed)

    def reset(self):
        self.position = self._free_spot()
        self.goal = self._free_spot()
        while math.dist(self.position, self.goal) < 1:
            self.goal = self._free_spot()
        self.yaw = self.rng.uniform(-math.pi, math.pi)
        self.command = np.zeros(2)
        self.steps = 0
        return Outcome(self._sense(self._scan()))

    def step(self, action):
        speed, turn_rate = self.command * (1 + self.rng.normal(0, MOTOR_NOISE, 2))
        self.command = np.array([SPEED, TURN_RATES[self.schema.actions[action]]])
        self.position += PERIOD * speed * np.array([math.cos(self.yaw), math.sin(self.yaw)])
        self.yaw += PERIOD * turn_rate
        self.steps += 1
        distance_before = self.sensed_distance
        scan = self._scan()
        readings = self._sense(scan)
        self.arrived = math.dist(self.position, self.goal) < GOAL_RADIUS
        crashed = bool(scan.min() < BODY_RADIUS)
        reward = 10 * (self.arrived - crashed + distance_before - self.sensed_distance) - 0.05
        over = self.arrived or crashed
        return Outcome(readings, reward, over, not over and self.steps >= MAX_STEPS)

    def evaluate(self, policy, episodes=None):
        """`success` is the share of episodes that reach the goal."""
        arrivals = []
        for _ in range(episodes or self.evaluation_episodes):
            self.play(policy)
            arrivals.append(self.arrived)
        return {'success': float(np.mean(arrivals))}

    def _free_spot(self):
        while True:
            spot = self.rng.uniform(-1.6, 1.6, 2)
            if np.hypot(*(PILLARS - spot).T).min() > 0.55:
                return spot

    def _scan(self):
        """The true range along each beam."""
        directions = np.array([np.cos(BEAMS + self.yaw), np.sin(BEAMS + self.yaw)])
        to_walls = (WALL * np.sign(directions) - self.position[:, None]) / directions
        centres = PILLARS - self.position
        to_middles = centres @ directions
        half_chords_squared = PILLAR_RADIUS**2 - (centres**2).sum(1)[:, None] + to_middles**2
        to_pillars = to_middles - np.sqrt(np.abs(half_chords_squared))
        to_pillars[(half_chords_squared <= 0) | (to_middles <= 0)] = np.inf
        return np.minimum(to_walls.min(0), to_pillars.min(0))

    def _sense(self, scan):
        noise = self.rng.normal(0, SENSOR_NOISE, len(BEAMS) + 3)
        ranges = np.where(SECTORS, scan + noise[:-3], np.inf).min(1).clip(0.01, 3.5)
        east, north = self.goal - self.position - noise[-3:-1]
        self.sensed_distance = math.hypot(east, north)
        bearing = math.remainder(math.atan2(north, east) - self.yaw + noise[-1], math.tau)
        return np.array([self.sensed_distance, bearing, *ranges])
