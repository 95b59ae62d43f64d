"""Exports and a job's results, as files that open safely in a spreadsheet and import again."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson

from onceward.files.headers import RESULT_COLUMNS, unnamed_column
from onceward.files.values import as_cell

# What a spreadsheet would run as a formula, and digits that it would shorten or round. Counting
# the apostrophes that are already there is what makes the guard reversible.
_RISKY = re.compile(r"'*(?:[\s=+\-@\uff1d\uff0b\uff0d\uff20]|0\d+\Z|\d{12,}\Z)")


def guard(cell: str) -> str:
    return f"'{cell}" if _RISKY.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell


def csv_rows(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([guard(as_cell(value)) for value in row] for row in rows)
    return text.getvalue().encode()


def csv_header(columns: Iterable[str]) -> bytes:
    """The start of a CSV file. Without the byte-order mark, Excel would not read it as UTF-8."""
    return "\ufeff".encode() + csv_rows([columns])


def csv_records(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> bytes:
    """A page of API records, to follow `csv_header(columns)`."""
    return csv_rows([record.get(column) for column in columns] for record in records)


def json_lines(records: Iterable[Mapping[str, Any]]) -> bytes:
    return b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def results_csv_header(headers: Sequence[str]) -> bytes:
    return csv_header([*RESULT_COLUMNS, *headers])


def results_csv(results: Iterable[Mapping[str, Any]]) -> bytes:
    """A page of results, each with the keys of `RESULT_COLUMNS` and a list of `cells`."""
    return csv_rows([*map(result.get, RESULT_COLUMNS), *result["cells"]] for result in results)


def results_json_lines(headers: Sequence[str], results: Iterable[Mapping[str, Any]]) -> bytes:
    """The same page as JSON Lines, where `cells` is an object by header."""
    return json_lines(
        {name: result.get(name) for name in RESULT_COLUMNS}
        | {"cells": _by_header(headers, result["cells"])}
        for result in results
    )


def _by_header(headers: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    return {
        headers[index] if index < len(headers) else unnamed_column(index): cell
        for index, cell in enumerate(cells)
    }
