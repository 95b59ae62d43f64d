"""The two ways that reading goes wrong: for a whole file, or for one row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from onceward.errors import Problem
from onceward.files.limits import MAX_FILE_ROWS, MAX_QUOTED_CHARS


class BadFile(Problem):
    """A file that is unreadable, ambiguous or past a limit. The message says what to do."""

    headers: Sequence[str] = ()
    """Set where the columns were found, and only their mapping is at fault."""


@dataclass
class BadRow(Exception):
    """Why one row gives no command."""

    cause: str
    column: str | None = None

    def __str__(self) -> str:
        return f"{self.column}: {self.cause}" if self.column else self.cause


def too_many_rows() -> BadFile:
    return BadFile(f"the file has more than the limit of {MAX_FILE_ROWS:,} rows; split it")


def excerpt(text: str) -> str:
    """The start of a user's text, safe for a message, a terminal and the database."""
    shown = "".join(c if c.isprintable() else " " for c in text[:MAX_QUOTED_CHARS])
    return shown + "…" * (len(text) > MAX_QUOTED_CHARS)


def quoted(*texts: str) -> str:
    return listed(f'"{excerpt(text)}"' for text in texts)


def listed(names: Iterable[str], most: int = 20) -> str:
    shown = list(islice(names, most + 1))
    return ", ".join(shown[:most]) + ", …" * (len(shown) > most)
