"""Messages together with who sent them, which rclpy tells only from Kilted on.

On Jazzy the sender is only in the C library beneath, so this takes the messages from there.
"""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

_NOTHING_TO_TAKE = 401  # RCL_RET_SUBSCRIPTION_TAKE_FAILED


class _Allocator(ctypes.Structure):
    """rcutils_allocator_t"""

    _fields_ = [('members', ctypes.c_void_p * 5)]


class _Serialized(ctypes.Structure):
    """rmw_serialized_message_t"""

    _fields_ = [
        ('buffer', ctypes.c_void_p),
        ('length', ctypes.c_size_t),
        ('capacity', ctypes.c_size_t),
        ('allocator', _Allocator),
    ]


class _Info(ctypes.Structure):
    """rmw_message_info_t"""

    _fields_ = [
        ('sent', ctypes.c_int64),
        ('received', ctypes.c_int64),
        ('sequence_numbers', ctypes.c_uint64 * 2),
        ('middleware', ctypes.c_char_p),
        ('sender', ctypes.c_ubyte * 16),
        ('room_for_later_fields', ctypes.c_ubyte * 128),
    ]


_RCL = ctypes.CDLL(rclpy_implementation.__file__)  # Names are also found in what it links to.
_RCL.rcutils_get_default_allocator.restype = _Allocator
_RCL.rcl_take_serialized_message.argtypes = [ctypes.c_void_p] * 4


class Signed(NamedTuple):
    """A message, its publisher's identifier, and when it was sent, in ns of that one's clock."""

    sender: bytes
    sent: int
    data: bytes

    def message(self, kind: Any) -> Any:
        """The message itself."""
        return deserialize_message(self.data, kind)


class SignedInbox:
    """A subscription that no executor serves. Make it before the node spins, and `take` often."""

    def __init__(self, node: Node, kind: Any, topic: str, qos: QoSProfile) -> None:
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, qos, event_callbacks=quiet
        )
        node._subscriptions.remove(self._subscription)
        self._serialized = _Serialized(allocator=_RCL.rcutils_get_default_allocator())
        self._info = _Info()

    def take(self) -> Iterator[Signed]:
        """The messages that have come since the last call."""
        serialized, info = self._serialized, self._info
        places = self._subscription.handle.pointer, ctypes.byref(serialized), ctypes.byref(info)
        while (code := _RCL.rcl_take_serialized_message(*places, None)) == 0:
            data = ctypes.string_at(serialized.buffer, serialized.length)
            yield Signed(bytes(info.sender), info.sent, data)
        if code != _NOTHING_TO_TAKE:
            raise RuntimeError(f'rcl gave error {code} on {self._subscription.topic_name}')

    def close(self) -> None:
        """Unsubscribe. Call it before the node is destroyed."""
        self._subscription.destroy()
