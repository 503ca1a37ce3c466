"""A name for the present state of some source code, so that a cached result is never stale."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def code_digest(files: Iterable[Path]) -> str:
    """Changes whenever one of the files does."""
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


@cache
def package_digest() -> str:
    """The digest of this whole package."""
    return code_digest(PACKAGE.rglob('*.py'))
