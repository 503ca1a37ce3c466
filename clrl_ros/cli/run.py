"""`clrl run TASK`."""

import argparse
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from clrl_ros.cli import options, tables
from clrl_ros.cli.live_view import LiveView
from clrl_ros.errors import InputError
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS, remembered
from clrl_ros.experiments.tasks import TASKS, Task
from clrl_ros.learning.algorithms import learner_type
from clrl_ros.learning.learner import Learner
from clrl_ros.nodes.simulation.system import pace_of
from clrl_ros.nodes.startup.settings import StartSettings
from clrl_ros.settings import Settings
from clrl_ros.worlds.reordered import in_order_of

if TYPE_CHECKING:
    from clrl_ros.nodes.learner import LearnerNode
    from clrl_ros.nodes.scenes.scene import Scene


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Run the learner and a task's nodes, then compare the policy with scripts."""
    options.add_common(parser, 'steps to run for; default: what the task needs')
    parser.add_argument('--frozen', action='store_true', help='neither learn nor explore')
    parser.add_argument('--namespace', default='', metavar='NAME', help='of the nodes and topics')
    args = options.parse(parser, argv, _scene_settings)
    if not find_spec('rclpy'):
        raise InputError(
            'this needs ROS 2: source Jazzy, or with no ROS run `make venv` in the checkout'
        )
    if args.frozen and not (args.checkpoint and args.checkpoint.exists()):
        raise InputError('--frozen needs a --checkpoint that exists')
    from clrl_ros.nodes.scenes.scene import find_scene

    scene, algorithm = find_scene(args.task), options.chosen_algorithm(args)
    kinds = scene.settings_type, scene.pace_type, learner_type(algorithm).settings_type
    of_task, pace, of_learner = options.given_settings(args, *kinds)
    scene.task = Task(scene.task.name, {**scene.task.settings, **of_task})
    if scene.simulation:
        scene.task = scene.task.for_checkpoint(args.checkpoint)
    node = _run(scene, args, pace, of_learner | {'algorithm': algorithm})
    if node.learner is None:
        return
    if node.finished and scene.evaluation_episodes != 0:
        tables.show('', _comparison(node.learner, scene, args.seed))
    places = f'run: {node.settings.run_folder}\ncheckpoint: {node.settings.checkpoint}'
    tables.show('', tables.relevance_table(node.learner.relevance_table()), '', places)


def _scene_settings(words: list[str]) -> dict[str, type[Settings]]:
    """The flags that the nodes beside the learner take, for the help."""
    found = {f'{word} on topics': pace_of(word) for word in words if word in TASKS}
    return found or {'a robot file': StartSettings}


def _run(
    scene: 'Scene', args: argparse.Namespace, pace: dict[str, Any], of_learner: dict[str, Any]
) -> 'LearnerNode':
    from clrl_ros.nodes.learner import LearnerNode
    from clrl_ros.nodes.startup.parameters import overrides
    from clrl_ros.nodes.startup.process import ros_process, steady_timer

    steps = args.steps or scene.steps
    given = overrides(
        task=scene.task.name,
        seed=args.seed,
        steps=steps,
        checkpoint=str(args.checkpoint or ''),
        learning=not args.frozen,
        **of_learner,
    )
    view = LiveView(
        f'{scene.task.name} with {of_learner["algorithm"]}', steps, scene.render, scene.status
    )
    arguments = ['--ros-args', '-r', f'__ns:=/{args.namespace.strip("/")}']
    arguments += ['--log-level', 'warn'] * view.is_live
    # The view ends last, since a terminal that is stuck must not hold up the robot's stop.
    with view, ros_process(scene.simulation, arguments) as process:
        node = LearnerNode(parameter_overrides=given, context=process.context)
        process.add(node)
        node.recording.task_settings = scene.settings_type.build(scene.task.settings).as_dict()
        node.recording.on_transition = view.add
        # As in `clrl train`, a resumed learner does not meet the episodes that it began with.
        scene.start(process, args.seed + node.resumed_steps, pace)
        steady_timer(node, view.period, lambda: view.update(node.learner))
        process.spin()
        view.update(node.learner)
    return node


def _comparison(learner: Learner, scene: 'Scene', seed: int) -> Any:
    world, episodes = scene.task.make(EVALUATION_SEEDS + seed), scene.evaluation_episodes
    learned = in_order_of(learner.schema, world).evaluate(remembered(learner.policy()), episodes)
    results = {f'{learner.algorithm}, frozen': learned}
    results |= {name: world.evaluate(play, episodes) for name, play in world.references().items()}
    titles = {'mean_steps': 'steps per episode', 'mean_return': 'return'}
    rows = ([name, *(f'{x:.4g}' for x in result.values())] for name, result in results.items())
    return tables.table(['policy', *(titles.get(figure, figure) for figure in learned)], rows)
