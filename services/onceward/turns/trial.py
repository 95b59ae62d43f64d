"""Trying a rule ahead of its turn, with no lock, on a workspace that has no records.

That shows what to load for it. And since a rule is pure, its decision stands if none of that
turns out to be there, so a new record's rule runs while PostgreSQL is busy with the turn before.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from onceward.access.callers import Caller
from onceward.events.catalog import Catalog
from onceward.events.context import Context
from onceward.events.models import Command
from onceward.events.operations import Operation
from onceward.events.records import Records, Ref
from onceward.turns.ledger import Decision, Ledger


class Trial(Struct, gc=False):
    operation: Operation
    caller: Caller
    command: Command
    record_id: str = ""
    versions: Sequence[int] | None = None
    in_job: bool = False
    values: list[str] = []
    """With `refs`, all that the rule asked for."""
    refs: list[Ref] = []
    decision: Decision | None = None
    """What the rule decides where nobody holds any of `values`, if it rests on nothing else."""

    def want(self, ledger: Ledger) -> None:
        for value in self.values:
            ledger.stored_holders.want(value)
        for ref in self.refs:
            ledger.stored_states.want(ref)

    def decide(self, ledger: Ledger) -> Decision:
        if self.decision and not any(map(ledger.records.holder, self.values)):
            return self.decision
        return ledger.decide(
            self.operation,
            self.caller,
            self.command,
            self.record_id,
            self.versions,
            in_job=self.in_job,
        )


class EmptyWorkspace(Records):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog, {}, {})
        self._now = datetime.now(UTC)

    def run(self, trial: Trial) -> Trial:
        self._trial, caller = trial, trial.caller
        context = _Early(self, self._now, caller.workspace.region, caller.scopes, trial.in_job)
        try:
            events = trial.operation.run(context, trial.command, trial.record_id, trial.versions)
        except Exception:
            return trial  # It is raised again in its turn, if it still stands.
        if not (context.read_the_time or trial.refs):
            trial.decision = Decision(events, context.new_ids, context.scopes_used)
        return trial

    def get(self, ref: Ref) -> None:
        self._trial.refs.append(ref)

    def holder(self, value: str) -> None:
        self._trial.values.append(value)


class _Early(Context):
    """Notes whether the time was read, since the turn's will be later."""

    @property
    def now(self) -> datetime:
        self.read_the_time = True
        return self._now

    @now.setter
    def now(self, now: datetime) -> None:
        self._now, self.read_the_time = now, False
