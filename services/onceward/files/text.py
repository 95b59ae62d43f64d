"""A file's bytes as text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import chardet

from onceward.files.limits import ENCODING_SAMPLE_BYTES
from onceward.files.problems import BadFile, quoted

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = "windows-1252"
# A list of names is too little language to tell these from Western text with any certainty.
_LOOKALIKES = ("windows-1250", "windows-1254", "macroman")
# What Turkish letters, and Asian scripts, turn into when they are taken for Western text.
_HARDLY_WESTERN = re.compile(rb"[\xd0\xdd\xde\xf0\xfd\xfe]|([\x80-\xff])(?!\1)[\x80-\xff]{3}")
_OTHERS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5")


def detect_encoding(path: Path) -> str:
    sample = _sample(path)
    guess = chardet.detect(sample, include_encodings=(*_UNICODE, _WESTERN, *_LOOKALIKES, *_OTHERS))
    if not guess["encoding"]:
        raise BadFile(
            "the file is not text; send CSV, TSV, JSON Lines, JSON or xlsx, "
            "or name its encoding with the option encoding"
        )
    encoding = guess["encoding"].lower()
    if not encoding.startswith("utf") and _is_partly_utf8(sample):
        raise BadFile(
            "the file mixes UTF-8 with another encoding, as if two files had been joined; "
            "save it all as UTF-8, or give the option encoding"
        )
    if encoding in _LOOKALIKES:
        _refuse_two_readings(sample, encoding)
        encoding = _WESTERN
    if encoding == _WESTERN and (odd := _HARDLY_WESTERN.search(sample)):
        raise BadFile(
            f"the encoding is unclear: as {_WESTERN} the file has "
            f"{quoted(odd[0].decode(_WESTERN, 'replace'))}; save it as UTF-8, or give the option "
            "encoding, such as windows-1252, windows-1254, cp932 or cp949"
        )
    return encoding


def _is_partly_utf8(sample: bytes) -> bool:
    lines = sample.decode(errors="replace").splitlines()
    return sum("\ufffd" not in line and not line.isascii() for line in lines) > len(lines) / 10


def _refuse_two_readings(sample: bytes, encoding: str) -> None:
    for word in re.findall(rb"[A-Za-z\x80-\xff]+", sample):
        one, other = word.decode(encoding, "replace"), word.decode(_WESTERN, "replace")
        if one != other:
            raise BadFile(
                f"the encoding is ambiguous: a word reads {quoted(one)} with encoding={encoding} "
                f"and {quoted(other)} with encoding={_WESTERN}; give one, or save the file as UTF-8"
            )


def _sample(path: Path) -> bytes:
    """The first lines that are not plain ASCII, however far down they are."""
    sample = bytearray()
    with path.open("rb") as file:
        if b"\0" in file.read(32):  # UTF-16 cannot be cut at bytes that look like line ends.
            file.seek(0)
            return file.read(ENCODING_SAMPLE_BYTES)
        file.seek(0)
        for block in iter(partial(file.read, ENCODING_SAMPLE_BYTES), b""):
            block += file.readline(ENCODING_SAMPLE_BYTES)
            if not block.isascii():
                sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
            if len(sample) >= ENCODING_SAMPLE_BYTES:
                break
    return bytes(sample).translate(None, b"\0\x1a\x1b")  # Padding and colours are not binary.


def open_text(path: Path, encoding: str, newline: str = "") -> TextIO:
    """Opens the file past its byte-order mark, with its line ends as they are."""
    file = path.open(encoding=encoding, newline=newline)
    try:
        if file.read(1) != "\ufeff":
            file.seek(0)
    except UnicodeError:
        file.close()
        raise
    return file


@contextmanager
def decoding(encoding: str | None) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise BadFile(
            f"the file is not all {encoding}; save it as UTF-8, or give the option encoding"
        ) from None
