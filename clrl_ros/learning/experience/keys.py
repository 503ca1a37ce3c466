"""64-bit keys by which conjunctions of values are told apart and looked up."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.protocol.transition import Ints

Keys = NDArray[np.uint64]


@lru_cache(maxsize=1 << 16)
def key_of(name: str) -> np.uint64:
    """A random-looking odd number that depends on the name alone."""
    return np.uint64(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], 'little') | 1)


def joint_key(columns: Iterable[tuple[str, NDArray[Any]]], size: int) -> Keys:
    """One key for each row of some named columns of values."""
    keys = np.zeros(size, np.uint64)
    for name, column in columns:
        keys += column.astype(np.uint64) * key_of(name)
    return keys


def find(known: Keys, keys: Keys) -> Ints:
    """The position of each key among the sorted known ones; `len(known)` if it is not there."""
    if not len(known):
        return np.zeros(keys.shape, np.intp)
    at = known.searchsorted(keys)
    return np.where(known.take(at, mode='clip') == keys, at, len(known))


def numbered(codes: NDArray[Any]) -> Ints:
    """Replace each code by its rank among the distinct codes."""
    if len(codes) and codes.max() < 4 * len(codes) + 1024:
        codes = codes.astype(np.intp)
        return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return np.unique(codes, return_inverse=True)[1]


def crossed(one: NDArray[Any], other: NDArray[Any]) -> Ints:
    """Number the distinct pairs of two columns of small values."""
    return numbered(one.astype(np.intp) * (int(other.max(initial=0)) + 1) + other)


def examples(numbers: Ints) -> Ints:
    """A position at which each number stands."""
    found = np.zeros(numbers.max(initial=-1) + 1, np.intp)
    found[numbers] = np.arange(len(numbers))
    return found
