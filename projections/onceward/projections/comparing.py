"""Comparing a live projection with its replay, one range of keys at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from onceward.events.keyring import BrokenSeal
from onceward.events.sql import Connection
from onceward.projections.receipts import ERASED, Receipts

# A range is compared under the head lock, and this many rows take tens of milliseconds.
_RANGE_ROWS = 4_000

Key = tuple[Any, ...]


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    start: Key
    """Sorts before every key."""
    value: str
    """SQL for what must be equal."""
    counts: str = "$2::timestamptz IS NOT NULL"
    """SQL for whether a row still counts at the time $2."""
    meaning: Callable[[Key, Any], object] = lambda _, value: value


def tables(receipts: Receipts) -> list[Table]:
    def opened(key: Key, value: tuple[bytes, datetime | None]) -> object:
        # One that opens is authentic, so it stands even if today's code would word it otherwise.
        try:
            receipt = None if value[0] == ERASED else receipts.open(key[0], value[0])
        except BrokenSeal:
            return BrokenSeal
        return receipt and (receipt.request_id, receipt.fingerprint), value[1]

    return [
        Table("states", ("kind", "id"), ("", ""), "md5(state)"),
        Table("unique_values", ("digest",), (b"",), "kind || id"),
        Table("former_values", ("digest", "id"), (b"", ""), "kind || erased"),
        Table(
            "receipts",
            ("key",),
            (b"",),
            "(sealed, expires)",
            "coalesce(expires > $2, true)",
            opened,
        ),
    ]


class Comparison:
    """Walks one table of one workspace. The caller holds the head, and the replay is up to it."""

    def __init__(self, table: Table, workspace: int, scratch_schema: str) -> None:
        self.done = False
        self.rows = 0
        self._table = table
        self._workspace = workspace
        self._replayed = f"{scratch_schema}.{table.name}"
        self._after = table.start
        self._columns = ", ".join(table.key)

    async def next_range(self, connection: Connection, now: datetime, mend: bool) -> list[str]:
        """Return the next range's differences. With `mend`, swap in the replay's rows for it."""
        live = await self._read(connection, self._table.name, now)
        replayed = await self._read(connection, self._replayed, now)
        ends = [next(reversed(rows)) for rows in (live, replayed) if len(rows) == _RANGE_ROWS]
        end = min(ends, default=None)
        differences = [] if live == replayed else list(self._differences(live, replayed, end))
        if differences and mend:
            await self._swap(connection, end)
        self.done, self._after = end is None, end or ()
        self.rows += len(replayed)
        return differences

    async def _read(self, connection: Connection, source: str, now: datetime) -> dict[Key, Any]:
        rows = await connection.fetch(
            f"""SELECT ({self._columns}, true), {self._table.value} FROM {source}
                WHERE workspace = $1 AND {self._table.counts} AND {self._bound(">", 3)}
                ORDER BY {self._columns} LIMIT {_RANGE_ROWS}""",
            *(self._workspace, now, *self._after),
        )
        return {key[:-1]: value for key, value in rows}

    def _differences(
        self, live: dict[Key, Any], replayed: dict[Key, Any], end: Key | None
    ) -> Iterator[str]:
        meaning = self._table.meaning
        for key in live | replayed:
            if end is not None and key > end:
                continue
            if key not in live:
                fault = "is missing"
            elif key not in replayed:
                fault = "is not in the log"
            elif meaning(key, live[key]) != meaning(key, replayed[key]):
                fault = "differs"
            else:
                continue
            name = " ".join(part.hex() if isinstance(part, bytes) else part for part in key)
            yield f"{self._table.name}: {name} {fault}"

    async def _swap(self, connection: Connection, end: Key | None) -> None:
        where = f"workspace = $1 AND {self._bound('>', 2)}"
        if end:
            where += f" AND {self._bound('<=', 2 + len(end))}"
        arguments = self._workspace, *self._after, *(end or ())
        live = self._table.name
        await connection.execute(f"DELETE FROM {live} WHERE {where}", *arguments)
        await connection.execute(
            f"INSERT INTO {live} SELECT * FROM {self._replayed} WHERE {where}", *arguments
        )

    def _bound(self, operator: str, first: int) -> str:
        places = ", ".join(f"${first + n}" for n in range(len(self._table.key)))
        return f"({self._columns}) {operator} ({places})"
