"""The message types of a recording. Each is parsed only once it is needed."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from clrl_ros.errors import InputError, import_extra
from clrl_ros.robot.bags.storage import StoredTopic
from clrl_ros.robot.message_types import Field

# Fast DDS reserves room to align each empty array, and records that room at the message's end.
_PADDINGS = range(4, 68, 4)
_IDL_HEADING = re.compile(r'^=+\nIDL: .*\n', re.MULTILINE)
_IDL = re.compile(r'^\s*module \w+\s*\{', re.MULTILINE)


class Definitions:
    """A type that a bag does not define, as before Iron, is taken to be the standard one."""

    def __init__(self, topics: Iterable[StoredTopic], is_ros1: bool) -> None:
        self._typesys, self._is_ros1 = import_extra('rosbags.typesys'), is_ros1
        self._error = import_extra('rosbags.serde').SerdeError
        self._texts = {topic.type: topic.definition for topic in topics if topic.definition}
        self._stores: dict[str, Any] = {}

    def fields(self, message_type: str) -> dict[str, Field] | None:
        """The fields of a type, if it is known."""
        store = self._store(message_type)
        definition = store and store.fielddefs[message_type]
        return definition and {name: _field(*description) for name, description in definition[1]}

    def decoder(self, message_type: str) -> Callable[[bytes], Any] | None:
        """The function that makes a message from its bytes, if the type is known."""
        if not (store := self._store(message_type)):
            return None
        deserialize = store.deserialize_ros1 if self._is_ros1 else store.deserialize_cdr

        def decode(data: bytes) -> Any:
            try:
                return deserialize(data, message_type)
            except self._error:
                for padding in _PADDINGS:
                    try:
                        return deserialize(data[:-padding], message_type)
                    except self._error:
                        continue
                raise

        return decode

    def _store(self, name: str) -> Any:
        if name in self._texts and name not in self._stores:
            self._stores[name] = self._parse(name, self._texts[name])
        if name in self._stores:
            return self._stores[name]
        if store := next((s for s in self._stores.values() if name in s.fielddefs), None):
            return store
        return _standard() if not self._is_ros1 and name in _standard().fielddefs else None

    def _parse(self, name: str, text: str) -> Any:
        typesys = self._typesys
        store = typesys.get_typestore(typesys.Stores.EMPTY)
        try:
            if _IDL.search(text):
                parts = filter(str.strip, _IDL_HEADING.split(text))
                types = {n: t for p in parts for n, t in typesys.get_types_from_idl(p).items()}
            else:
                types = typesys.get_types_from_msg(text, name)
            store.register(types)
        except typesys.TypesysError as error:
            raise InputError(f"cannot parse the bag's definition of {name}") from error
        return store if name in types else None


@cache
def _standard() -> Any:
    typesys = import_extra('rosbags.typesys')
    return typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)


def _field(kind: Any, detail: Any) -> Field:
    if kind.name in ('ARRAY', 'SEQUENCE'):
        item, length = detail
        return Field(_field(*item).type, True, length, kind.name == 'ARRAY')
    return Field(detail if kind.name == 'NAME' else detail[0])
