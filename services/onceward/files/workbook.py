"""Rows of an xlsx workbook.

The workbook libraries hold a whole sheet, or something for each of its rows, in memory, so a
small file can make them take gigabytes. This walks the XML and keeps only the shared texts.
"""

import re
from array import array
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from onceward.files.archive import elements, local, open_workbook, related_parts
from onceward.files.limits import (
    MAX_FILE_BYTES,
    MAX_ROW_CHARS,
    MAX_WORKBOOK_SHEETS,
    MAX_WORKBOOK_TEXT_BYTES,
)
from onceward.files.problems import BadFile, BadRow, quoted
from onceward.files.sources import Grid, RawRow, Rows

_BUILT_IN_FORMATS = {
    "9": "0%",
    "10": "0%",
    **{str(n): "d" for n in (*range(14, 18), 22, *range(27, 32), 36, *range(50, 59))},
    **{str(n): "h" for n in (*range(18, 22), 45, 47)},
}
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|General', re.IGNORECASE)


def workbook_grids(path: Path, sheet: str | None) -> list[Grid]:
    """The sheet that the user named, or else every visible one."""
    with open_workbook(path) as archive:
        parts = related_parts(archive)
        sheets, visible = {}, []
        for each in elements(archive, "xl/workbook.xml", "sheets"):
            attributes = {local(name): value for name, value in each.items()}
            kind, part = parts[attributes["id"]]
            if kind == "worksheet":
                sheets[attributes["name"]] = part
                visible += [attributes["name"]] * (each.get("state", "visible") == "visible")
        names = visible if sheet is None else [n for n in sheets if n.lower() == sheet.lower()]
        if not names or len(names) > MAX_WORKBOOK_SHEETS:
            raise BadFile(f"give the option sheet, as one of {quoted(*sheets)}")
        cells = _Cells(archive, dict(parts.values()))
    return [Grid("xlsx", partial(_rows, path, sheets[n], cells), {"sheet": n}) for n in names]


def _rows(path: Path, part: str, cells: "_Cells") -> Rows:
    number = 0
    with open_workbook(path) as archive:
        for row in elements(archive, part, "sheetData", MAX_FILE_BYTES):
            previous, number = number, int(row.get("r", number + 1))
            if not previous < number < 1 << 31:
                raise ValueError("rows are out of order")
            yield cells.of_row(number, row)


class _Cells:
    """Gives each cell the text that it stands for."""

    def __init__(self, archive: ZipFile, parts: dict[str, str]) -> None:
        self._texts = bytearray()
        self._ends = array("I", [0])
        if part := parts.get("sharedStrings"):
            for each in elements(archive, part, "sst", MAX_WORKBOOK_TEXT_BYTES):
                self._texts += _text_of(each).encode(errors="surrogatepass")
                self._ends.append(len(self._texts))
        self._formats = _number_formats(archive, parts["styles"]) if "styles" in parts else []
        from_1904 = any(
            each.get("date1904") in ("1", "true")
            for each in elements(archive, "xl/workbook.xml", "workbook")
        )
        self._epoch = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30")

    def of_row(self, number: int, row: Element) -> RawRow:
        cells: list[str] = []
        fault = None
        size, index = 0, -1
        namespace = row.tag.removesuffix("row")
        for cell in row:
            name = cell.get("r", "")
            index = _column_index(name.rstrip("0123456789")) if name else index + 1
            text = self._text(cell, namespace)
            if text:
                cells += [""] * (index + 1 - len(cells))
                cells[index] = text
                size += len(text)
                if size > MAX_ROW_CHARS:
                    raise BadFile(f"row {number} is longer than {MAX_ROW_CHARS:,} characters")
            elif cell.get("t") != "str" and cell.find(namespace + "f") is not None:
                cause = "has a formula but not its result; open the workbook and save it again"
                fault = BadRow(f"cell {name} {cause}")
        return number, cells, fault

    def _text(self, cell: Element, namespace: str) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_text_of, cell.iterfind(namespace + "is")))
        value = cell.findtext(namespace + "v")
        if not value:
            return ""
        if kind == "s":
            at = int(value)
            return self._texts[self._ends[at] : self._ends[at + 1]].decode(errors="surrogatepass")
        if kind == "b":
            return "true" if value == "1" else "false"
        if kind != "n":
            return _unescaped(value)
        style = int(cell.get("s", 0))
        return self._number(value, self._formats[style] if style < len(self._formats) else "")

    def _number(self, value: str, form: str) -> str:
        number = float(value)
        if form in ("date", "time") and 0 <= number < 2_900_000:
            moment = self._epoch + timedelta(seconds=round(number * 86_400))
            if form == "time" and number < 1:
                return moment.time().isoformat()
            return moment.isoformat().removesuffix("T00:00:00")
        if form == "%":
            return f"{number * 100:.15g}%"
        text = f"{number:.15g}"  # A spreadsheet keeps 15 digits; the rest is binary noise.
        if text.isdecimal() and form.startswith(("+", "0")):
            return "+" * form.startswith("+") + text.zfill(form.count("0"))
        return text


@cache
def _column_index(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError("not a column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def _text_of(item: Element) -> str:
    """A text's runs, without its pronunciation guides."""
    runs = [item, *(child for child in item if child.tag.endswith("}r"))]
    texts = [each.text or "" for run in runs for each in run if local(each.tag) == "t"]
    return _unescaped("".join(texts))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _number_formats(archive: ZipFile, part: str) -> list[str]:
    codes = _BUILT_IN_FORMATS | {
        each.attrib["numFmtId"]: each.attrib["formatCode"]
        for each in elements(archive, part, "numFmts")
    }
    forms = {number: _form(code) for number, code in codes.items()}
    return [forms.get(each.get("numFmtId", ""), "") for each in elements(archive, part, "cellXfs")]


def _form(code: str) -> str:
    """What a number format adds to the meaning: a date, a time, a percentage, "+" or zeros."""
    bare = _LITERALS.sub("", code[:255].partition(";")[0]).lower()
    if re.search("[dy]", bare):
        return "date"
    if re.search("[hs]", bare):
        return "time"
    if "%" in bare:
        return "%"
    if "." in bare or "e" in bare:
        return ""
    plus = "+" if code.lstrip('\\"').startswith("+") else ""
    return plus + ("" if "#" in bare else "0" * min(bare.count("0"), 20))
