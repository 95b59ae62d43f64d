"""Where the table is: which separator or sheet, which row is the header, and what is not data."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile

from onceward.files.headers import distinct, result_columns
from onceward.files.limits import HEADER_SEARCH_ROWS, MAX_COLUMNS
from onceward.files.problems import BadFile, quoted
from onceward.files.sources import Grid
from onceward.files.vocabulary import Vocabulary
from onceward.files.writing import unguard

# An email address, or a phone number, a date or the like: never the name of a column.
_DATUM = re.compile(r"[^@\s]{1,64}@[^@\s]+\.\w+$|\W{0,3}(?:\d\W{0,3}){7,}$")


@dataclass(frozen=True)
class Layout:
    grid: Grid
    header_row: int
    """0 where no row holds the names."""
    headers: list[str]
    result_columns: int = 0
    """How many columns stand before the headers because the file is a job's results."""

    @property
    def is_json(self) -> bool:
        return self.grid.format in ("json", "jsonl")


@dataclass(frozen=True)
class _Candidate:
    layout: Layout
    suffices: bool
    has_data: bool
    known: int

    @property
    def rank(self) -> tuple[bool, bool, bool, int, int]:
        width = len(self.layout.headers)
        return bool(self.known), not self.has_data, self.suffices, self.known, width


def has_data(cells: Iterable[str]) -> bool:
    return any(_DATUM.match(cell.strip()) for cell in cells)


def find_layout(grids: Sequence[Grid], vocabulary: Vocabulary, header_row: int | None) -> Layout:
    found = [best for grid in grids if (best := _best_header(grid, vocabulary, header_row))]
    if not found:
        raise BadFile(f"row {header_row} is empty" if header_row else "the file is empty")
    best = max(found, key=lambda candidate: candidate.rank)
    if header_row is None and (not best.known or (best.has_data and not best.suffices)):
        raise _no_header(best, vocabulary)
    tables = [each for each in found if each.suffices and not each.has_data]
    if best.layout.grid.format == "xlsx" and len(tables) > 1:
        names = quoted(*(each.layout.grid.details["sheet"] for each in tables))
        raise BadFile(f"several sheets hold a table: {names}; choose one with the option sheet")
    return best.layout


def _best_header(grid: Grid, vocabulary: Vocabulary, header_row: int | None) -> _Candidate | None:
    """The row at the top that names the most fields. It is read no further than the data."""
    best, widest = None, 0
    last = (header_row or 0) + HEADER_SEARCH_ROWS
    with closing(grid.rows()) as rows:
        for number, cells, _ in takewhile(lambda row: row[0] <= last, rows):
            if not any(map(str.strip, cells)):
                continue
            names = _within_limit(number, cells)
            widest = max(widest, len(names))
            if header_row == 0:
                best = _candidate(grid, 0, [""] * widest, vocabulary)
            elif header_row in (None, number):
                candidate = _candidate(grid, number, names, vocabulary)
                if not best or candidate.rank > best.rank:
                    best = candidate
                elif candidate.has_data and best.suffices and not best.has_data:
                    break
    return best


def _within_limit(number: int, cells: list[str]) -> list[str]:
    if len(cells) <= MAX_COLUMNS:
        return cells
    if any(cells[MAX_COLUMNS:]):
        raise BadFile(f"row {number} has more than the limit of {MAX_COLUMNS:,} columns")
    return cells[: max(at for at, cell in enumerate(cells) if cell) + 1]


def _candidate(grid: Grid, number: int, names: list[str], vocabulary: Vocabulary) -> _Candidate:
    added = result_columns(names)
    headers = distinct(map(unguard, names[added:]))
    # A whole line, under the wrong separator, must not pass for one loosely spelled name.
    known = [name for name in headers if vocabulary.fields_of(name) and not _is_line(name)]
    layout = Layout(grid, number, headers, added)
    return _Candidate(layout, vocabulary.suffices(known), has_data(names), len(known))


def _is_line(name: str) -> bool:
    return name[0] in ",;|" or name[-1] in ",;|"


def _no_header(best: _Candidate, vocabulary: Vocabulary) -> BadFile:
    fields = ", ".join(field.name for field in vocabulary.fields.values())
    row, names = best.layout.header_row, quoted(*best.layout.headers)
    seen = "" if best.has_data else f" (row {row} has {names})"  # Never a person's details.
    fault = BadFile(
        f"no row names a column for any of {fields}{seen}. Name the columns with map, as in "
        "FIELD=COLUMN; if the file has no header, add headerRow=0 and call them Column 1, "
        "Column 2 and so on; if it has an unusual separator, give separator"
    )
    fault.headers = () if best.has_data else best.layout.headers
    return fault
