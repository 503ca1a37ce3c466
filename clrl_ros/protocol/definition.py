"""What a task's names mean, so that a checkpoint is never used for another task by mistake."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from clrl_ros import limits
from clrl_ros.errors import InputError, quoted

_LONGEST_TEXT = 200


class Meaning(NamedTuple):
    """Such as `feature near`, `sector: [-1, 1], below: 0.3` and `scan`."""

    label: str
    text: str
    topic: str = ''


@dataclass(frozen=True)
class Definition:
    """Only definitions of one `kind` compare: a grid's checkpoint may drive a robot."""

    kind: str
    meanings: tuple[Meaning, ...] = ()
    measured: tuple[Meaning, ...] = ()
    """The numbers that are stored with each step, so that it can be scored again."""

    @classmethod
    def from_data(cls, data: Any) -> 'Definition':
        """The reverse of `as_dict`."""
        try:
            kind, tables = data['kind'], [data['meanings'], data['measured']]
            meanings, measured = (tuple(Meaning(*row) for row in table) for table in tables)
            texts = [kind, *(text for row in (*meanings, *measured) for text in row)]
        except (LookupError, TypeError):
            texts = [None]
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f'{quoted(data)} is not the definition of a task')
        if len(measured) > limits.MEASURED:
            raise InputError(f'its measured numbers are past the limit of {limits.MEASURED:,}')
        return cls(kind, meanings, measured)

    def as_dict(self) -> dict[str, Any]:
        """As JSON data."""
        return {'kind': self.kind, 'meanings': self.meanings, 'measured': self.measured}

    @cached_property
    def labelled(self) -> dict[str, list[Meaning]]:
        """The meanings of each label. An action has one for each of its commands."""
        found: dict[str, list[Meaning]] = {}
        for meaning in sorted(self.meanings):
            found.setdefault(meaning.label, []).append(meaning)
        return found

    def former_topics(self, later: 'Definition') -> dict[str, str]:
        """Our name for each topic that a later definition has renamed."""
        known = _topics(self.meanings)
        renamed: dict[str, str] = {}
        for label, theirs in later.labelled.items():
            ours = self.labelled.get(label, [])
            gone = [meaning.topic for meaning in ours if meaning.topic not in _topics(theirs)]
            fresh = [meaning.topic for meaning in theirs if meaning.topic not in known]
            if len(gone) == len(fresh):
                renamed = dict(zip(fresh, gone)) | renamed
        return renamed

    def changes(self, later: 'Definition') -> dict[str, str]:
        """By label, what a later definition changes, in words.

        A topic may be renamed. To move to another topic that was already in use is a change.
        """
        if later.kind != self.kind:
            return {}
        shared, found = _topics(self.meanings) & _topics(later.meanings), {}
        for label in self.labelled | later.labelled:
            ours, theirs = self.labelled.get(label, []), later.labelled.get(label, [])
            before, after = _texts(ours), _texts(theirs)
            if before == after:
                before, after = _texts(ours, shared), _texts(theirs, shared)
                if not _topics([*ours, *theirs]) <= shared:
                    continue
            if before != after:
                found[label] = f'{label} was {_shown(before)}, and is now {_shown(after)}'
        return found


def _topics(meanings: Iterable[Meaning]) -> set[str]:
    return {meaning.topic for meaning in meanings}


def _texts(meanings: Iterable[Meaning], named: Container[str] = ()) -> list[str]:
    return [
        f'{text} on {topic}' if topic and topic in named else text for _, text, topic in meanings
    ]


def _shown(texts: list[str]) -> str:
    text = ' and '.join(f'`{text}`' for text in texts) or 'absent'
    return text if len(text) <= _LONGEST_TEXT else f'{text[:_LONGEST_TEXT]}...'
