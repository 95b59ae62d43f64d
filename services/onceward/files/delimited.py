"""Rows of CSV, TSV and their kin. A broken quote costs one row, never the rows after it."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from onceward.files.limits import MAX_REREAD_CHARS, MAX_ROW_CHARS
from onceward.files.options import SEPARATORS
from onceward.files.problems import BadFile, BadRow
from onceward.files.sources import Grid, Rows
from onceward.files.text import open_text

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


def delimited_grids(path: Path, encoding: str, separator: str | None) -> list[Grid]:
    """The file as each separator would split it. The best header decides between them."""
    return [
        Grid(
            "tsv" if each == "\t" else "csv",
            partial(_rows, path, encoding, each),
            {"encoding": encoding, "separator": each},
        )
        for each in ([separator] if separator else SEPARATORS.values())
    ]


class _Lines:
    """A file's lines, of which those of the current row can be put back."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._again: deque[str] = deque()
        self._reread_chars = 0
        self.taken: list[str] = []

    def __iter__(self) -> Iterator[str]:
        again, taken, readline = self._again, self.taken, self._file.readline
        size = 0
        while line := again.popleft() if again else readline(MAX_ROW_CHARS + 1):
            if len(line) > MAX_ROW_CHARS:
                raise BadFile(f"a line is longer than the limit of {MAX_ROW_CHARS:,} characters")
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > MAX_ROW_CHARS:
                raise csv.Error
            yield line

    def put_back_all_but_first(self) -> str:
        first, *rest = self.taken
        self.taken.clear()
        self._again.extendleft(reversed(rest))
        self._reread_chars += sum(map(len, rest))
        if self._reread_chars > MAX_REREAD_CHARS:
            raise BadFile("too many quotes never close; save the file again from its program")
        return first.rstrip("\r\n")


def _rows(path: Path, encoding: str, separator: str) -> Rows:
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=separator != " ")
    number = 0
    with open_text(path, encoding) as file:
        lines = _Lines(file)
        while True:
            try:
                for cells in parse(lines, strict=True):
                    number += 1
                    lines.taken.clear()
                    yield number, cells, None
                return
            except csv.Error:
                line = lines.put_back_all_but_first()
            number += 1
            # Read leniently, a line takes in the next one only if it leaves a quote open.
            lenient = parse([line, ""])
            cells = next(lenient)
            if lenient.line_num == 1:
                yield number, cells, None
            else:
                fault = BadRow('a quote (") opens a cell and does not close it')
                yield number, line.split(separator), fault
