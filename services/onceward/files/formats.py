"""Tells a file's format from its content, since an upload has no name to go by."""

import re
from pathlib import Path

from onceward.files.delimited import delimited_grids
from onceward.files.headers import distinct
from onceward.files.layout import Layout, find_layout
from onceward.files.limits import ENCODING_SAMPLE_BYTES, MAX_FILE_BYTES
from onceward.files.objects import is_json, json_grid
from onceward.files.options import FileOptions
from onceward.files.problems import BadFile
from onceward.files.text import decoding, detect_encoding, open_text
from onceward.files.vocabulary import Vocabulary
from onceward.files.workbook import workbook_grids

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"7z\xbc\xaf": "a 7z archive; unpack it, and import each file",
    b"Rar!": "a RAR archive; unpack it, and import each file",
    b"%PDF": "a PDF; export the data as CSV or .xlsx",
}
_VCARD = re.compile(r"\s*begin:vcard", re.IGNORECASE)
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


def layout_of(path: Path, vocabulary: Vocabulary, options: FileOptions) -> Layout:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadFile(f"the file is larger than the limit of {MAX_FILE_BYTES >> 30} GB; split it")
    with path.open("rb") as file:
        magic = file.read(4)
    for start, what in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise BadFile(f"the file is {what}")
    if magic in (b"PK\x03\x04", b"PK\x05\x06"):
        return find_layout(workbook_grids(path, options.sheet), vocabulary, options.header_row)
    return _text_layout(path, vocabulary, options)


def _text_layout(path: Path, vocabulary: Vocabulary, options: FileOptions) -> Layout:
    encoding = options.encoding or detect_encoding(path)
    with decoding(encoding):
        with open_text(path, encoding) as file:
            start = file.read(ENCODING_SAMPLE_BYTES)
        if _MARKUP.match(start):
            raise BadFile("the file is HTML or XML; export the data as CSV or .xlsx")
        if _VCARD.match(start):
            raise BadFile("the file holds vCards; export the contacts as CSV")
        if is_json(start):
            grid, keys = json_grid(path, encoding, vocabulary)
            return Layout(grid, 0, distinct(keys))
        grids = delimited_grids(path, encoding, options.separator)
        return find_layout(grids, vocabulary, options.header_row)
