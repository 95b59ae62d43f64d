"""Saying why a row failed, in the words of its own file."""

from collections.abc import Callable

import orjson

from onceward.events.refusals import Refusal
from onceward.jobs.rows import Outcome, Row

ColumnOf = Callable[[str], str | None]


def failure(refusal: Refusal, column_of: ColumnOf) -> Outcome:
    """Name the column in the place of each field that the refusal blames."""
    details = refusal.details
    causes = {field: messages[0] for field, messages in details.get("errors", {}).items()}
    if "field" in details:
        causes[str(details["field"])] = refusal.message
    named = [(column_of(field) or field, cause) for field, cause in causes.items()]
    return Outcome(
        "failed",
        str(details.get("id", "")),
        code=refusal.code,
        message="; ".join(f"{column}: {cause}" for column, cause in named) or refusal.message,
        # A field that is no column may be a user's own text, which a job's tallies must not hold.
        column=next(filter(None, map(column_of, causes)), ""),
    )


class FieldColumns:
    """Finds the columns behind a field, from the report of how a file was read."""

    def __init__(self, report: str) -> None:
        found = orjson.loads(report or "{}")
        self._places = {header: at for at, header in enumerate(found.get("headers", []))}
        self._sources: dict[str, list[str]] = found.get("fields", {})

    def of(self, row: Row, field: str) -> str | None:
        owner, _, member = field.partition(".")
        if member in self._places:
            return member
        headers = self._sources.get(field) or self._sources.get(owner, [])
        filled = [header for header in headers if row.cells[self._places[header]].strip()]
        return ", ".join(filled or headers) or None
