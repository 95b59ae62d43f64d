"""Trying rules ahead of their turn, on a workspace that has no records."""

from datetime import datetime

from msgspec import Struct

from onceward.access.callers import Caller
from onceward.events.catalog import Catalog
from onceward.events.context import Context
from onceward.events.models import Command
from onceward.events.operations import Operation
from onceward.events.records import Records, Ref
from onceward.worker.ledger import Decision


class Guess(Struct, gc=False):
    """What a rule decides where nobody holds these unique values."""

    decision: Decision
    values: list[str]

    def holds(self, records: Records) -> bool:
        return not any(map(records.holder, self.values))


class _Empty(Records):
    """Notes what it is asked for."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog, {}, {})
        self.values: list[str] = []
        self.refs: list[Ref] = []

    def get(self, ref: Ref) -> None:
        self.refs.append(ref)

    def holder(self, value: str) -> None:
        self.values.append(value)


class _Early(Context):
    """Notes whether the time was read, since the turn's will be later."""

    @property
    def now(self) -> datetime:
        self.read_the_time = True
        return self._now

    @now.setter
    def now(self, now: datetime) -> None:
        self._now, self.read_the_time = now, False


class Trial:
    def __init__(self, catalog: Catalog, caller: Caller, now: datetime) -> None:
        self._records = _Empty(catalog)
        self._world = now, caller.workspace.region, caller.scopes
        self.values, self.refs = self._records.values, self._records.refs
        """All that the rules have asked for."""

    def run(self, operation: Operation, command: Command, record_id: str) -> Guess | None:
        """A rule is pure, so it would decide the same again if it were given the same answers."""
        context = _Early(self._records, *self._world, in_job=True)
        values_before, refs_before = len(self.values), len(self.refs)
        try:
            events = operation.run(context, command, record_id)
        except Exception:
            return None  # It is raised again in its turn, if it still stands.
        if context.read_the_time or len(self.refs) > refs_before:
            return None
        decision = Decision(events, context.new_ids, context.scopes_used)
        return Guess(decision, self.values[values_before:])
