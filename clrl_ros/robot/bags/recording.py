"""A bag as a training set: its `observation` topic, or raw topics read through a robot file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clrl_ros.errors import InputError, listed
from clrl_ros.protocol.logged_step import LoggedStep, OpenSteps
from clrl_ros.protocol.observation import BY_LEARNER, BY_TEACHER, parse_observation, parse_schema
from clrl_ros.protocol.pairing import Pairing
from clrl_ros.protocol.reordering import Reordering
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Transition
from clrl_ros.robot.bags.bag import Bag, open_bag
from clrl_ros.robot.bags.demonstration import Demonstration
from clrl_ros.robot.bags.drivers import PROTOCOL_TYPE, has_topic
from clrl_ros.robot.file.robot_file import load_robot

_PROTOCOL = {'schema': 'std_msgs/msg/String', 'observation': PROTOCOL_TYPE}


class Recording:
    """Streams the transitions of a bag. `left_out` then says what made none, and why."""

    def __init__(self, bag: Bag, robot_file: str | Path | None) -> None:
        self._bag = bag
        self._robot = load_robot(robot_file, bag.fields) if robot_file else None
        self._drive = Demonstration(self._robot, bag) if self._robot else None
        self.schema = self._robot.schema if self._robot else self._recorded_schema()
        self.guards = self._robot.actions.forbidden_by() if self._robot else {}
        self.left_out = ''

    def remarks(self) -> list[str]:
        """What a user should know once the transitions have been read."""
        pace = self._drive.pace.remark() if self._drive else None
        left_out = self.left_out and f'left out: {self.left_out}'
        return [*self._bag.remarks(), *filter(None, [pace, left_out])]

    def transitions(self, schema: Schema) -> Iterator[Transition]:
        """The transitions in the order of a learner's `schema`, which has the same names."""
        return (step.transition for step in self.steps(schema))

    def steps(self, schema: Schema) -> Iterator[LoggedStep]:
        """As `transitions`, with all that a run records of each."""
        is_empty = True
        for step in self._driven(self._drive, schema) if self._drive else self._observed(schema):
            is_empty = False
            yield step
        if is_empty:
            reason = ''.join(f'; {remark}' for remark in self.remarks())
            raise InputError(f'{self._bag.path} holds no step to learn from{reason}')

    def _recorded_schema(self) -> Schema:
        bag = self._bag
        for topic, kind in _PROTOCOL.items():
            if bag.topics.get(bag.resolve(topic)) != kind:
                raise InputError(
                    f'{bag.path} has no {bag.resolve(topic)} of type {kind}, only '
                    f'{listed(sorted(bag.topics))}; give the --namespace, or a robot file to '
                    'learn from raw topics'
                )
        texts = dict.fromkeys(message.data for _, message, _ in bag.messages(['schema']))
        try:
            schemas = [parse_schema(text)[0] for text in texts]
        except InputError as error:
            raise InputError(f'the schema in {bag.path} is malformed: {error}') from error
        if not schemas:
            raise InputError(f'{bag.path} has no message on {bag.resolve("schema")}')
        for later in schemas[1:]:
            if difference := schemas[0].conflict(later):
                raise InputError(f'the schema changes within {bag.path}: a later one {difference}')
        return schemas[0]

    def _observed(self, schema: Schema) -> Iterator[LoggedStep]:
        pairing, open_steps, malformed = Pairing(), OpenSteps(), 0
        usual = BY_LEARNER if has_topic(self._bag, 'action') else BY_TEACHER
        for _, message, _ in self._bag.messages(['observation']):
            try:
                observation = parse_observation(message, schema)
            except InputError as error:
                malformed += 1
                self.left_out = f'{malformed:,} malformed observations (the last: {error})'
                continue
            observation = observation._replace(by=observation.by or usual)
            open_steps.begin(observation)
            if transition := pairing.add(observation):
                yield open_steps.complete(observation, transition, pairing)

    def _driven(self, drive: Demonstration, schema: Schema) -> Iterator[LoggedStep]:
        order = Reordering(self.schema, schema)
        for step in drive:
            yield step._replace(
                transition=order.transition(step.transition), legal=order.legal(step.legal)
            )
        causes = sorted(drive.skipped.items(), key=lambda item: -item[1])
        self.left_out = listed(f'{time:.1f} s ({cause})' for cause, time in causes if time >= 0.05)


@contextmanager
def open_recording(
    path: str | Path, robot_file: str | Path | None = None, namespace: str = ''
) -> Iterator[Recording]:
    """Open a bag to learn from."""
    with open_bag(path, namespace) as bag:
        yield Recording(bag, robot_file)
