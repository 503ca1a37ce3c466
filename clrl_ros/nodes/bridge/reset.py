"""Calls the service that resets a robot between episodes, until it succeeds."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from clrl_ros.robot.file.robot_file import ResetService
from clrl_ros.robot.message_types import build_message, installed_class

_RETRY_AFTER = 1.0
_GIVE_UP_AFTER = 60.0  # s; a homing run may be slow, and a lost response must not stall for ever


class Resetter:
    """Never blocks: `poll` is called for as long as a reset is due."""

    def __init__(self, node: Node, service: ResetService, complain: Callable[[str], None]) -> None:
        self._client = node.create_client(installed_class(service.type), service.name)
        self._request = build_message(f'{service.type}_Request', service.request)
        self._name, self._complain = self._client.service_name, complain
        self._call: Any = None
        self._called_at = -_RETRY_AFTER

    def poll(self) -> bool:
        """Move the reset along; return whether it has just succeeded."""
        waited = time.monotonic() - self._called_at
        if self._call is not None and self._call.done():
            response, self._call = self._call.result(), None
            if getattr(response, 'success', True):
                self._called_at = -_RETRY_AFTER
                return True
            self._complain(f'the reset service {self._name} failed: {response}')
        elif waited < _RETRY_AFTER:
            pass
        elif not self._client.service_is_ready():
            self.cancel()
            self._complain(f'the reset service {self._name} is not there')
        elif self._call is None or waited > _GIVE_UP_AFTER:
            self.cancel()
            self._call, self._called_at = self._client.call_async(self._request), time.monotonic()
        return False

    def cancel(self) -> None:
        """Forget a call that is under way."""
        if self._call is not None:
            self._client.remove_pending_request(self._call)
            self._call = None
