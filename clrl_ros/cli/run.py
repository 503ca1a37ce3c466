"""`clrl run TASK`."""

import argparse
from typing import TYPE_CHECKING, Any

from clrl_ros.cli import options, tables
from clrl_ros.cli.live_run import run_live, scene_of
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
    from clrl_ros.nodes.scenes.scene import Scene


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Run the learner and a task's nodes, then compare the policy with scripts."""
    options.add_common(parser, 'steps to run for; default: what the task needs')
    parser.add_argument('--frozen', action='store_true', help='neither learn nor explore')
    options.add_namespace(parser)
    args = options.parse(parser, argv, _scene_settings)
    if args.frozen and not (args.checkpoint and args.checkpoint.exists()):
        raise InputError('--frozen needs a --checkpoint that exists')
    scene, algorithm = scene_of(args.task), options.chosen_algorithm(args)
    kinds = scene.settings_type, scene.pace_type, learner_type(algorithm).settings_type
    of_task, pace, of_learner = options.given_settings(args, *kinds)
    scene.task = Task(scene.task.name, {**scene.task.settings, **of_task})
    if scene.simulation:
        scene.task = scene.task.for_checkpoint(args.checkpoint)
    steps = args.steps or scene.steps
    of_learner |= {'algorithm': algorithm, 'steps': steps, 'learning': not args.frozen}
    view = LiveView(f'{scene.task.name} with {algorithm}', steps, scene.render, scene.status)
    node = run_live(scene, args, pace, of_learner, view)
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


def _comparison(learner: Learner, scene: 'Scene', seed: int) -> Any:
    world, episodes = scene.task.make(EVALUATION_SEEDS + seed), scene.evaluation_episodes
    learned = in_order_of(learner.schema, world).evaluate(remembered(learner.policy()), episodes)
    results = {f'{learner.algorithm}, frozen': learned}
    results |= {name: world.evaluate(play, episodes) for name, play in world.references().items()}
    titles = {'mean_steps': 'steps per episode', 'mean_return': 'return'}
    rows = ([name, *(f'{x:.4g}' for x in result.values())] for name, result in results.items())
    return tables.table(['policy', *(titles.get(figure, figure) for figure in learned)], rows)
