"""The one reader of the YAML files that users write: robot, task and sweep files."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from clrl_ros import limits
from clrl_ros.errors import InputError, quoted, unknown

Key = tuple[str | int, ...]

# Plain scalars follow YAML 1.2, under which `on` and `n` are text and `1e-3` is a number.
_CONSTANTS = {
    **dict.fromkeys(('', '~', 'null', 'Null', 'NULL')),
    **dict.fromkeys(('true', 'True', 'TRUE'), True),
    **dict.fromkeys(('false', 'False', 'FALSE'), False),
}
_INTEGER = re.compile(r'[-+]?[0-9](_?[0-9]){0,99}')
_HEXADECIMAL = re.compile(r'0x[0-9a-fA-F]{1,99}')
_REAL = re.compile(r'[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?')
_NOT_FINITE = re.compile(r'[-+]?\.(inf|nan)', re.IGNORECASE)
_TYPE_NAMES = {
    'array': 'a list',
    'boolean': 'true or false',
    'integer': 'a whole number',
    'null': 'nothing',
    'number': 'a number',
    'object': 'a mapping of keys to values',
    'string': 'text (quote it)',
}

TRUTH_WORDS = {'yes': True, 'y': True, 'on': True, 'no': False, 'n': False, 'off': False}
"""Words that are read as text, and that mean a truth value where one is expected."""


class SpeltInteger(int):
    """A whole number such as `01` or `0x10`. Where it serves as a name, its spelling counts."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


