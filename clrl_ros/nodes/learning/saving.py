"""The learner node's saves: periodic, on request and at exit."""

from collections.abc import Callable

from rclpy.node import Node
from std_srvs.srv import Trigger

from clrl_ros.errors import InputError
from clrl_ros.learning.keeper import Keeper
from clrl_ros.learning.learner import Learner
from clrl_ros.nodes.startup.process import steady_timer

_EARLY = 0.75  # Leaves a quarter of the interval for the write.


class Saving:
    """A periodic save is written while answers go on. The service waits for the disk."""

    def __init__(
        self, node: Node, keeper: Keeper, interval: float, complain: Callable[[str], None]
    ) -> None:
        self.keeper = keeper
        self._node, self._complain = node, complain
        self._learner: Learner | None = None
        self._resumed_steps: int | None = None
        steady_timer(node, interval * _EARLY, self._save_if_changed)
        node.create_service(Trigger, '~/save', self._serve)

    def start(self, learner: Learner) -> None:
        """Keep this learner, which has just been made or loaded."""
        self._learner = learner
        if self.keeper.path.exists():
            self.keeper.saved_steps = self._resumed_steps = learner.steps

    def close(self) -> None:
        """Save for the last time."""
        self.keeper.close(self._learner)
        steps, path = self.keeper.saved_steps, self.keeper.path
        if steps is None:
            return
        if steps == self._resumed_steps:
            self._node.get_logger().info(f'learned nothing new, so {path} is as it was')
        else:
            self._node.get_logger().info(f'{steps:,} steps are saved in {path}')

    def _save_if_changed(self) -> None:
        learner, keeper = self._learner, self.keeper
        if learner and learner.steps != (keeper.saved_steps or 0) and not keeper.busy:
            keeper.save(learner).add_done_callback(lambda _: self._report())

    def _report(self) -> None:
        if self.keeper.problem:
            self._complain(self.keeper.problem)

    def _serve(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            if self._learner is None:
                raise InputError('there is nothing to save, since no schema has come yet')
            self.keeper.save(self._learner).result()
        except InputError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, str(self.keeper.path)
        return response
