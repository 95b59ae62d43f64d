"""Writing a file whole or not at all."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from onceward.errors import Problem

STANDARD_STREAM = Path("-")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a file, its owner's alone, that takes the path's place only if the block succeeds."""
    with explained("write", path):
        if path == STANDARD_STREAM:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
        else:
            target = path.resolve()
            descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
            try:
                with os.fdopen(descriptor, "wb") as file:
                    yield file
                publish(Path(draft), target)
            finally:
                Path(draft).unlink(missing_ok=True)


def publish(draft: Path, path: Path) -> None:
    """Give a finished file its name, so that a power cut leaves the old file or the new one."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, which the command takes quietly.
    except OSError as error:
        raise Problem(f"cannot {verb} {path}: {error.strerror}") from None
