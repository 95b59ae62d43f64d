"""Files of checkpoints: one JSON object for each, oldest first."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from onceward.audit import json_files
from onceward.errors import Problem


class Checkpoint(Struct):
    workspace: str
    position: Annotated[int, Meta(ge=1)]
    hash: Annotated[str, Meta(pattern="^[0-9a-fA-F]{64}$")]
    time: str = ""
    """For people. The hash already fixes it."""

    def __post_init__(self) -> None:
        self.hash = self.hash.lower()


def read(path: Path) -> list[Checkpoint]:
    if not (checkpoints := _read(path)):
        raise Problem(f"{path} holds no checkpoint; `onceward audit checkpoint FILE` saves one")
    return checkpoints


def extended(path: Path, checkpoint: Checkpoint) -> bytes:
    """Return the file with one more. None is dropped: the older it is, the more it proves."""
    kept = _read(path) if path.is_file() else []
    if others := {each.workspace for each in kept} - {checkpoint.workspace}:
        raise Problem(f"{path} holds checkpoints of {min(others)!r}; choose another file")
    return msgspec.json.Encoder().encode_lines(kept if checkpoint in kept else [*kept, checkpoint])


def _read(path: Path) -> list[Checkpoint]:
    try:
        values = msgspec.json.Decoder().decode_lines(json_files.read_small(path))
        found = [each for value in values for each in _unwrapped(value)]
        return [msgspec.convert(each, Checkpoint, strict=False) for each in found]
    except (msgspec.DecodeError, RecursionError) as error:
        raise Problem(f"{path} is not a file of checkpoints ({error})") from None


def _unwrapped(value: Any) -> list[Any]:
    """Also take an array of them, and the API's answer as curl saves it."""
    if isinstance(value, dict):
        return [value.get("data", value)]
    return value if isinstance(value, list) else [value]
