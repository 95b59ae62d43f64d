"""Deciding a job's rows on a ledger, by the same steps as a live write."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial

import orjson
from msgspec import Struct

from onceward import inputs, keys
from onceward.access.callers import Caller
from onceward.events import ids
from onceward.events.entries import Origin
from onceward.events.models import Unchanged
from onceward.events.refusals import AlreadyExists, InternalError, Refusal
from onceward.jobs import operations
from onceward.jobs.failures import FieldColumns, failure
from onceward.jobs.rows import ERASED, Outcome, Row
from onceward.jobs.store import StoredJob
from onceward.projections.receipts import Key
from onceward.runtime import Runtime
from onceward.turns.ledger import Decision, Ledger
from onceward.turns.trial import EmptyWorkspace, Trial
from onceward.turns.turn import Turn
from onceward.windows import Limit

logger = logging.getLogger(__name__)

# Preparing gives way to live requests after a millisecond or two.
_ROWS_BETWEEN_PAUSES = 32
BUG = Outcome("failed", code=InternalError.code, message="Something went wrong on our side.")


class Item(Struct, gc=False):
    """A row with its valid command on trial, or with the outcome that it needs no state for."""

    row: Row
    trial: Trial | None = None
    keys: Sequence[Key] = ()
    outcome: Outcome | None = None


class Batch(Struct):
    """The rows of one turn."""

    items: list[Item]
    caller: Caller


class _WindowFull(Exception):
    pass


class Decider:
    def __init__(self, runtime: Runtime, job: StoredJob) -> None:
        self.runtime = runtime
        self.job = job
        self.operation = runtime.catalog.operations[job.operation]
        self.kind = operations.kind_of(runtime.catalog, self.operation)
        self._columns = FieldColumns(job.report)
        update = self.operation.importing.update
        updates = update and job.read_options().on_duplicate == "update"
        self._update = operations.on_a_record(update) if update and updates else None
        self._room = 0

    async def prepare(self, rows: Sequence[Row], caller: Caller) -> Batch:
        """Do what needs no state, and so no lock."""
        empty, items = EmptyWorkspace(self.runtime.catalog), []
        for count, row in enumerate(rows, 1):
            items.append(self._item(row, caller, empty))
            if count % _ROWS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
        return Batch(items, caller)

    async def decide_all(
        self, turn: Turn, batch: Batch, limits: Sequence[Limit] = ()
    ) -> list[Outcome]:
        """Write rows to the turn's ledger in order, until one of these windows is full."""
        ledger, caller = turn.ledgers[self.job.workspace], batch.caller
        for limit in limits:
            ledger.stored_windows.want(limit)
        await self.load(turn, ledger, batch)
        bugs: list[Exception] = []

        def run() -> list[Outcome]:
            bugs.clear()
            self._room = min((ledger.quota(each).remaining for each in limits), default=2**31)
            outcomes = []
            for item in batch.items:
                try:
                    outcomes.append(item.outcome or self.decide(ledger, caller, item))
                except _WindowFull:
                    break
                except Refusal as refusal:
                    outcomes.append(self._failure(refusal, item.row))
                except Exception as bug:
                    bugs.append(bug)
                    outcomes.append(BUG)
            return outcomes

        outcomes = await turn.settle(run)
        created = sum(outcome.created for outcome in outcomes)
        ledger.hits.update({limit.id: created for limit in limits})
        if bugs:
            logger.error("a rule failed in job %s", self.job.id, exc_info=bugs[0])
        return outcomes

    async def load(self, turn: Turn, ledger: Ledger, batch: Batch) -> None:
        for item in batch.items:
            for key in item.keys:
                ledger.stored_receipts.want(key.digest)
            if item.trial:
                item.trial.want(ledger)
                for value in item.trial.values:
                    ledger.erased_values.want(value)
        await turn.load()
        if self._update:
            for holder in filter(None, ledger.stored_holders.values()):
                ledger.stored_states.want(holder)
            await turn.load()

    def decide(self, ledger: Ledger, caller: Caller, item: Item) -> Outcome:
        assert item.trial
        operation, row = self.operation, item.row
        if item.keys and (receipt := ledger.recall(item.keys, caller)):
            id_ = orjson.loads(receipt.answer.body).get("id", "")
            return Outcome("duplicate", id_, receipt.request_id)
        try:
            return self.write(ledger, caller, item, operation.name, item.trial.decide(ledger))
        except AlreadyExists as refusal:
            if operation.record:
                raise
            id_, kind = refusal.details.get("id", ""), refusal.details.get("kind")
        if not self._update or kind != self.kind.name:
            return Outcome("duplicate", id_)
        changes = inputs.from_json(self._update.command, row.command)
        decision = ledger.decide(self._update, caller, changes, id_, in_job=True)
        return self.write(ledger, caller, item, self._update.name, decision)

    def write(
        self, ledger: Ledger, caller: Caller, item: Item, operation: str, decision: Decision
    ) -> Outcome:
        first = decision.events[0]
        if type(first) is Unchanged:
            return Outcome("duplicate", first.record_id)
        change, answer = ledger.stage(decision)
        for value, _ in change.claimed:
            if ledger.erased_values[value]:
                return ERASED
        if created := answer.status == 201:
            if self._room < 1:
                raise _WindowFull
            self._room -= 1
        origin = Origin(operation, ids.new_id(), caller.token, self.job.id, item.row.number)
        ledger.write(origin, decision, change, answer, item.keys)
        return Outcome("applied", first.record_id, origin.request_id, created)

    def _item(self, row: Row, caller: Caller, empty: EmptyWorkspace) -> Item:
        if row.fault:
            return Item(row, outcome=row.fault)
        operation, keyring = self.operation, self.runtime.keyring
        try:
            command = inputs.from_json(operation.command, row.command)
            digest = keys.permanent_digest(keyring, operation, command, row.key, "key")
        except Refusal as refusal:
            return Item(row, outcome=self._failure(refusal, row))
        except Exception:
            logger.exception("a validator failed in job %s", self.job.id)
            return Item(row, outcome=BUG)
        trial = empty.run(Trial(operation, caller, command, row.record_id, in_job=True))
        if digest is None:
            return Item(row, trial)
        fingerprint = keys.fingerprint_of(keyring, operation, row.record_id, None, row.command)
        return Item(row, trial, [Key(digest, fingerprint)])

    def _failure(self, refusal: Refusal, row: Row) -> Outcome:
        return failure(refusal, partial(self._columns.of, row))
