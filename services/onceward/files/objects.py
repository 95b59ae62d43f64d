"""Rows of JSON Lines and JSON. Every key that some object has is a column."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from onceward.files.limits import MAX_COLUMNS, MAX_FILE_ROWS, MAX_ROW_CHARS
from onceward.files.problems import BadFile, BadRow, quoted, too_many_rows
from onceward.files.sources import Grid, Rows
from onceward.files.text import open_text
from onceward.files.values import as_cell
from onceward.files.vocabulary import Vocabulary

Items = Generator[tuple[int, object], None, None]

# White space, and what pasting adds between values: comments and code fences.
_GAP = re.compile(r"(?:\s+|(?://|```)[^\r\n]*)*+")
_START = re.compile(rf"{_GAP.pattern}(?:\{{|\[{_GAP.pattern}[\[\]{{])")
_OBJECTS = re.compile(r"\[\s*[{\]]")
_decoder = json.JSONDecoder(parse_constant=lambda name: None, strict=False)


def is_json(start: str) -> bool:
    return bool(_START.match(start))


def json_grid(path: Path, encoding: str, vocabulary: Vocabulary) -> tuple[Grid, list[str]]:
    """Reads the file once for its keys, and returns it with them."""
    by_line = _is_json_lines(path, encoding)
    items = (
        partial(_lines, path, encoding) if by_line else partial(_values, path, encoding, vocabulary)
    )
    nested: dict[str, bool] = {}

    def flatten(item: dict[str, Any]) -> dict[str, Any]:
        """Unwraps a result, and spreads `"address": {"city": …}` into `address.city`."""
        if "outcome" in item and isinstance(item.get("cells"), dict):
            item = item["cells"]
        if dict not in map(type, item.values()):
            return item
        flat = {}
        for key, value in item.items():
            if isinstance(value, dict) and key not in nested:
                nested[key] = not any(field.takes_objects for field in vocabulary.fields_of(key))
            if isinstance(value, dict) and nested[key]:
                flat.update({f"{key}.{name}": each for name, each in value.items()})
            else:
                flat[key] = value
        return flat

    keys = _keys(items(), flatten)
    rows = partial(_rows, items, flatten, keys)
    return Grid("jsonl" if by_line else "json", rows, {"encoding": encoding}), keys


def _keys(items: Items, flatten: Callable[[dict[str, Any]], dict[str, Any]]) -> list[str]:
    keys: dict[str, None] = {}
    with closing(items):
        for count, (_, item) in enumerate(items, 1):
            if count > MAX_FILE_ROWS:
                raise too_many_rows()
            if isinstance(item, dict) and not (flat := flatten(item)).keys() <= keys.keys():
                keys.update(dict.fromkeys(flat))
                if len(keys) > MAX_COLUMNS or sum(map(len, keys)) > MAX_ROW_CHARS:
                    raise BadFile(f"the objects have more than {MAX_COLUMNS:,} different keys")
    if not keys:
        raise BadFile("the file has no rows: it must hold JSON objects, one for each row")
    return list(keys)


def _rows(
    items: Callable[[], Items], flatten: Callable[[dict[str, Any]], dict[str, Any]], keys: list[str]
) -> Rows:
    with closing(items()) as numbered:
        for number, item in numbered:
            if isinstance(item, dict):
                flat = flatten(item)
                yield number, list(map(as_cell, map(flat.get, keys))), flat
            elif isinstance(item, tuple):
                yield number, [item[0]], BadRow(f"not valid JSON: {item[1]}")
            else:
                yield number, [as_cell(item)], BadRow("not a JSON object")


def _is_json_lines(path: Path, encoding: str) -> bool:
    """Whether the first line is a whole object, or is broken and the next one is."""
    with closing(_lines(path, encoding, refuse_long=False)) as lines:
        match [item for _, item in islice(lines, 2)]:
            case [dict(), _]:
                return True
            case [(str() as first, _), dict()]:
                return first.startswith("{") and not first.endswith("[")
    return False


def _lines(path: Path, encoding: str, refuse_long: bool = True) -> Items:
    """Each line's value, or else a tuple of its text and what is wrong with it."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_ROW_CHARS + 1), ""), 1):
            if len(line) > MAX_ROW_CHARS:
                if refuse_long:
                    raise BadFile(f"line {number} is longer than {MAX_ROW_CHARS:,} characters")
                return
            text = line.strip().lstrip("\ufeff").removesuffix(",")
            if not text or text.startswith(("//", "```")):
                continue
            item: object
            try:
                item = _decoder.decode(text)
            except (ValueError, RecursionError) as error:
                item = text, str(error).replace("line 1 ", "")
            yield number, item


