"""What every format's reader gives: numbered rows of text, as often as they are asked for."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

from onceward.files.problems import BadRow

RawRow = tuple[int, list[str], BadRow | dict[str, Any] | None]
"""A row's number, its cells, and either its fault or the JSON object that it came from."""

Rows = Generator[RawRow, None, None]


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows: with one separator, or one sheet."""

    format: str
    rows: Callable[[], Rows]
    details: dict[str, Any] = field(default_factory=dict)
    """For the report: the encoding, the separator, the sheet."""
