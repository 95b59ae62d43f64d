"""How many requests of each sort a workspace made, minute by minute."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, TypeAlias

from onceward.events.models import Model
from onceward.events.sql import Database, for_each, together

Sort: TypeAlias = Literal["writes", "replays", "reads", "refusals", "errors"]

# In one order, so that two ingresses cannot deadlock.
_ADD = """
    INSERT INTO activity AS a
    SELECT date_trunc('minute', now()), n, workspace, sort
    FROM unnest($1::int[], $2::text[], $3::bigint[]) AS counts(workspace, sort, n) ORDER BY 3, 4
    ON CONFLICT (workspace, minute, sort) DO UPDATE SET requests = a.requests + excluded.requests
"""
_LAST_HOUR = """
    SELECT minute, array_agg((sort, requests)) FROM activity
    WHERE workspace = $1 AND minute > now() - interval '1 hour' GROUP BY minute ORDER BY minute
"""


class Minute(Model):
    minute: datetime
    writes: int = 0
    replays: int = 0
    reads: int = 0
    refusals: int = 0
    """Answers from 400 to 499, other than replays."""
    errors: int = 0


def sort_of(is_write: bool, status: int, replayed: bool) -> Sort:
    if replayed:
        return "replays"
    if status >= 400:
        return "errors" if status >= 500 else "refusals"
    return "writes" if is_write else "reads"


async def add(database: Database, counts: Mapping[tuple[int, Sort], int]) -> None:
    await together(database, for_each(_ADD, ((*key, n) for key, n in counts.items())))


async def last_hour(database: Database, workspace: int) -> list[Minute]:
    rows = await database.fetch(_LAST_HOUR, workspace)
    return [Minute(minute=minute, **dict(counts)) for minute, counts in rows]
