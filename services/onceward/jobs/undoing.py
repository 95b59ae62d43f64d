"""An undo: a job whose rows take back what another job's rows did."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from onceward.access.callers import Caller
from onceward.events import log
from onceward.events.entries import event_of
from onceward.events.models import Record
from onceward.events.refusals import Refusal
from onceward.jobs import operations, rows, store
from onceward.jobs.deciding import Batch, Decider, Item
from onceward.jobs.rows import Outcome, Row
from onceward.jobs.store import StoredJob
from onceward.runtime import Runtime
from onceward.turns.ledger import Ledger
from onceward.turns.turn import Turn

OPERATION = "undo_job"
"""What an undo's entries give as their operation."""

_CHANGES = """
    SELECT id, position, job, operation, request_id FROM unnest($2::text[]) AS wanted(id),
    LATERAL (
        SELECT position, job, operation, request_id FROM entries
        WHERE workspace = $1 AND record_id = wanted.id AND type NOT LIKE 'request.%' OFFSET 0
    ) AS found
    ORDER BY position
"""


class ChangedSince(Refusal):
    """This record was changed after the job wrote it, so it is kept as it is."""


class _Change(NamedTuple):
    position: int
    job: str


class _Past(Struct):
    """A record's changes, without those that an undo has taken back."""

    changes: list[_Change] = []
    positions: list[int] = []
    """Of all its changes, so there are as many as its version."""
    earlier: Record | None = None

    def take_back(self) -> int:
        """Drop the last job's unbroken run of changes, and return the position where it began."""
        last = self.changes.pop()
        while self.changes and self.changes[-1].job == last.job:
            last = self.changes.pop()
        return last.position


def decider_of(runtime: Runtime, job: StoredJob) -> Decider:
    return Undoer(runtime, job) if job.undoes else Decider(runtime, job)


async def rows_of(runtime: Runtime, original: StoredJob) -> AsyncIterator[list[Row]]:
    """Yield an undo's rows: one for each row of the original that was applied."""
    async for page in rows.pages(runtime.pool, original.workspace, original.id, original.cursor):
        if applied := [
            Row(row.number, row.cells, record_id=outcome.id)
            for row, outcome in page
            if outcome and outcome.verdict == "applied"
        ]:
            yield applied


async def original_of(runtime: Runtime, undo: StoredJob) -> StoredJob | None:
    found = await store.find(runtime.pool, undo.workspace, undo.undoes)
    return found[0] if found else None


class Undoer(Decider):
    def __init__(self, runtime: Runtime, job: StoredJob) -> None:
        super().__init__(runtime, job)
        importing = self.operation.importing
        assert importing.remove
        self._remove = operations.on_a_record(importing.remove)
        self._restore = operations.on_a_record(importing.restore) if importing.restore else None
        self._pasts: dict[str, _Past] = {}
        self._undoable: set[str] = set()

    async def prepare(self, rows: Sequence[Row], caller: Caller) -> Batch:
        return Batch([Item(row, outcome=row.fault) for row in rows], caller)

    async def load(self, turn: Turn, ledger: Ledger, batch: Batch) -> None:
        ids = list({item.row.record_id for item in batch.items if not item.outcome})
        for id_ in ids:
            ledger.stored_states.want((self.kind.name, id_))
        await turn.load()
        self._pasts = defaultdict(_Past)
        pasts = self._pasts
        undone: set[tuple[str, str]] = set()
        for id_, position, job, operation, request_id in await turn.connection.fetch(
            _CHANGES, self.job.workspace, ids
        ):
            pasts[id_].positions.append(position)
            if operation != OPERATION:
                pasts[id_].changes.append(_Change(position, job))
            elif (id_, request_id) not in undone:  # One write may have several events.
                undone.add((id_, request_id))
                pasts[id_].take_back()
        self._undoable = {
            id_
            for id_, past in pasts.items()
            if past.changes[-1:] and self._is_ours(past.changes[-1])
        }
        before: list[int] = []
        for past in map(pasts.__getitem__, self._undoable):
            began = past.take_back()
            before += [position for position in past.positions if position < began]
        clauses = "WHERE workspace = $1 AND position = ANY ($2) ORDER BY position"
        for entry in await log.select(turn.connection, clauses, self.job.workspace, before):
            past, event = pasts[entry.record_id], event_of(entry, self.runtime.catalog)
            past.earlier = self.kind.evolve(past.earlier, event, datetime.fromisoformat(entry.time))

    def decide(self, ledger: Ledger, caller: Caller, item: Item) -> Outcome:
        id_ = item.row.record_id
        past = self._pasts[id_]
        if id_ not in self._undoable:
            if any(map(self._is_ours, past.changes)):
                raise ChangedSince(id=id_)
            return Outcome("duplicate", id_)
        record = ledger.records.get((self.kind.name, id_))
        if record is None or record.version != len(past.positions):
            return Outcome("duplicate", id_)  # An earlier row of this turn took it back.
        rule = self._restore if past.earlier else self._remove
        assert rule
        fields = past.earlier.model_dump(by_alias=False) if past.earlier else {}
        wanted = fields.keys() & rule.command.model_fields.keys()
        command = rule.command.model_validate({name: fields[name] for name in wanted})
        decision = ledger.decide(rule, caller, command, id_, in_job=True)
        return self.write(ledger, caller, item, OPERATION, decision)

    def _is_ours(self, change: _Change) -> bool:
        return change.job == self.job.undoes