class _Stream:
    """JSON text, of which at least one whole row is in memory at a time."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text = ""
        self._at = 0
        self._lines_passed = 0
        self._ended = False

    def peek(self) -> str:
        while True:
            if not self._ended and len(self._text) - self._at <= MAX_ROW_CHARS:
                self._refill()
            gap = _GAP.match(self._text, self._at)
            if not gap or gap.end() == self._at:
                return self._text[self._at : self._at + 1]
            self._at = gap.end()

    def _refill(self) -> None:
        more = self._file.read(MAX_ROW_CHARS + 1)
        self._lines_passed += self._text.count("\n", 0, self._at)
        self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        try:
            value, end = _decoder.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            cut_off = error.pos > len(self._text) - 8 or error.msg.startswith("Unterminated")
            if self._ended or not cut_off:
                raise self.broken(error.msg.removesuffix(" at").lower(), error.pos) from None
            end = len(self._text)
        except (ValueError, RecursionError):
            raise self.broken("a value is too long or too deeply nested") from None
        if end - self._at > MAX_ROW_CHARS:
            raise self.broken(f"a row is unfinished after {MAX_ROW_CHARS:,} characters")
        self._at = end
        return value

    def entries(self, closer: str) -> Iterator[None]:
        """Stops at the start of each entry of the array or object that has just opened."""
        while not self.take(closer):
            yield
            if not self.take(",") and self.peek() != closer:
                raise self.broken(f"expecting ',' or '{closer}'")

    def names(self) -> Iterator[str]:
        for _ in self.entries("}"):
            key = self.value()
            if not isinstance(key, str) or not self.take(":"):
                raise self.broken("expecting a name in double quotes, and ':'")
            yield key

    def at_objects(self) -> bool:
        return self.peek() == "[" and bool(_OBJECTS.match(self._text, self._at))

    def broken(self, cause: str, at: int | None = None) -> BadFile:
        line = self._lines_passed + self._text.count("\n", 0, self._at if at is None else at) + 1
        return BadFile(f"the JSON cannot be read at line {line}: {cause}")


def _values(path: Path, encoding: str, vocabulary: Vocabulary) -> Items:
    """The rows of arrays, of arrays inside an envelope, or of objects one after another."""
    with open_text(path, encoding) as file:
        holder = _holder(_Stream(file), vocabulary)
    with open_text(path, encoding) as file:
        yield from enumerate(_walk(_Stream(file), holder), 1)


def _walk(stream: _Stream, holder: str | None) -> Iterator[object]:
    while stream.peek():
        if stream.take("["):
            yield from (stream.value() for _ in stream.entries("]"))
        elif holder is not None and stream.take("{"):
            for key in stream.names():
                if key == holder and stream.take("["):
                    yield from (stream.value() for _ in stream.entries("]"))
                else:
                    stream.value()
        else:
            yield stream.value()
            stream.take(",")


def _holder(stream: _Stream, vocabulary: Vocabulary) -> str | None:
    """The key of the rows in an envelope such as `{"data": […]}`, if the file is one."""
    if not stream.take("{"):
        return None
    keys, holders = [], []
    for key in islice(stream.names(), MAX_COLUMNS):
        keys += [key] if vocabulary.fields_of(key) else []
        if not stream.at_objects():
            stream.value()
            continue
        stream.take("[")
        rows = (stream.value() for _ in stream.entries("]"))
        first = next(rows, None)
        if isinstance(first, dict) and any(map(vocabulary.fields_of, _names(first))):
            holders.append(key)
        for _ in rows:
            pass
    if not holders or vocabulary.suffices(keys):
        return None
    if len(holders) > 1:
        raise BadFile(f"the JSON has several lists of rows, {quoted(*holders)}; send one of them")
    return holders[0]


def _names(item: dict[str, Any]) -> Iterator[str]:
    """A row's keys and those one level down, since some APIs nest the fields in `properties`."""
    for key, value in item.items():
        yield key
        yield from value if isinstance(value, dict) else ()
