"""Reading an export or a checkpoint as people save it."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

from onceward.disk import STANDARD_STREAM, explained
from onceward.errors import Problem
from onceward.events import limits

_CHUNK_CHARACTERS = 256 * 1024


def chunks(path: Path) -> Iterator[bytes]:
    """Give a JSON file's text as UTF-8 with plain line ends. It may be a pipe."""
    source = Path("/dev/stdin") if path == STANDARD_STREAM else path
    with explained("read", path), source.open("rb") as file:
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
