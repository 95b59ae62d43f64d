"""What commands print: JSON for programs, and columns for people."""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def show(value: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(value))
    else:
        _columns([name, plain(member)] for name, member in value.items())


def show_all(values: list[dict[str, Any]], as_json: bool, *columns: str) -> None:
    if as_json:
        print(json.dumps(values))
    elif values:
        names = list(columns or values[0])
        _columns([names, *([plain(value.get(name)) for name in names] for value in values)])
    else:
        print("None.")


def plain(value: object) -> str:
    """Put a value on one line, with nothing in it that a terminal would obey."""
    if isinstance(value, Mapping):
        return " ".join(f"{plain(name)}={plain(member)}" for name, member in value.items()) or "-"
    if isinstance(value, list):
        return " ".join(map(plain, value)) or "-"
    text = "-" if value is None else str(value)
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _columns(rows: Iterable[list[str]]) -> None:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
