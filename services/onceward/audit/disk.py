"""Reading files as people save them, and writing them whole or not at all."""

import io
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from onceward.errors import Problem
from onceward.events import limits
from onceward.local.instance import publish

STANDARD_STREAM = Path("-")
_CHUNK_CHARACTERS = 256 * 1024


def chunks(path: Path) -> Iterator[bytes]:
    """Give a JSON file's text as UTF-8 with plain line ends. It may be a pipe."""
    source = Path("/dev/stdin") if path == STANDARD_STREAM else path
    with _explained("read", path), source.open("rb") as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            while chunk := text.read(_CHUNK_CHARACTERS):
                yield chunk.encode()


def read_small(path: Path) -> bytes:
    content = b""
    for chunk in chunks(path):
        if len(content := content + chunk) > limits.CHECKPOINT_FILE_BYTES:
            raise Problem(f"{path} is too large to be a checkpoint file")
    return content


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a file, its owner's alone, that takes the path's place only if the block succeeds."""
    with _explained("write", path):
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


@contextmanager
def _explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, which the command takes quietly.
    except OSError as error:
        raise Problem(f"cannot {verb} {path}: {error.strerror}") from None
