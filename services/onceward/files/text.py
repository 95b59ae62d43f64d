"""A file's bytes as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import chardet

from onceward.files.limits import ENCODING_SAMPLE_BYTES
from onceward.files.problems import BadFile

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = "windows-1252"
# Enough to notice text that is not Western. Given more, chardet takes a lone José for Greek.
_OTHERS = ("cp1250", "cp1251", "cp1254", "cp932", "gb18030", "cp949", "big5", "macroman")
# Names score low in any encoding, so doubt shows only as a guess this close to the best.
_CLOSE = 0.95


def detect_encoding(path: Path) -> str:
    """Name the encoding if it is Unicode or Windows-1252, and refuse to guess any other."""
    sample = _telling_lines(path)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=ENCODING_SAMPLE_BYTES,
        include_encodings=(*_UNICODE, _WESTERN, *_OTHERS),
    )
    least = _CLOSE * guesses[0]["confidence"]
    likely = [(g["encoding"] or "").lower() for g in guesses if g["confidence"] >= least]
    if not likely[0]:
        raise BadFile(
            "the file is not text; send CSV, TSV, JSON Lines, JSON or xlsx, "
            "or name its encoding with the option encoding"
        )
    if likely[0] in _UNICODE:
        return likely[0]
    if not sample.decode("utf-8", "ignore").isascii() and _WESTERN in likely:
        raise BadFile(
            "the file mixes UTF-8 with another encoding, as if two files had been joined; "
            "save it all as UTF-8, or give the option encoding"
        )
    # Turkish differs in only a few letters, which Western text hardly has and chardet overlooks.
    for name in (*likely, "windows-1254"):
        if sample.decode(name, "replace") != sample.decode(_WESTERN, "replace"):
            raise BadFile(
                f"the encoding is unclear, and may be {name}; save the file as UTF-8, "
                f"or give the option encoding, which is {_WESTERN} for most Western European text"
            )
    return _WESTERN


def _telling_lines(path: Path) -> bytes:
    """Leave out plain ASCII: chardet scores only its input's start, and an accent may come late."""
    lines = bytearray()
    with path.open(encoding="latin-1", newline="") as file:  # The same bytes, at any line end.
        if "\0" in (start := file.read(ENCODING_SAMPLE_BYTES))[:32]:  # UTF-16 has no such lines.
            return start.encode("latin-1")
        file.seek(0)
        for line in iter(partial(file.readline, ENCODING_SAMPLE_BYTES), ""):
            if not line.isascii():
                lines += line.encode("latin-1")
                if len(lines) > ENCODING_SAMPLE_BYTES:
                    break
    return bytes(lines).translate(None, b"\0\x1a\x1b")  # Padding and colours are not binary.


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
