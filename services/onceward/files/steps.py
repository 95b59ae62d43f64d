"""The steps that turn a row's cells into fields. Each is built once and runs for every row."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from onceward.events.columns import Column, Split
from onceward.files.problems import BadRow, quoted
from onceward.files.values import Convert

Fields = dict[str, Any]
Step = Callable[[list[str], Fields, dict[str, str]], None]
"""Takes the cells, the fields so far, and the leftovers so far."""


class Source(NamedTuple):
    """Where a step finds a text. Constants and joined columns stand past the row's own cells."""

    at: int
    header: str
    label_at: int | None = None


Address = Sequence[Sequence[tuple[Source, Column]]]


def copy(name: str, source: Source) -> Step:
    at = source.at

    def step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        if text := cells[at]:
            fields[name] = text

    return step


def first_usable(
    name: str, sources: Sequence[Source], rule: Column, convert: Convert | None, keeps_rest: bool
) -> Step:
    """Takes one of a row's values. Cells with other values are left over, or else fail the row."""

    def step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        value, chosen, whole = _choose(cells, sources, rule)
        for source in sources:
            text = cells[source.at]
            if text and not (source is chosen and whole):
                if chosen and source is not chosen and text != value and not keeps_rest:
                    cause = f"differs from {quoted(chosen.header)}; choose one with map"
                    raise BadRow(cause, source.header)
                leftovers[source.header] = text
        if chosen:
            fields[name] = _converted(convert, value, chosen)

    if len(sources) > 1 or sources[0].label_at is not None:
        return step
    only, several = sources[0], rule.separator

    def usual_step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        if text := cells[only.at]:
            if several and several.search(text):
                step(cells, fields, leftovers)
            elif value := _tidied(text, rule, only):
                fields[name] = _converted(convert, value, only) if convert else value

    return usual_step


def _choose(
    cells: list[str], sources: Sequence[Source], rule: Column
) -> tuple[str, Source | None, bool]:
    """The first usable value, or failing that the first, so that its own fault is reported."""
    first: tuple[str, Source, bool] | BadRow | None = None
    for text, source, whole in _candidates(cells, sources, rule):
        try:
            value = _tidied(text, rule, source)
        except BadRow as damage:
            first = first or damage
            continue
        if value and rule.usable(value):
            return value, source, whole
        if value:
            first = first or (value, source, whole)
    if isinstance(first, BadRow):
        raise first
    return first or ("", None, False)


def _candidates(
    cells: list[str], sources: Sequence[Source], rule: Column
) -> Iterator[tuple[str, Source, bool]]:
    for source in sources:
        label = "" if source.label_at is None else cells[source.label_at]
        if rule.unless_labelled and rule.unless_labelled.search(label):
            continue
        if text := cells[source.at]:
            pieces = rule.separator.split(text) if rule.separator else [text]
            for piece in pieces:
                yield piece.strip(), source, len(pieces) == 1


def collect(name: str, sources: Sequence[Source], convert: Convert) -> Step:
    """Gathers a list from all of its columns."""

    def step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        for source in sources:
            if text := cells[source.at]:
                fields.setdefault(name, []).extend(_converted(convert, text, source))

    return step


def member(name: str, key: str, source: Source, convert: Convert | None) -> Step:
    def step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        if text := cells[source.at]:
            fields.setdefault(name, {})[key] = _converted(convert, text, source)

    return step


def join(name: str, groups: Sequence[Address]) -> Step:
    """Joins the parts of the first group that has any, and leaves the other groups over."""
    sources = [[source for line in group for source, _ in line] for group in groups]

    def step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        for group, parts in zip(groups, sources, strict=True):
            if name in fields:
                leftovers.update({part.header: cells[part.at] for part in parts if cells[part.at]})
            elif text := ", ".join(filter(None, [_line(cells, line) for line in group])):
                fields[name] = text

    return step


def _line(cells: list[str], parts: Sequence[tuple[Source, Column]]) -> str:
    return " ".join(filter(None, [_tidied(cells[part.at], rule, part) for part, rule in parts]))


def split(rule: Split, source: Source) -> Step:
    def step(cells: list[str], fields: Fields, leftovers: dict[str, str]) -> None:
        if text := cells[source.at]:
            found = rule.split(text, fields)
            fields.update({name: value for name, value in found.items() if value})
            if not found:
                leftovers[source.header] = text

    return step


def _tidied(text: str, rule: Column, source: Source) -> str:
    if text.startswith(rule.prefixes):
        prefix = next(filter(text.startswith, rule.prefixes))
        text = text.removeprefix(prefix).strip()
    try:
        return rule.tidy(text) if rule.tidy and text else text
    except ValueError as error:
        raise BadRow(str(error), source.header) from None


def _converted(convert: Convert | None, text: str, source: Source) -> Any:
    try:
        return convert(text) if convert else text
    except ValueError as error:
        raise BadRow(str(error), source.header) from None
