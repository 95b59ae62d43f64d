"""One row: from the cells that a reader gave to fields, or to the reason why there are none."""

import re
import unicodedata
from typing import Any, NamedTuple

from onceward.files.headers import is_export, key_of
from onceward.files.layout import Layout
from onceward.files.mapping import ColumnMap
from onceward.files.problems import BadRow
from onceward.files.vocabulary import Vocabulary
from onceward.files.writing import unguard

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_INVISIBLE = "\ufeff\u200b\u200e\u202a\u202c\u202d"


class Row(NamedTuple):
    """Exactly one of `fields` and `failure` is None. The cells are always safe to store."""

    number: int
    cells: list[str]
    fields: dict[str, Any] | None
    failure: BadRow | None


class RowReader:
    def __init__(self, layout: Layout, vocabulary: Vocabulary, mapping: ColumnMap) -> None:
        self._headers = layout.headers
        self._mapping = mapping
        self._guarded = not layout.is_json
        self._exact = is_export(layout.headers)
        self._typed = [
            (header, field)
            for at, header in enumerate(layout.headers)
            if (field := vocabulary.fields.get(key_of(header)))
            and at in mapping.columns.get(field.name, ())
            and (field.is_untyped or vocabulary.updates or field.name in vocabulary.required)
        ]

    def read(self, number: int, cells: list[str], origin: BadRow | dict[str, Any] | None) -> Row:
        failure = origin if isinstance(origin, BadRow) else None
        if len(cells) != len(self._headers):
            cells, overflow = self._fitted(cells)
            failure = failure or overflow
        whole = "".join(cells)  # One look at the row spares most rows a look at each cell.
        plain = whole.isascii()
        if "'" in whole and self._guarded:
            cells = list(map(unguard, cells))
        if "\0" in whole or (not plain and _UNSTORABLE.search(whole)):
            cells, unstorable = self._storable(cells)
            failure = failure or unstorable
        if failure:
            return Row(number, cells, None, failure)
        tidy = str.strip if plain and "\r" not in whole else _normalised
        try:
            fields = self._mapping.fields(cells if self._exact else list(map(tidy, cells)))
        except BadRow as fault:
            return Row(number, cells, None, BadRow(fault.cause, fault.column))
        if isinstance(origin, dict):
            self._keep_json_values(origin, fields)
        return Row(number, cells, fields, None)

    def _fitted(self, cells: list[str]) -> tuple[list[str], BadRow | None]:
        width = len(self._headers)
        if not any(map(str.strip, cells[width:])):
            return (cells + [""] * width)[:width], None
        return cells, BadRow(
            f"the row has {len(cells)} cells and the header {width}; "
            "quote a cell that holds the separator, or name the extra column"
        )

    def _storable(self, cells: list[str]) -> tuple[list[str], BadRow | None]:
        cells = [cell.rstrip("\0") for cell in cells]  # Fixed-width exports pad with NULs.
        faults = (
            BadRow("holds a character that is not text (a NUL or a lone surrogate)", header)
            for header, cell in zip(self._headers, cells, strict=False)
            if _UNSTORABLE.search(cell)
        )
        return [_UNSTORABLE.sub("\ufffd", cell) for cell in cells], next(faults, None)

    def _keep_json_values(self, origin: dict[str, Any], fields: dict[str, Any]) -> None:
        """Passes on what no cell can say: a value's type, or that a field is to be emptied."""
        for key, field in self._typed:
            value = origin.get(key, "")
            if value in (None, [], {}):
                fields.setdefault(field.name, value)
            elif field.is_untyped and value != "":
                fields[field.name] = value


def _normalised(cell: str) -> str:
    """The same text, whichever system it was typed on or pasted from."""
    text = unicodedata.normalize("NFC", cell).replace("\r\n", "\n").replace("\r", "\n")
    return text.strip().strip(_INVISIBLE).strip()
