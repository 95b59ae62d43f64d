"""Column names: how they are compared, and those that Onceward's own files add."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

RESULT_COLUMNS = ("row", "outcome", "id", "code", "message", "requestId")
RECORD_COLUMNS = ("id", "version", "createdAt", "updatedAt")

_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


def key_of(header: str) -> str:
    """A header without case, accents, spaces or punctuation."""
    if header.isascii():  # Asked of every row, in case it repeats the header.
        return header.encode().translate(None, _PUNCTUATION).decode().lower()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", header))).casefold()


def unnumbered(key: str) -> str:
    return re.sub(r"\d+", "", key)


def unnamed_column(index: int) -> str:
    return f"Column {index + 1}"


def distinct(names: Iterable[str]) -> list[str]:
    """Gives every column a name of its own, so that no cell overwrites another."""
    headers: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for index, text in enumerate(names):
        storable = re.sub("[\0\ufeff\ud800-\udfff]", "", text)
        name = unicodedata.normalize("NFC", storable).strip() or unnamed_column(index)
        header = name
        while header in headers:
            copies[name] += 1
            header = f"{name} ({copies[name] + 1})"
        headers[header] = None
    return list(headers)


def result_columns(names: Sequence[str]) -> int:
    """How many of the first columns are a job's results, some of which a user may have deleted."""
    remaining = iter(map(key_of, RESULT_COLUMNS))
    found = []
    for key in map(key_of, names):
        if key not in remaining:
            break
        found.append(key)
    # A call list may well begin with "Row" and "Outcome", and those are the user's own.
    marked = "outcome" in found and not {"row", "requestid"}.isdisjoint(found)
    return len(found) if marked and len(found) > 2 else 0


def is_export(headers: Sequence[str]) -> bool:
    return set(RECORD_COLUMNS) <= set(headers)