@dataclass
class YamlFile:
    """A file's data, with the line of every key, so that errors can point into it."""

    path: Path
    data: Any
    lines: dict[Key, int]

    def where(self, key: Sequence[str | int] = ()) -> str:
        """Name a place, as in `robot.yaml, line 12, guards[0].feature`."""
        key = tuple(key)
        if not key:
            return str(self.path)
        known = next(key[:n] for n in range(len(key), -1, -1) if key[:n] in self.lines)
        dotted = ''.join(f'[{part}]' if isinstance(part, int) else f'.{part}' for part in key)
        return f'{self.path}, line {self.lines[known]}, {dotted.removeprefix(".")}'

    def error(self, key: Sequence[str | int], problem: str) -> InputError:
        """Make the error to raise for a problem at a key."""
        return InputError(f'{self.where(key)}: {problem}')

    def unknown(
        self, key: Sequence[str | int], kind: str, value: object, choices: Iterable[object]
    ) -> InputError:
        """Make the error to raise for a value that is not among the choices."""
        return self.error(key, str(unknown(kind, value, choices)))

    @contextmanager
    def at(self, *key: str | int) -> Iterator[None]:
        """Give any InputError raised in the block the place of a key."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from error

    def validate(self, schema: Mapping[str, Any]) -> None:
        """Check the data against a JSON Schema, reading yes and on as true where it wants one."""
        import jsonschema

        for error in list(jsonschema.Draft202012Validator(schema).iter_errors(self.data)):
            error = jsonschema.exceptions.best_match([error])
            key = tuple(error.absolute_path)
            wanted = error.validator == 'type' and 'boolean' in error.validator_value
            if key and wanted and str(error.instance).lower() in TRUTH_WORDS:
                self._replace(key, TRUTH_WORDS[error.instance.lower()])
            else:
                raise self._describe(key, error)

    def _replace(self, key: Key, value: object) -> None:
        parent = self.data
        for part in key[:-1]:
            parent = parent[part]
        parent[key[-1]] = value

    def _describe(self, key: Key, error: Any) -> InputError:
        found, rule = error.instance, error.validator_value
        if isinstance(found, dict) and error.schema.get('additionalProperties') is False:
            # A misspelt key is also a missing one; the misspelling is the cause.
            valid = error.schema.get('properties', {})
            for name in found:
                if name not in valid:
                    return self.unknown((*key, name), 'key', name, valid)
        if error.validator == 'enum':
            return self.unknown(key, 'value', found, rule)
        if error.validator == 'required':
            return self.error(key, f'missing key {next(k for k in rule if k not in found)!r}')
        if error.validator == 'type':
            names = ' or '.join(_TYPE_NAMES[t] for t in ([rule] if isinstance(rule, str) else rule))
            shown = 'nothing' if found is None else quoted(found)
            return self.error(key, f'expected {names}, got {shown}')
        return self.error(key, error.message.replace(repr(found), quoted(found)))


def read_yaml(path: str | Path, schema: Mapping[str, Any] | None = None) -> YamlFile:
    """Read a file as plain data with text keys, and check it against a JSON Schema if given."""
    file = YamlFile(Path(path).expanduser(), None, {(): 1})
    try:
        with file.path.open('rb') as stream:
            content = stream.read(limits.YAML_BYTES + 1)
    except OSError as error:
        raise InputError(f'cannot read {path}: {error.strerror}') from error
    if len(content) > limits.YAML_BYTES:
        raise file.error((), f'larger than the limit of {limits.YAML_BYTES:,} bytes')
    try:
        file.data = _Builder(file, yaml.parse(content, yaml.CBaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file.path, content, error) from error
    except yaml.reader.ReaderError as error:
        line = content.count(b'\n', 0, error.position) + 1
        raise InputError(f'{path}, line {line}: {error.reason}; save it as UTF-8 text') from error
    if schema is not None:
        file.validate(schema)
    return file


def _syntax_error(path: Path, content: bytes, error: yaml.MarkedYAMLError) -> InputError:
    line = error.problem_mark.line if error.problem_mark else 0
    problem = f'{error.problem}'
    if error.context_mark:
        problem += f' {error.context} from line {error.context_mark.line + 1}'
    lines = content.splitlines()
    if re.match(rb'[ -]*\t', b''.join(lines[line : line + 1])):
        problem = 'indented with a tab, which YAML forbids; use spaces'
    elif '\xa0'.encode() in b''.join(lines[max(0, line - 1) : line + 1]):
        problem += '; replace the no-break space on this line or the one before with a plain one'
    return InputError(f'{path}, line {line + 1}: {problem}')


def parse_scalar(text: str) -> Any:
    """Read an unquoted word as a number, a truth value, None or text."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _HEXADECIMAL.fullmatch(text):
        return int(text, 16)
    if _REAL.fullmatch(text):
        return float(text)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace('.', ''))
    return text


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Builds data from the parser's events, so that a limit stops the work where it is passed."""

    def __init__(self, file: YamlFile, events: Iterator[Any]) -> None:
        self._file = file
        self._events = events
        self._anchors: dict[str, Any] = {}
        self._values = 0

    def document(self) -> Any:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                document = self._value(next(self._events), ())
                if document is not None:
                    documents.append(document)
        if len(documents) != 1:
            raise self._file.error((), 'holds several documents' if documents else 'is empty')
        return documents[0]

    def _value(self, event: Any, key: Key) -> Any:
        self._file.lines.setdefault(key, _line(event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._file.unknown(key, 'anchor', event.anchor, self._anchors)
            self._count(self._anchors[event.anchor], key, len(key))
            return copy.deepcopy(self._anchors[event.anchor])
        if event.tag is not None:
            raise self._file.error(key, f'tags such as {event.tag!r} are not read; remove it')
        self._count(None, key, len(key))
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else parse_scalar(event.value)
            if type(value) is int and str(value) != event.value:
                value = SpeltInteger(value)
                value.spelling = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*key, i)) for i, item in enumerate(self._children())]
        else:
            value = self._mapping(key)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, key: Key) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._file.error(key, 'a key must be a name; quote it')
            child = (*key, event.value)
            first = self._file.lines.get(child)
            self._file.lines[child] = _line(event)
            if event.value in mapping:
                raise self._file.error(child, f'duplicate key {event.value!r} (see line {first})')
            mapping[event.value] = self._value(next(self._events), child)
        bases = mapping.pop('<<', [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise self._file.error((*key, '<<'), 'only mappings can be merged')
            mapping = {**base, **mapping}
        return mapping

    def _count(self, value: Any, key: Key, depth: int) -> None:
        """Charge a value, and all that it holds, to the limits."""
        self._values += 1
        if self._values > limits.YAML_VALUES:
            raise self._file.error(key, f'past the limit of {limits.YAML_VALUES:,} values')
        if depth > limits.YAML_DEPTH:
            raise self._file.error(key, f'nested past the limit of {limits.YAML_DEPTH} levels')
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self._count(item, key, depth + 1)
