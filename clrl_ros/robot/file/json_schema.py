"""The pieces of JSON Schema from which the robot file's format is put together."""

from typing import Any

Json = dict[str, Any]

TEXT: Json = {'type': 'string'}
NUMBER: Json = {'type': 'number'}
FLAG: Json = {'type': 'boolean'}
NAME: Json = {'type': ['string', 'integer']}
PAIR: Json = {'type': 'array', 'items': NUMBER, 'minItems': 2, 'maxItems': 2}


def mapping(*required: str, **keys: Json) -> Json:
    """A mapping with no other keys than these."""
    return {
        'type': 'object',
        'properties': keys,
        'required': list(required),
        'additionalProperties': False,
    }


def text_or(item: Json) -> Json:
    """A word in place of a mapping."""
    return {**item, 'type': ['object', 'string']}


def list_of(item: Json, **rules: int) -> Json:
    """A list of such items."""
    return {'type': 'array', 'items': item, **rules}


def one_or_list(item: Json) -> Json:
    """One such item, or a list of them."""
    kinds = item['type'] if isinstance(item['type'], list) else [item['type']]
    return {**item, 'type': [*kinds, 'array'], 'items': item}


def named(item: Json) -> Json:
    """Such items under names that the user chooses."""
    return {'type': 'object', 'additionalProperties': item}


def within(low: float, high: float) -> Json:
    """A number, with both ends included."""
    return {**NUMBER, 'minimum': low, 'maximum': high}
