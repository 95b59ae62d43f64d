"""Where a command's download goes: a file that appears whole or not at all, or standard output."""

import codecs
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from onceward.cli.output import plain
from onceward.errors import Problem

# All the control characters that a terminal would obey, but for tabs and line ends.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


Destination = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="Standard output if it is left out.")
]
ChosenFormat = Annotated[
    Format | None, typer.Option("--format", help="By default, what FILE ends in, or else csv.")
]


def format_for(path: Path | None, chosen: Format | None) -> Format:
    suffix = path.suffix.lower() if path else ""
    if not chosen and suffix in (".json", ".xlsx", ".xls", ".tsv"):
        raise Problem(f"Onceward writes no {suffix} files; name it .csv or .jsonl")
    return chosen or (Format.jsonl if suffix in (".jsonl", ".ndjson") else Format.csv)


def save(chunks: Iterable[bytes], path: Path | None) -> None:
    """Write to standard output, or replace a file once all of it has come."""
    from onceward import disk

    with disk.replacing(path or disk.STANDARD_STREAM) as file:
        file.writelines(_tamed(chunks) if file.isatty() else chunks)


def save_new(chunks: Iterable[bytes], path: Path) -> Path:
    """Write a file under this name or, where that is taken, under the next free number."""
    free = _claim(path)
    try:
        save(chunks, free)
    except BaseException:
        free.unlink()
        raise
    return free


def _claim(path: Path) -> Path:
    free, number = path, 1
    while True:
        try:
            free.touch(exist_ok=False)
            return free
        except FileExistsError:
            number += 1
            free = path.with_stem(f"{path.stem}-{number}")
        except OSError as error:
            raise Problem(f"cannot write {plain(free)}: {error.strerror}") from None


def _tamed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for text in codecs.iterdecode(chunks, "utf-8-sig"):
        yield _CONTROLS.sub(lambda match: plain(match[0]), text).encode()
