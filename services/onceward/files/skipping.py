"""Tells data from what reports put among it: repeated headers, units, totals and footers.

When in doubt a row is data. It then fails in plain sight, instead of going missing.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from onceward.events.columns import Column
from onceward.files.headers import distinct, key_of
from onceward.files.layout import Layout, has_data
from onceward.files.limits import MAX_FOOTER_ROWS, MAX_REPORTED_SKIPS
from onceward.files.problems import BadFile, excerpt
from onceward.files.rows import Row
from onceward.files.vocabulary import Vocabulary

_SUM = r"(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt)\b"
_TOTAL = re.compile(rf"{_SUM}\s*(?:\(.*\))?:?$", re.IGNORECASE)
_NOTE = re.compile(
    rf"{_SUM}|(?:exported|generated|printed|downloaded|created (?:by|on)|report|confidential"
    r"|copyright|end of|page \d+|\(?\d+ (?:rows?|records?|results?))\b|source:|note:|©|# |```|---",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[^\w\ufffd]{1,3}|\(\D+\)|\[\D+\]")


class Skipped:
    """The rows that were not data."""

    def __init__(self) -> None:
        self.count = 0
        self._listed: list[dict[str, Any]] = []

    def add(self, kind: str, number: int, cells: Sequence[str]) -> None:
        self.count += 1
        if self.count <= MAX_REPORTED_SKIPS:
            text = excerpt(" ".join(filter(None, map(str.strip, cells))))
            self._listed.append({"row": number, "kind": kind, "text": text})

    def listed(self) -> list[dict[str, Any]]:
        return sorted(self._listed, key=lambda skip: skip["row"])


class Sieve:
    def __init__(self, layout: Layout, vocabulary: Vocabulary, skipped: Skipped) -> None:
        self._layout = layout
        self._vocabulary = vocabulary
        self._skipped = skipped
        self._keys = list(map(key_of, layout.headers))
        self._names = set(self._keys).union(*(field.keys for field in vocabulary.fields.values()))

    def data(self, rows: Iterable[Row]) -> Iterator[Row]:
        footer: deque[Row] = deque()
        previous = self._layout.header_row
        for row in rows:
            kind = self._kind(row, set_apart=bool(footer) or row.number > previous + 1)
            previous = row.number
            if kind is None:
                while footer:  # Data follows, so they were rows after all.
                    yield footer.popleft()
                yield row
            elif kind == "footer":
                footer.append(row)
                if len(footer) > MAX_FOOTER_ROWS:
                    yield footer.popleft()
            else:
                self._skipped.add(kind, row.number, row.cells)
        for row in footer:
            self._skipped.add("footer", row.number, row.cells)

    def _kind(self, row: Row, set_apart: bool) -> str | None:
        lead = row.cells[0].strip() or next(filter(None, map(str.strip, row.cells)), "")
        if key_of(lead) in self._names and self._repeats_header(row):
            return "repeated header"
        if row.number == self._layout.header_row + 1 and self._is_units(row):
            return "units"
        note = _NOTE.match(lead)
        if not (note or set_apart):
            return None
        if self._could_be_a_command(row.fields or {}):
            return "footer" if _TOTAL.match(lead) and not self._vocabulary.one_of else None
        filled = list(filter(str.strip, row.cells))
        if any("@" in cell for cell in (filled[1:] if note else filled)):
            return None
        if _TOTAL.match(lead):
            return "total"
        if note:  # A label may have a value beside it, but not one that a field found fault with.
            faulty = len(filled) > 1 and row.failure and row.failure.column
            return "footer" if len(filled) <= 2 and not faulty else None
        alone = len(filled) == 1 and len(self._keys) > 1
        return "footer" if alone and not has_data(filled) else None

    def _repeats_header(self, row: Row) -> bool:
        if list(map(key_of, distinct(row.cells))) == self._keys:
            return True
        filled = list(filter(str.strip, row.cells))
        known = {key_of(cell) for cell in filled if self._vocabulary.fields_of(cell)}
        mostly_names = len(known) > max(1, len(filled) / 2) and not has_data(filled)
        if mostly_names and self._vocabulary.suffices(filled):
            raise BadFile(
                f"row {row.number} starts another table, with other columns; "
                "put each table in a file of its own"
            )
        return False

    def _is_units(self, row: Row) -> bool:
        cells = filter(None, map(str.strip, row.cells))
        return all(map(_UNIT.fullmatch, cells)) and not self._could_be_a_command(row.fields or {})

    def _could_be_a_command(self, fields: dict[str, Any]) -> bool:
        if not fields or self._vocabulary.missing(fields):
            return False
        return not self._vocabulary.one_of or any(
            not isinstance(field.rule, Column) or field.rule.usable(fields[field.name])
            for field in self._vocabulary.one_of
            if field.name in fields
        )
