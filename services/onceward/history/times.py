"""Finding a time in the log."""

from datetime import datetime

from onceward.events.sql import Database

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


async def last_before(
    database: Database, workspace: int, time: datetime, low: int, high: int
) -> int:
    """Return the last position up to `high` that is earlier than `time`, and at least `low`."""
    position: int = await database.fetchval(_LAST_BEFORE, workspace, low, high, time)
    return position
