"""The learner node beside a scene's nodes, with a live view: for `clrl run` and `clrl eval`."""

import argparse
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from clrl_ros.cli.live_view import LiveView
from clrl_ros.errors import InputError
from clrl_ros.runs.episodes import PlayedEpisode

if TYPE_CHECKING:
    from clrl_ros.nodes.learner import LearnerNode
    from clrl_ros.nodes.scenes.scene import Scene


def scene_of(task: str) -> 'Scene':
    """The scene of a TASK on the command line."""
    if not find_spec('rclpy'):
        raise InputError(
            'this needs ROS 2: source Jazzy, or with no ROS run `make venv` in the checkout'
        )
    from clrl_ros.nodes.scenes.scene import find_scene

    return find_scene(task)


def run_live(
    scene: 'Scene',
    args: argparse.Namespace,
    pace: Mapping[str, Any],
    of_learner: Mapping[str, Any],
    view: LiveView,
    is_last: Callable[[PlayedEpisode], bool] = lambda episode: False,
) -> 'LearnerNode':
    """Run until a signal, the learner's `steps`, or an episode that `is_last`."""
    from clrl_ros.nodes.learner import LearnerNode
    from clrl_ros.nodes.startup.parameters import overrides
    from clrl_ros.nodes.startup.process import ros_process, steady_timer

    scene.is_frozen = not of_learner['learning']
    checkpoint = str(args.checkpoint or '')
    given = overrides(task=scene.task.name, seed=args.seed, checkpoint=checkpoint, **of_learner)
    arguments = ['--ros-args', '-r', f'__ns:=/{args.namespace.strip("/")}']
    arguments += ['--log-level', 'warn'] * view.is_live
    # The view ends last, since a terminal that is stuck must not hold up the robot's stop.
    with view, ros_process(scene.simulation, arguments) as process:
        node = LearnerNode(parameter_overrides=given, context=process.context)
        process.add(node)
        recording = node.recording
        recording.task_settings = scene.settings_type.build(scene.task.settings).as_dict()
        recording.guards = robot.actions.forbidden_by() if (robot := scene.robot) else {}

        def on_episode(episode: PlayedEpisode) -> None:
            if is_last(episode):
                node.finish()

        def update() -> None:
            view.update(node.learner, recording.scoreboard)

        recording.on_step = view.add
        recording.scoreboard.on_episode = on_episode
        # As in `clrl train`, a resumed learner does not meet the episodes that it began with.
        scene.start(process, args.seed + node.resumed_steps, pace)
        steady_timer(node, view.period, update)
        process.spin()
        update()
    return node
