"""Teach rover_goal through its real interfaces, and measure the frozen policies.

Run `python -m benchmarks.teaching`. The seeds of the part `person` run side by side, since each
takes its four minutes in real time. The exit code is 1 if a median misses its goal.
"""

import io
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np
from rclpy.serialization import serialize_message

from benchmarks.robot_tasks import PATIENCE, Episodes
from benchmarks.rover_driver import ROBOT, ROBOT_FILE, Driver, askew, careful
from benchmarks.seed_table import parse_choice, show_seeds
from clrl_ros.cli.main import main as run_clrl
from clrl_ros.nodes.simulation.system import node_parameters
from clrl_ros.nodes.topics.messages import LATCHED, RELIABLE
from clrl_ros.robot.message_types import build_message, installed_class
from clrl_ros.worlds.rover.settings import RoverSettings
from clrl_ros.worlds.rover.simulation import RoverSimulation
from clrl_ros.worlds.simulated.messages import header

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from harness import Ros

LESSON = 240  # s
OWN_STEPS = 300, 900, 1_800, 3_600
BASELINE_MINUTES = 30
BLOCK = 20  # episodes
TWIST = 'geometry_msgs/msg/TwistStamped'
PERSON = partial(Driver, careful, noise=0.2, shake=0.1)
CONTROLLERS = {'askew': partial(Driver, askew), 'erratic': partial(Driver, careful, noise=0.8)}


def clrl(*words) -> dict:
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        assert run_clrl([*map(str, words), '--json']) == 0, errors.getvalue()
    return json.loads(output.getvalue())


def success(checkpoint: Path, seed: int) -> float:
    return clrl('eval', 'rover_goal', '--checkpoint', checkpoint, '--seed', seed)['success']


def drive(driver: Driver, seed: int, seconds: float, record=lambda *_: None) -> list[str | None]:
    """The driver alone commands the simulator. Returns the result of each episode."""
    rover = RoverSimulation(np.random.default_rng(seed), RoverSettings(), has_balls=False)
    results, began = [], 0.0
    while rover.time < seconds:
        rover.advance()
        for topic, message in rover.readings(ROBOT.sensors):
            driver.hear(topic, message, rover.time)
            record(topic, message, rover.time)
        command = {'header': header(rover.time), **driver.command()}
        rover.command('cmd_vel', command)
        record('cmd_vel', command, rover.time)
        result = driver.has_ended()
        if result or rover.time - began > ROBOT.episode.steps * ROBOT.period:
            results.append(result)
            (rover.new_goal if result == 'success' else rover.reset)()
            driver.restart()
            began = rover.time
    return results


def record_drive(path: Path, seed: int) -> None:
    from rosbags.rosbag2 import Writer
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    with Writer(path, version=9) as writer:
        connections = {
            topic: writer.add_connection(f'/{topic}', ROBOT.topics[topic].name, typestore=store)
            for topic in (*ROBOT.sensors, 'cmd_vel')
        }

        def record(topic: str, message, now: float) -> None:
            data = serialize_message(build_message(ROBOT.topics[topic].name, message))
            writer.write(connections[topic], round(now * 1e9), data)

        drive(PERSON(seed), seed, LESSON, record)


def live(ros: Ros, section: str, driver: Driver, seed: int, seconds: float) -> list[str | None]:
    """Three processes in lock-step, with the driver on a section's topic. Leaves `live.npz`."""
    robot = ros.folder / 'robot.yaml'
    robot.write_text(f'{ROBOT_FILE.read_text()}{section}: {{topic: driver}}\n')
    parameters = node_parameters('rover_goal', 0, str(robot))
    parameters['rover_sim']['seed'] = seed
    episodes, outlet = (
        Episodes(ros.node),
        ros.node.create_publisher(installed_class(TWIST), 'driver', 10),
    )

    def hear(topic: str, message) -> None:
        driver.hear(topic, message, 0.0)
        if topic == 'scan':
            outlet.publish(build_message(TWIST, driver.command()))

    for topic, sensor in ROBOT.sensors.items():
        kind, qos = (
            installed_class(ROBOT.topics[topic].name),
            LATCHED if sensor.latched else RELIABLE,
        )
        ros.node.create_subscription(kind, topic, partial(hear, topic), qos)
    ros.start('learner', seed=seed)
    ros.parameter_setter('learner')
    for executable, own in parameters.items():
        ros.start(executable, **own)
    ros.wait_until(lambda: episodes.clock >= seconds, PATIENCE)
    ros.saved().save(ros.folder / 'live.npz')
    return [result for result, _ in episodes.ended]


