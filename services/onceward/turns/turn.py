"""A turn: one transaction that holds some workspaces' heads, and is their only writer."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

from onceward.events import limits, log
from onceward.events.sql import Connection, Rows, Statement, together, transaction
from onceward.projections import lookup
from onceward.runtime import Runtime
from onceward.telemetry import metrics
from onceward.turns.ledger import Ledger

T = TypeVar("T")

# Each pass decides the whole batch again. One that needs more than its share is split.
_SHARED_PASSES = 32


class Turn:
    def __init__(self, runtime: Runtime, connection: Connection, heads: list[log.Head]) -> None:
        self.runtime = runtime
        self.connection = connection
        self.ledgers = {head.workspace: Ledger(runtime, head) for head in heads}
        self.entries_stored = 0

    async def load(self, *also: Statement) -> list[Rows]:
        """Fetch what the ledgers are known to need, and run `also` in the same round trip."""
        return (await self._load(*also))[1]

    async def settle(self, work: Callable[[], T], commands: int = 1) -> T:
        """Run pure `work` on clean ledgers until it has seen nothing but what is really stored.

        What earlier calls wrote to the ledgers is dropped. Even an exception stands only once
        the guesses behind it are known to be right.
        """
        passes = max(_SHARED_PASSES, limits.RULE_ROUND_TRIPS // (commands or 1))
        for _ in range(passes):
            for ledger in self.ledgers.values():
                if ledger.draft.entries:
                    ledger.reset()
            try:
                result = work()
            except Exception:
                if not (await self._load())[0]:
                    raise
            else:
                if not (await self._load())[0]:
                    return result
        raise RuntimeError(f"a rule still asked for other records after {passes} passes")

    async def store(self, *also: Statement) -> None:
        """Write the ledgers' entries and projections, and run `also`, in one round trip."""
        runtime = self.runtime
        ledgers = {id_: ledger for id_, ledger in self.ledgers.items() if ledger.draft.entries}
        records = {id_: ledger.records for id_, ledger in ledgers.items()}
        hits = {id_: n for ledger in ledgers.values() for id_, n in ledger.hits.items()}
        await together(
            self.connection,
            *log.store([ledger.draft for ledger in ledgers.values()]),
            *runtime.states.store(records),
            *runtime.unique_values.store(records),
            runtime.receipts.store({id_: ledger.receipts for id_, ledger in ledgers.items()}),
            runtime.windows.store(hits),
            *also,
        )
        self.entries_stored += sum(len(ledger.draft.entries) for ledger in ledgers.values())

    async def _load(self, *also: Statement) -> tuple[bool, list[Rows]]:
        lookups = (each for ledger in self.ledgers.values() for each in ledger.lookups)
        return await lookup.load(self.connection, lookups, *also)


@asynccontextmanager
async def take_turn(
    runtime: Runtime, workspaces: Iterable[int], *, wait: bool
) -> AsyncIterator[Turn]:
    """Commits when the block ends. Unless it waits, a busy workspace gets no ledger."""
    with metrics.TURN_SECONDS.time():
        async with transaction(runtime.pool) as connection:
            yield (
                turn := Turn(runtime, connection, await log.lock(connection, workspaces, wait=wait))
            )
    metrics.ENTRIES.inc(turn.entries_stored)
