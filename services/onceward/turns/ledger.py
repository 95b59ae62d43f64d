"""One workspace's writes within a turn, before any of them is stored. There is no I/O here."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from onceward.access.callers import Caller
from onceward.events import ids
from onceward.events.context import Context
from onceward.events.entries import Note, Origin, format_time
from onceward.events.log import Draft, Head
from onceward.events.models import Command, Event, Refused
from onceward.events.operations import Operation
from onceward.events.records import Change, Records
from onceward.events.refusals import Answer, Refusal
from onceward.projections.lookup import Lookup
from onceward.projections.receipts import Key, Receipt, Stored
from onceward.runtime import Runtime
from onceward.windows import SECONDS, Limit, Quota


class Decision(Struct, gc=False):
    """What a command comes to. A domain's rule gives the first three fields."""

    events: Sequence[Event]
    new_ids: Sequence[str] = ()
    scopes: Sequence[str] = ()
    """With `features`, what a replay will need beyond what the operation always does."""
    features: Sequence[str] = ()
    present: Callable[[Change], Answer] | None = None
    """Makes the answer, where it is not the record of the first event."""
    effect: Callable[[], Awaitable[None]] | None = None
    """SQL to run in the same transaction, once the decision is accepted."""
    sensitive: bool = False
    """Set where only this command, and not its operation as such, needs approval."""
    summary: str = ""
    """What would happen, in words for whoever is asked to approve it. No personal data."""
    keys: Sequence[Key] = ()
    """Permanent keys to claim beyond the request's own."""
    origin: Origin | None = None
    """Set where another operation runs on this request's behalf."""


class Ledger:
    def __init__(self, runtime: Runtime, head: Head) -> None:
        self.head = head
        self._runtime = runtime
        self.stored_states = Lookup(runtime.states, head.workspace)
        self.stored_holders = Lookup(runtime.unique_values, head.workspace)
        self.stored_receipts = Lookup(runtime.receipts, head.workspace)
        self.stored_windows = Lookup(runtime.windows, head.workspace)
        self.erased_values = Lookup(runtime.erased_values, head.workspace)
        self.reset()

    @property
    def lookups(self) -> Sequence[Lookup[Any, Any]]:
        return (
            self.stored_states,
            self.stored_holders,
            self.stored_receipts,
            self.stored_windows,
            self.erased_values,
        )

    def reset(self) -> None:
        """Forget what was written, and keep what was loaded."""
        self.draft = Draft(self.head)
        self.records = Records(self._runtime.catalog, self.stored_states, self.stored_holders)
        self.receipts: dict[bytes, Stored] = {}
        self.hits: dict[str, int] = {}

    def recall(self, keys: Sequence[Key], caller: Caller) -> Receipt | None:
        """Return the receipt to replay, if any."""
        for key in keys:
            if stored := self.receipts.get(key.digest) or self.stored_receipts[key.digest]:
                return self._runtime.receipts.replay(key, stored[0], caller.require)
        return None

    def decide(
        self,
        operation: Operation,
        caller: Caller,
        command: Command,
        record_id: str = "",
        versions: Sequence[int] | None = None,
        *,
        in_job: bool = False,
    ) -> Decision:
        context = self.context(caller, in_job)
        events = operation.run(context, command, record_id, versions)
        return Decision(events, context.new_ids, context.scopes_used)

    def context(self, caller: Caller, in_job: bool = False) -> Context:
        return Context(self.records, self.head.now, caller.workspace.region, caller.scopes, in_job)

    def stage(self, decision: Decision) -> tuple[Change, Answer]:
        """Work out what a decision would do, or refuse it. Nothing is written yet."""
        change = self.records.stage(decision.events, self.head.now, decision.new_ids)
        self.records.check(change)
        if decision.present:
            return change, decision.present(change)
        return change, self.records.answer(decision.events[0], change)

    def write(
        self,
        origin: Origin,
        decision: Decision,
        change: Change | None,
        answer: Answer,
        keys: Sequence[Key] = (),
    ) -> None:
        """Add a write's entries, its records and its receipts: all of them, or none."""
        note = Note([key.fingerprint.hex() for key in keys])
        if keys:
            note.scopes, note.features = list(decision.scopes), list(decision.features)
        if decision.present or change is None:
            note.status, note.answer = answer.status, answer.body.decode()
        expires, expires_text = _expiry(self.head.now, keys[0].lifetime_seconds if keys else None)
        digests = "".join([key.digest.hex() for key in keys])
        note_text = msgspec.json.encode(note).decode() if keys or note.status else ""
        self.draft.add(origin, decision.events, digests, expires_text, note_text)
        if change:
            self.records.keep(change)
        for key in keys:
            receipt = Receipt(
                key.fingerprint, origin.request_id, answer, note.scopes, note.features
            )
            self.receipts[key.digest] = self._runtime.receipts.seal(key.digest, receipt), expires
            expires = None

    def refuse(
        self, origin: Origin, refusal: Refusal, record_id: str, keys: Sequence[Key]
    ) -> Answer:
        """Log that a rule refused a write. The entry names the record, so erasure can find it."""
        named = (str(refusal.details.get("id", "")), record_id)
        event = Refused(code=refusal.code, record_id=next(filter(ids.ID.fullmatch, named), ""))
        answer = refusal.answer()
        self.write(origin, Decision([event]), None, answer, keys)
        return answer

    def quota(self, limit: Limit) -> Quota:
        """Return what is left of a domain's window."""
        stored = self.stored_windows[limit]
        room, reset = (stored.remaining, stored.reset) if stored else (limit.size, SECONDS)
        return Quota(limit.size, room - self.hits.get(limit.id, 0), reset)

    def count(self, limit: Limit) -> None:
        self.hits[limit.id] = self.hits.get(limit.id, 0) + 1


@lru_cache(maxsize=16)
def _expiry(now: datetime, seconds: float | None) -> tuple[datetime | None, str]:
    if seconds is None:
        return None, ""
    expires = now + timedelta(seconds=seconds)
    return expires, format_time(expires)