def going_on(checkpoint: Path, seed: int) -> dict[str, float]:
    figures, run = {}, checkpoint.with_suffix('')
    for before, steps in zip((0, *OWN_STEPS), OWN_STEPS):
        flags = '--checkpoint', checkpoint, '--run', run, '--seed', seed
        clrl('train', 'rover_goal', '--steps', steps - before, *flags)
        figures[f'+{steps:,} steps'] = success(checkpoint, seed)
    return figures


def from_nothing(folder: Path, seed: int) -> dict[str, float]:
    return going_on(folder / 'new.npz', seed)


def from_a_bag(folder: Path, seed: int) -> dict[str, float]:
    record_drive(folder / 'drive', seed)
    flags = '--bag', folder / 'drive', '--run', folder / 'lesson', '--seed', seed
    steps = clrl('train', ROBOT_FILE, '--checkpoint', folder / 'bag.npz', *flags)['steps']
    taught = {'steps': steps, 'frozen': success(folder / 'bag.npz', seed)}
    return taught | going_on(folder / 'bag.npz', seed)


def from_a_person(folder: Path, seed: int) -> dict[str, float]:
    with Ros(folder) as ros:
        live(ros, 'teleop', PERSON(seed), seed, LESSON)
    return {'frozen': success(folder / 'live.npz', seed)} | going_on(folder / 'live.npz', seed)


def from_a_controller(name: str, folder: Path, seed: int) -> dict[str, float]:
    alone = drive(CONTROLLERS[name](seed), seed, 60 * BASELINE_MINUTES)
    with Ros(folder) as ros:
        results = live(ros, 'baseline', CONTROLLERS[name](seed), seed, 60 * BASELINE_MINUTES)
    return {
        'alone': fmean(result == 'success' for result in alone),
        f'its worst {BLOCK}': min(shares(alone)),
        f'worst {BLOCK}': min(shares(results)),
        f'last {BLOCK}': shares(results)[-1],
        'frozen': success(folder / 'live.npz', seed),
    }


def shares(results: list[str | None]) -> list[float]:
    """The share of successes in every run of `BLOCK` episodes."""
    return np.convolve([x == 'success' for x in results], np.ones(BLOCK), 'valid') / BLOCK


PARTS = {
    'nothing': (from_nothing, {}),
    'bag': (from_a_bag, {'frozen': 0.85}),
    'person': (from_a_person, {'frozen': 0.85}),
    **{
        name: (partial(from_a_controller, name), {f'worst {BLOCK}': 0.6, 'frozen': 0.9})
        for name in CONTROLLERS
    },
}


def measure(part: str, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return PARTS[part][0](Path(folder), seed)


def main() -> int:
    parts, seeds = parse_choice(__doc__, '--parts', PARTS, 9001)
    is_missed = False
    for part in parts:
        jobs = len(seeds) if part == 'person' else 1
        with ProcessPoolExecutor(jobs, get_context('spawn')) as pool:
            found = list(pool.map(partial(measure, part), seeds))
        medians = show_seeds(part, seeds, found)
        is_missed |= any(medians[name] < x for name, x in PARTS[part][1].items())
    return int(is_missed)


if __name__ == '__main__':
    sys.exit(main())
