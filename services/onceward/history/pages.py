"""Reading the log in pages of bounded size, and finding a time in it."""

from datetime import datetime
from typing import Any

from onceward.events import log
from onceward.events.entries import Entry
from onceward.events.sql import Database

# The entry that crosses the bound is the page's last, so no page is empty for its size.
_WITHIN = """
    SELECT {columns} FROM (
        SELECT *, sum(octet_length(data) + octet_length(personal) + octet_length(note))
            OVER (ORDER BY {order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM entries WHERE {conditions} ORDER BY {order} LIMIT {limit}
    ) AS page WHERE coalesce(bytes_before, 0) < {most_bytes}
"""

# A log's time never runs backwards, so it is searched by halves and needs no index of its own.
_LAST_BEFORE = """
    WITH RECURSIVE search(low, high) AS (
        SELECT $2::bigint, $3::bigint
        UNION ALL
        SELECT CASE WHEN early THEN middle ELSE low END,
               CASE WHEN early THEN high ELSE middle - 1 END
        FROM search, LATERAL (SELECT (low + high + 1) / 2) AS m(middle),
        LATERAL (
            SELECT time < $4 FROM entries WHERE (workspace, position) = ($1, middle) LIMIT 1
        ) AS e(early)
        WHERE low < high
    )
    SELECT max(low) FROM search
"""


async def select(
    database: Database, conditions: str, *arguments: Any, order: str, limit: int, most_bytes: int
) -> list[Entry]:
    """Return up to `limit` entries, or fewer where their payloads pass `most_bytes`."""
    sql = _WITHIN.format(
        columns=log.COLUMNS,
        conditions=conditions,
        order=order,
        limit=f"${len(arguments) + 1}",
        most_bytes=most_bytes,
    )
    return [Entry(*row) for row in await database.fetch(sql, *arguments, limit)]


async def last_before(
    database: Database, workspace: int, time: datetime, low: int, high: int
) -> int:
    """Return the last position up to `high` that is earlier than `time`, and at least `low`."""
    position: int = await database.fetchval(_LAST_BEFORE, workspace, low, high, time)
    return position
