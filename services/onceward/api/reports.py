"""The read that every report gets: its rows, a page at a time, as of the caller's last write."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from datetime import date
from functools import partial
from typing import Any

from pydantic import Field, create_model
from pydantic.alias_generators import to_camel

from onceward.api.paging import Page, Paged
from onceward.api.queries import Query, Reading
from onceward.events import limits
from onceward.events.catalog import Catalog
from onceward.events.refusals import InvalidRequest, ServiceUnavailable
from onceward.events.reports import Place, Report, group_named
from onceward.projections.reports import Follower, Stored

# Each holds a connection while it waits for a checkpoint, and writes must still get one.
_STEPS_AT_ONCE = 2
# Room for a day and the longest group, in base64.
_CURSOR_CHARACTERS = 1_200


def queries(catalog: Catalog) -> list[Query]:
    steps = asyncio.Semaphore(_STEPS_AT_ONCE)
    return [_query(report, steps) for report in catalog.reports.values()]


def _query(report: Report, steps: asyncio.Semaphore) -> Query:
    async def read(reading: Reading, command: Paged) -> Page:
        runtime, given = reading.runtime, vars(command)
        follower = Follower(runtime.pool, runtime.catalog, report, reading.caller.workspace.id)
        start = max(_place_of(command.cursor), (str(given.get("from") or ""), ""))
        last_day = str(given.get("to") or date.max)
        group = None if given.get(report.by) is None else group_named(given[report.by])
        fetch = partial(follower.page, start, last_day, group, command.limit + 1)
        rows = (await _caught_up(follower, fetch, steps)).rows
        items = [state.encode() for _, _, state in rows[: command.limit] if state]
        return Page(items, _cursor(*rows[len(items)][:2]) if len(items) < len(rows) else None)

    return Query(
        read,
        f"GET {report.path}",
        name=f"get_{report.name}",
        description=report.description,
        command=_search(report),
        answers=[report.row],
        scope=report.scope,
        feature=report.domain,
    )


async def _caught_up(
    follower: Follower, fetch: Callable[[], Awaitable[Stored]], steps: asyncio.Semaphore
) -> Stored:
    """Return rows that take in all that was committed before this call, or refuse."""
    stored = await fetch()
    target = stored.head
    try:
        async with asyncio.timeout(limits.REPORT_CATCH_UP_SECONDS):
            while not stored.covers(target):
                async with steps:
                    # Whoever went first has often done this reader's work too.
                    if not (stored := await fetch()).covers(target):
                        await follower.step()
    except TimeoutError:
        raise ServiceUnavailable("This report is still catching up with the log.") from None
    return stored


def _search(report: Report) -> type[Paged]:
    described = "The `nextCursor` of the page before."
    fields: dict[str, Any] = {
        "cursor": (str | None, Field(None, max_length=_CURSOR_CHARACTERS, description=described))
    }
    if report.by:
        described = f"Only the rows of this {to_camel(report.by)}."
        # Text is read as the row's own field is, so that `usd` finds the rows of `USD`.
        own = report.row.model_fields.get(report.by)
        text: Any = own.rebuild_annotation() if own and own.annotation is str else str
        fields[report.by] = (text | None, Field(None, description=described))
    if report.daily:
        fields["from"] = (date | None, Field(None, description="The first day, in UTC."))
        fields["to"] = (date | None, Field(None, description="The last day, in UTC."))
    name = report.name.title().replace("_", "")
    return create_model(f"{name}Search", __base__=Paged, **fields)


def _cursor(day: str, group: str) -> str:
    return base64.urlsafe_b64encode(f"{day}/{group}".encode()).decode()


def _place_of(cursor: str | None) -> Place:
    if not cursor:
        return "", ""
    try:
        text = base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        text = ""
    day, slash, group = text.partition("/")
    if not slash or "\0" in text:
        raise InvalidRequest.at("cursor", "Should be the nextCursor of the page before")
    return day, group
