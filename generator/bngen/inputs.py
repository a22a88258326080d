"""Which of the user's files a run has read, so that a build system can depend on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from bngen import resources

_read: ContextVar[set[Path]] = ContextVar("read")


@contextmanager
def recording_inputs() -> Iterator[set[Path]]:
    paths: set[Path] = set()
    token = _read.set(paths)
    try:
        yield paths
    finally:
        _read.reset(token)


def note_input(path: Path) -> None:
    built_in = resources.CURVES, resources.TARGETS, resources.TEMPLATES
    if not any(map(path.is_relative_to, built_in)):
        _read.get(set()).add(path.absolute())
