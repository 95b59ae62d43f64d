"""A dry run: rows are decided as in a real job, but what they write goes to a scratch file."""

import pickle
import sqlite3
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from onceward.access.callers import Caller
from onceward.events import chain, ids
from onceward.events.log import Head
from onceward.events.sql import transaction
from onceward.jobs.rows import Outcome, Row
from onceward.jobs.store import StoredJob
from onceward.jobs.undoing import decider_of
from onceward.projections.lookup import K, Lookup, V
from onceward.runtime import Runtime
from onceward.turns.turn import Turn


class _Overlay(Lookup[K, V]):
    """Answers from what earlier rows would have written, and else from what is stored."""

    def __init__(self, under: Lookup[K, V], scratch: sqlite3.Connection, name: str) -> None:
        super().__init__(under.source, under.workspace)
        self._scratch = scratch
        self._name = name

    def __missing__(self, key: K) -> Any:
        sql = "SELECT value FROM written WHERE key = ?"
        if found := self._scratch.execute(sql, [self._key(key)]).fetchone():
            self[key] = value = pickle.loads(found[0])
            return value
        return super().__missing__(key)

    def keep(self, changes: Iterable[tuple[K, V | None]]) -> None:
        written = ((self._key(key), pickle.dumps(value)) for key, value in changes)
        self._scratch.executemany("INSERT OR REPLACE INTO written VALUES (?, ?)", written)

    def _key(self, key: K) -> str:
        return f"{self._name}{key!r}"


class Rehearsal:
    """Takes no lock. Its memory does not grow with the file."""

    def __init__(self, runtime: Runtime, job: StoredJob, caller: Caller, now: datetime) -> None:
        self._runtime = runtime
        self._caller = caller
        self._decider = decider_of(runtime, job)
        self._head = Head(job.workspace, caller.workspace.name, 0, chain.GENESIS, now, True)
        self._first_invented_id = ids.new_id()
        # With no name, SQLite uses a file that is gone when the process is, however that ends.
        self._scratch = sqlite3.connect("")
        self._scratch.execute("CREATE TABLE written (key TEXT PRIMARY KEY, value BLOB)")

    def close(self) -> None:
        self._scratch.close()

    async def outcomes(self, rows: list[Row]) -> list[Outcome]:
        batch = await self._decider.prepare(rows, self._caller)
        async with transaction(self._runtime.pool) as connection:
            turn = Turn(self._runtime, connection, [self._head])
            ledger = turn.ledgers[self._head.workspace]
            ledger.stored_states = states = _Overlay(ledger.stored_states, self._scratch, "s")
            ledger.stored_holders = holders = _Overlay(ledger.stored_holders, self._scratch, "h")
            ledger.stored_receipts = keys = _Overlay(ledger.stored_receipts, self._scratch, "k")
            ledger.reset()
            outcomes = await self._decider.decide_all(turn, batch)
        with self._scratch:
            states.keep(ledger.records.changed.items())
            holders.keep(ledger.records.holders.items())
            keys.keep(ledger.receipts.items())
        return [
            replace(each, id=self._real(each.id), request_id=self._real(each.request_id))
            for each in outcomes
        ]

    def _real(self, id_: str) -> str:
        return id_ if id_ < self._first_invented_id else ""
