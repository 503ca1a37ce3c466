"""Learn the gait, print its rules, and draw its footfall diagram and an animation.

Run `python benchmarks/hexapod_pictures.py`; the pictures go to docs/images/.
"""

import argparse
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from animation import frame_of, save_animation
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from clrl_ros import make_learner
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.worlds.legged.anatomy import BODY_SIZE, LEGS
from clrl_ros.worlds.simulated.simulator import TICK
from clrl_ros.worlds.world import Policy

STEPS_SHOWN = 10
RULES_SHOWN = 8
BLUE, RED, ORANGE = '#0072b2', '#d55e00', '#e69f00'
CORNERS = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * BODY_SIZE
PROJECTION = np.array([[1.0, 0.0], [0.25, 0.5], [0.0, 0.87]])
"""From the world to the picture: a view from the robot's right, and a little above."""


class Pose(NamedTuple):
    """The robot at one moment, in the world's frame."""

    corners: np.ndarray
    skeleton: list[np.ndarray]
    feet_down: list[bool]
    fallen: bool


def record(policy: Policy | None, seed: int) -> list[Pose]:
    """Return the poses of a short walk; with no policy, the actions are random."""
    world, poses = make_world('hexapod_gait', EVALUATION_SEEDS + seed), []
    policy, physics = policy or world.references()['random'], world.simulation.physics

    def keep_pose() -> None:
        corners = Rotation.from_quat(np.roll(physics.orientation, -1)).apply(CORNERS)
        touches = physics.feet_touch(), physics.body_touches()
        poses.append(Pose(corners + physics.position, physics.skeleton(), *touches))

    seen = world.reset()
    world.on_reading = keep_pose
    for _ in range(STEPS_SHOWN):
        seen = world.step(policy(seen.features, seen.legal))
    return poses


def draw_footfalls(walks: dict[str, list[Pose]], path: Path) -> None:
    figure = Figure((8, 2.4), layout='constrained')
    for axes, (title, poses) in zip(figure.subplots(1, len(walks), sharey=True), walks.items()):
        touches = np.array([[*pose.feet_down, pose.fallen] for pose in poses])
        for row, color in enumerate([BLUE] * len(LEGS) + [RED]):
            spans = [(i * TICK, TICK) for i in np.flatnonzero(touches[:, row])]
            axes.broken_barh(spans, (row - 0.35, 0.7), color=color, antialiased=False, lw=0)
        axes.set(title=title, xlabel='seconds', xlim=(0, len(poses) * TICK))
        axes.set_yticks(range(len(LEGS) + 1), [*LEGS, 'body'])
        axes.set_ylim(len(LEGS) + 0.6, -0.6)
    figure.supylabel('on the ground', fontsize='medium')
    figure.savefig(path, dpi=100)


def draw_robot(axes: Axes, pose: Pose) -> None:
    for x in np.arange(-0.5, 1.6, 0.1):
        axes.plot(*([[x, -0.3, 0], [x, 0.3, 0]] @ PROJECTION).T, color='#bbbbbb', lw=0.8, zorder=0)
    corners = pose.corners @ PROJECTION
    color = RED if pose.fallen else BLUE
    axes.fill(*corners[ConvexHull(corners).vertices].T, color=color, zorder=2)
    axes.fill(*corners[[1, 3, 7, 5]].T, color='white', alpha=0.3, lw=0, zorder=2)
    for leg, joints, down in zip(LEGS, np.array(pose.skeleton) @ PROJECTION, pose.feet_down):
        layer = 1 if leg.startswith('l') else 3
        axes.plot(*joints.T, color='#333333', lw=2.5, solid_capstyle='round', zorder=layer)
        axes.plot(*joints[-1], 'o', ms=5, color=ORANGE if down else '#333333', zorder=layer)
    axes.set(xlim=(-0.3, 1.3), ylim=(-0.17, 0.28), aspect='equal')
    axes.set_axis_off()


def draw_animation(walks: dict[str, list[Pose]], path: Path) -> None:
    canvas = FigureCanvasAgg(Figure((5.6, 3.2), dpi=90))
    canvas.figure.subplots_adjust(0, 0, 1, 1, hspace=0)
    rows, frames = canvas.figure.subplots(len(walks)), []
    for poses in zip(*walks.values()):
        for axes, title, pose in zip(rows, walks, poses):
            axes.clear()
            draw_robot(axes, pose)
            axes.text(0.01, 0.99, title, va='top', transform=axes.transAxes)
        frames.append(frame_of(canvas))
    save_animation(frames, TICK, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--steps', type=int, default=600)
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--folder', type=Path, default=Path(__file__).parents[1] / 'docs/images')
    args = parser.parse_args()
    world = make_world('hexapod_gait', args.seed)
    learner = make_learner('fitted_cl', world.schema, args.seed)
    for _ in islice(interact(learner, world), args.steps):
        pass
    print(*learner.rules()[:RULES_SHOWN], sep='\n')
    walks = {
        'Random actions': record(None, args.seed),
        f'After {args.steps} steps of learning': record(learner.policy(), args.seed),
    }
    args.folder.mkdir(parents=True, exist_ok=True)
    draw_footfalls(walks, args.folder / 'hexapod_footfalls.png')
    draw_animation(walks, args.folder / 'hexapod_gait.gif')


if __name__ == '__main__':
    main()
