"""Learn rover_goal, rover_ball and go2_gait without ROS, and animate each frozen policy.

Run `python benchmarks/task_pictures.py`; the pictures go to docs/images/.
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np
from animation import frame_of, save_animation
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from clrl_ros import make_learner
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.worlds.rover.camera import BALL_COLORS, BEARINGS, Camera
from clrl_ros.worlds.rover.room import HALF_WIDTH, PILLAR_RADIUS
from clrl_ros.worlds.rover.simulation import RADIUS
from clrl_ros.worlds.simulated.simulator import TICK

BLUE, ORANGE, GREY, DARK = '#0072b2', '#e69f00', '#bbbbbb', '#333333'
FRAMES = 90


def draw_rover(axes, rover, trail):
    trail.append(rover.position)
    axes.plot(*np.transpose(trail), color=GREY, lw=1, zorder=0)
    for pillar in rover.room.pillars:
        axes.add_patch(Circle(pillar, PILLAR_RADIUS, color=DARK))
    if rover.has_balls:
        left = slice(rover.balls.stage - 1, None)
        axes.scatter(*rover.balls.positions[left].T, s=30, c=BALL_COLORS[left] / 255)
        walls = rover.room.ranges(rover.position, rover.yaw + BEARINGS)
        balls = rover.balls.seen_from(rover.position, rover.yaw)
        picture = Camera(np.random.default_rng(0), noise=0).picture(walls, balls)
        axes.imshow(picture, extent=(0.8, 2, 1.1, 2), zorder=0, interpolation='nearest')
    else:
        axes.plot(*rover.goal, '*', ms=12, color=ORANGE)
    nose = rover.position + 0.22 * np.array([np.cos(rover.yaw), np.sin(rover.yaw)])
    axes.add_patch(Circle(rover.position, RADIUS, color=BLUE))
    axes.plot(*np.transpose([rover.position, nose]), color=BLUE)
    axes.set(xlim=(-HALF_WIDTH, HALF_WIDTH), ylim=(-HALF_WIDTH, HALF_WIDTH))


def draw_legs(axes, robot, trail):
    physics = robot.physics
    view = np.array([[np.cos(physics.yaw), 0], [np.sin(physics.yaw), 0], [0, 1]])
    legs = [(leg - physics.position * [1, 1, 0]) @ view for leg in physics.skeleton()]
    axes.plot(*np.transpose([legs[0][0], legs[-1][0]]), color=BLUE, lw=14, zorder=2)
    for index, (leg, is_down) in enumerate(zip(legs, physics.feet_touch())):
        color, layer = (DARK, 3) if index % 2 else (GREY, 1)
        axes.plot(*leg.T, color=color, lw=3, zorder=layer)
        axes.plot(*leg[-1], 'o', color=ORANGE if is_down else color, zorder=layer)
    axes.vlines(np.arange(-0.6, 0.8, 0.2) - robot.odometer % 0.2, -0.03, 0, color=DARK)
    axes.axhline(0, color=DARK, lw=1)
    axes.set(xlim=(-0.5, 0.5), ylim=(-0.3, 0.7))


PICTURES = {
    'rover_goal': (draw_rover, 10),
    'rover_ball': (draw_rover, 10),
    'go2_gait': (draw_legs, 1),
}
"""How to draw each task, and the ticks between two frames."""


def animate(task, seed, path):
    world = make_world(task, seed)
    learner = make_learner('fitted_cl', world.schema, seed)
    for _ in islice(interact(learner, world), world.training_steps):
        pass
    (draw, every), frames, trail = PICTURES[task], [], []
    canvas = FigureCanvasAgg(Figure((2.4, 2.4), dpi=100))
    axes = canvas.figure.add_axes((0.01, 0.01, 0.98, 0.98))
    world = make_world(task, EVALUATION_SEEDS + seed)

    def add_frame():
        if world.simulation.ticks % every == 0 and len(frames) < FRAMES:
            axes.clear()
            draw(axes, world.simulation, trail)
            axes.set(xticks=[], yticks=[])
            frames.append(frame_of(canvas))

    world.on_reading = add_frame
    while len(frames) < FRAMES:
        world.play(learner.policy())
        trail.clear()
    save_animation(frames, min(every, 2) * TICK, path)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--tasks', nargs='+', choices=PICTURES, default=list(PICTURES))
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--folder', type=Path, default=Path(__file__).parents[1] / 'docs/images')
    args = parser.parse_args()
    for task in args.tasks:
        animate(task, args.seed, args.folder / f'{task}.gif')
