"""An approval as a record in the log, and as callers see it."""

from datetime import datetime
from typing import Any, Literal, TypeAlias, cast

import orjson

from onceward.domain import Domain, Event, Kind, Model, Personal, Record, Refusal
from onceward.events.records import Change

DECIDE_SCOPE = "approvals:decide"

State: TypeAlias = Literal["pending", "approved", "rejected", "run", "expired"]


class Prepared(Model):
    """The request as it will run. Digests are in hex."""

    command: str
    versions: list[int] | None
    fingerprint: str
    permanent_keys: list[str]


class _Terms(Model):
    operation: str
    subject_id: str
    summary: str
    url: str
    requested_by: str
    requested_by_name: str
    expires_at: datetime
    prepared: Personal[Prepared | None] = None
    sameness: Personal[str | None] = None
    """Equal for a retry of the request, and held only while the approval is open."""


class ApprovalRequested(_Terms, Event, type="approval.requested"):
    pass


class ApprovalDecided(Event, type="approval.decided"):
    state: Literal["approved", "rejected"]
    decided_by: str


class ApprovalClosed(Event, type="approval.closed"):
    state: Literal["run", "expired"]


class Approval(_Terms, Record):
    state: State = "pending"
    decided_by: str | None = None

    def state_at(self, now: datetime) -> State:
        is_open = self.state in ("pending", "approved")
        return "expired" if is_open and now >= self.expires_at else self.state


def evolve(
    approval: Approval, event: ApprovalRequested | ApprovalDecided | ApprovalClosed
) -> Approval:
    if isinstance(event, ApprovalRequested):
        return Approval(**vars(event))
    if isinstance(event, ApprovalDecided):
        approval = approval.replace(decided_by=event.decided_by)
    sameness = approval.sameness if event.state == "approved" else None
    return approval.replace(state=event.state, sameness=sameness)


class ApprovalView(Model):
    """A sensitive request that waits for a decision."""

    id: str
    state: State
    url: str
    """Where a person can decide it."""
    summary: str
    operation: str
    record_id: str | None
    arguments: dict[str, Any] | None
    requested_by: str
    requested_by_name: str
    decided_by: str | None
    created_at: datetime
    expires_at: datetime

    @classmethod
    def of(cls, approval: Approval, now: datetime) -> "ApprovalView":
        derived = {
            "state": approval.state_at(now),
            "record_id": approval.subject_id or None,
            "arguments": approval.prepared and orjson.loads(approval.prepared.command),
        }
        return cls(**vars(approval) | derived)


class Held(Model):
    """The write has not run. Once it is approved, call `run_approval` with this id."""

    approval: ApprovalView


class ApprovalPending(Refusal, status=409, strategy="backoff"):
    """Nobody has decided this approval yet."""


class ApprovalRejected(Refusal, status=403):
    """This approval was rejected."""


class ApprovalExpired(Refusal, status=410):
    """This approval's time is up. Send the request again with a new key."""


class AlreadyDecided(Refusal, status=409):
    """This approval was already decided the other way."""


def changed(change: Change, id_: str) -> Approval:
    return cast(Approval, change.after[KIND.name, id_])


KIND = Kind(Approval, evolve, unique=["sameness"], scope=DECIDE_SCOPE)
domain = Domain("approvals", kinds=[KIND])
