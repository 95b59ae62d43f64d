"""A file as rows of one operation's fields."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from onceward.events.columns import Columns
from onceward.files.formats import layout_of
from onceward.files.layout import Layout, has_data
from onceward.files.limits import MAX_FILE_ROWS
from onceward.files.mapping import ColumnMap
from onceward.files.numbers import Numbers
from onceward.files.options import FileOptions
from onceward.files.problems import BadFile, too_many_rows
from onceward.files.rows import Row, RowReader
from onceward.files.skipping import Sieve, Skipped
from onceward.files.text import decoding
from onceward.files.vocabulary import Vocabulary


def open_table(
    path: Path,
    command: type[BaseModel],
    columns: Columns | None = None,
    extra: Sequence[str] = (),
    options: FileOptions | None = None,
    *,
    region: str,
) -> "Table":
    """Finds the file's format, header and mapping from its content. Raises `BadFile`.

    `extra` names text fields that every row needs beside the command's, such as `id` or `key`.
    """
    options = options or FileOptions()
    vocabulary = Vocabulary(command, columns or Columns(), extra, options.map)
    layout = layout_of(path, vocabulary, options)
    try:
        return Table(layout, vocabulary, options, region)
    except BadFile as fault:
        fault.headers = layout.headers
        raise


class Table:
    """Holds no file open, and reads the rows afresh each time that they are asked for."""

    def __init__(
        self, layout: Layout, vocabulary: Vocabulary, options: FileOptions, region: str
    ) -> None:
        self.format = layout.grid.format
        self.headers = layout.headers
        self._layout = layout
        self._vocabulary = vocabulary
        self._mapping = ColumnMap(
            self.headers, vocabulary, _numbers(layout, options.decimal), region
        )
        self._skipped = Skipped()

    def rows(self) -> Iterator[Row]:
        """Every row of data, in order. A fault far down the file raises `BadFile` on the way."""
        self._skipped = Skipped()
        rows = self._filled_rows()
        if not self._layout.is_json:
            rows = Sieve(self._layout, self._vocabulary, self._skipped).data(rows)
        count = 0
        for count, row in enumerate(rows, 1):
            if count > MAX_FILE_ROWS:
                raise too_many_rows()
            yield row
        if not count and has_data(self.headers):
            raise BadFile(
                "the header and the rows are all on one line, as if the line ends had been "
                "dropped; with curl, send the file with --data-binary and not -d"
            )

    def _filled_rows(self) -> Iterator[Row]:
        grid, header_row = self._layout.grid, self._layout.header_row
        added = self._layout.result_columns
        read = RowReader(self._layout, self._vocabulary, self._mapping).read
        with decoding(grid.details.get("encoding")), closing(grid.rows()) as rows:
            for number, whole, origin in rows:
                cells = whole[added:] if added and number > header_row else whole
                if origin is None and not any(map(str.strip, cells)):
                    continue
                if number > header_row:
                    yield read(number, cells, origin)
                elif number < header_row:
                    self._skipped.add("title", number, cells)

    def report(self) -> dict[str, Any]:
        """How the file is read, as JSON. What was skipped is complete once `rows` has ended."""
        return {
            "format": self.format,
            **self._layout.grid.details,
            "headerRow": self._layout.header_row or None,
            "headers": self.headers,
            **self._mapping.report(),
            "skipped": self._skipped.listed(),
            "skippedCount": self._skipped.count,
        }


def _numbers(layout: Layout, decimal: str | None) -> Numbers:
    if decimal == "comma" and "separator" not in layout.grid.details:
        # Numbers that a workbook or JSON stores as numbers arrive with a point all the same.
        return Numbers(("point", "comma"), trusted=".,")
    if decimal:
        return Numbers((decimal,))
    # Where semicolons separate the cells, 1.234 may well be over a thousand.
    return Numbers(trusted="" if layout.grid.details.get("separator") == ";" else ".")
