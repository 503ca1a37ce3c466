"""The `grid_world` node: the ball chase, or any other simulated task, on the protocol's topics."""

import sys
from typing import Any

from visualization_msgs.msg import MarkerArray

from clrl_ros.experiments.tasks import make_world, world_type
from clrl_ros.nodes.learner_link import LearnerLink
from clrl_ros.nodes.simulation.markers import world_markers
from clrl_ros.nodes.startup.parameters import declare_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import NodeWithCleanup, run_node, steady_timer
from clrl_ros.nodes.startup.settings import WorldNodeSettings
from clrl_ros.nodes.topics.diagnostics import OK, WARN, Diagnostics, State

_DRAW_PERIOD = 1 / 30
_PATIENCE = 1.0


class GridWorld(NodeWithCleanup):
    """Takes one step for each answer. The world stands still while it waits for one."""

    def __init__(self, **options: Any) -> None:
        super().__init__('grid_world', **options)
        own = declare_settings(self, WorldNodeSettings)
        settings = declare_settings(self, world_type(own.task).settings_type)
        refuse_unknown_parameters(self)
        self.world = make_world(own.task, own.seed, **settings.as_dict())
        self.cleanup.callback(self.world.close)
        self._action: int | None = None
        self._episodes = 0
        period = 1 / own.rate if own.rate else None
        complain = Diagnostics(self, self._state).complain
        on_action = self._hold if period else self._step
        self._link = LearnerLink(self, self.world.schema, period, on_action, complain)
        self._markers = self.create_publisher(MarkerArray, 'markers', 1)
        steady_timer(self, _DRAW_PERIOD, self._draw)
        if period:
            self.create_timer(period, self._tick)
        self._link.publish(self.world.reset())
        pace = f'at {own.rate:g} Hz' if period else 'in lock-step'
        self.get_logger().info(f'running {own.task} {pace}')

    def _hold(self, action: int) -> None:
        self._action = action

    def _tick(self) -> None:
        action, self._action = self._action, None
        if action is not None:
            self._step(action)

    def _step(self, action: int) -> None:
        outcome = self.world.step(action)
        self._link.publish(outcome, action)
        if outcome.ended:
            self._episodes += 1
            self._link.publish(self.world.reset())

    def _draw(self) -> None:
        if self._markers.get_subscription_count():
            self._markers.publish(world_markers(self.world))

    def _state(self) -> State:
        figures = {'run': self._link.run, 'step': self._link.step, 'episodes': self._episodes}
        if self._link.waited > _PATIENCE:
            return WARN, 'waiting for the learner', figures
        return OK, 'running', figures


def main() -> int:
    """Run the node."""
    return run_node(GridWorld, simulation=True)


if __name__ == '__main__':
    sys.exit(main())
