"""Calls a service of a robot file, such as its reset, without ever blocking."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from clrl_ros.robot.file.episode import ServiceCall
from clrl_ros.robot.message_types import build_message, installed_class

_RETRY_AFTER = 1.0
_DISCOVERY = 4.0  # s that it may take to find a service
_GIVE_UP_AFTER = 60.0  # s; a homing run may be slow, and a lost response must not stall for ever
_RESULT_OK = 1  # of simulation_interfaces/msg/Result


class ServiceCaller:
    """`on_end` hears of each call whether it succeeded. After a failure, the next one waits."""

    def __init__(
        self,
        node: Node,
        service: ServiceCall,
        purpose: str,
        on_end: Callable[[bool], None],
        complain: Callable[[str], None],
    ) -> None:
        self._client = node.create_client(installed_class(service.type), service.name)
        self._request = build_message(f'{service.type}_Request', service.request)
        self._name = f'the {purpose} service {self._client.service_name}'
        self._on_end, self._complain = on_end, complain
        self._call: Any = None
        self._called_at = self._retry_at = 0.0
        self._made_at = time.monotonic()

    def is_ready(self) -> bool:
        """Whether a call may begin. Ask for as long as one is wanted."""
        now = time.monotonic()
        if not self._client.service_is_ready():
            if now - self._made_at > _DISCOVERY and now >= self._retry_at:
                self._complain(f'{self._name} is not there')
                self._retry_at = now + _RETRY_AFTER
            self._give_up()
            return False
        if now - self._called_at > _GIVE_UP_AFTER:
            self._give_up()
        return self._call is None and now >= self._retry_at

    def call(self) -> None:
        """Begin a call."""
        self._call, self._called_at = self._client.call_async(self._request), time.monotonic()
        self._call.add_done_callback(self._finish)

    def cancel(self) -> None:
        """Forget a call that is under way."""
        call, self._call = self._call, None
        if call is not None:
            self._client.remove_pending_request(call)

    def _give_up(self) -> None:
        if self._call is not None:
            self.cancel()
            self._on_end(False)

    def _finish(self, call: Any) -> None:
        if call is not self._call:
            return
        response, self._call = call.result(), None
        code = getattr(getattr(response, 'result', None), 'result', _RESULT_OK)
        has_succeeded = bool(getattr(response, 'success', code == _RESULT_OK))
        if not has_succeeded:
            self._complain(f'{self._name} failed: {response}')
            self._retry_at = self._called_at + _RETRY_AFTER
        self._on_end(has_succeeded)
