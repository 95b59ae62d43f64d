"""What the API answers with. Fields that a newer server adds are in `reply.data`."""

from datetime import date, datetime
from typing import Any, Literal, Self, TypeAlias

import msgspec

from onceward.client.messages import Reply

ApprovalState: TypeAlias = Literal["pending", "approved", "rejected", "run", "expired"]
JobState: TypeAlias = Literal[
    "reading", "scheduled", "running", "paused", "done", "cancelled", "failed"
]
Outcome: TypeAlias = Literal["applied", "duplicate", "failed", "pending"]
OnDuplicate: TypeAlias = Literal["skip", "update"]


class Model(msgspec.Struct, rename="camel", dict=True):
    @property
    def reply(self) -> Reply:
        """The answer that brought this: its request id, its key, and whether it was a replay."""
        reply: Reply | None = vars(self).get("reply")
        if reply is None:
            raise AttributeError("a row's result, or a part of an answer, has no reply of its own")
        return reply

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls._from(reply.data, reply)

    @classmethod
    def all_of(cls, reply: Reply) -> list[Self]:
        return [cls._from(data, reply) for data in reply.data]

    @classmethod
    def _from(cls, data: object, reply: Reply) -> Self:
        value = msgspec.convert(data, cls)
        vars(value)["reply"] = reply
        return value

    def to_dict(self) -> dict[str, Any]:
        """Return JSON values, under the API's own names."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


class Record(Model):
    id: str
    version: int
    created_at: datetime
    updated_at: datetime


class Deleted(Model):
    id: str
    deleted: bool


class Person(Record):
    first_name: str | None
    last_name: str | None
    email: str | None
    phone: str | None
    address: str | None
    services_requested: list[str]
    custom_fields: dict[str, str]


class Lead(Person):
    pass


class Customer(Person):
    lead_id: str | None


class Approval(Model):
    id: str
    state: ApprovalState
    url: str
    summary: str
    operation: str
    record_id: str | None
    arguments: dict[str, Any] | None
    requested_by: str
    requested_by_name: str
    decided_by: str | None
    created_at: datetime
    expires_at: datetime


class Token(Model):
    id: str
    name: str
    needs_approval: bool


class Workspace(Model):
    name: str
    plan: str
    region: str
    disabled_features: list[str]


class RateLimit(Model):
    limit: int
    remaining: int
    reset: int


class Me(Model):
    token: Token
    workspace: Workspace
    scopes: list[str]
    rate_limit: RateLimit


class Stages(Model):
    admit_ms: float
    queue_ms: float
    write_ms: float


class Trace(Model):
    request_id: str
    time: datetime
    token: str | None
    operation: str | None
    status: int
    code: str | None
    replay_of: str | None
    duration_ms: float | None
    stages: Stages | None
    positions: list[int]


class KeyState(Model):
    state: Literal["running", "stored", "unknown"]
    request_id: str | None
    status: int | None
    expires_at: datetime | None


class _Logged(Model):
    position: int
    type: str
    time: datetime
    token: str | None
    token_name: str | None
    request_id: str | None
    operation: str
    job: str | None
    row: int | None
    approval: str | None
    erased: bool


class Event(_Logged):
    version: int
    kind: str | None
    record_id: str | None
    data: dict[str, Any]


class FieldChange(Model):
    field: str
    before: Any
    after: Any


class Revision(_Logged):
    changes: list[FieldChange]
    record: dict[str, Any] | None


class Checkpoint(Model):
    workspace: str
    position: int
    hash: str
    time: str
    """Text, since it must match the log's own to the letter."""


class Erasure(Model):
    id: str
    erased: bool
    records: list[str]
    entries: int


class PassType(Record):
    name: str
    currency: str
    min_amount: int | None
    max_amount: int | None


class Pass(Record):
    pass_type_id: str
    customer_id: str | None
    currency: str
    amount: int
    balance: int
    frozen: bool


class _Movement(Record):
    pass_id: str
    currency: str
    amount: int
    balance: int


class Spend(_Movement):
    reversal_id: str | None


class Reversal(_Movement):
    spend_id: str
    reason: str | None


class MoneyDay(Model):
    day: date
    currency: str
    sold: int
    spent: int
    reversed: int
    outstanding: int


class Purchase(Record):
    amount: int
    currency: str
    customer_id: str | None
    source_reference: str | None


class Counts(Model):
    total: int
    applied: int
    duplicate: int
    failed: int
    pending: int


class Failure(Model):
    code: str
    column: str | None
    count: int
    first_row: int


class LimitingWindow(Model):
    window: str
    limit: int
    per_minute: int


class Schedule(Model):
    time_zone: str | None
    start_at: datetime | None
    finish_by: datetime | None
    per_minute: int | None
    hours: str | None
    days: str | None


class SampleRow(Model):
    row: int
    fields: dict[str, Any] | None
    outcome: Outcome
    code: str | None
    message: str | None


class Job(Model):
    id: str
    name: str | None
    reference: str | None
    operation: str
    state: JobState
    reason: str | None
    counts: Counts
    eta: datetime | None
    limited_by: LimitingWindow | None
    failures: list[Failure]
    schedule: Schedule
    on_duplicate: OnDuplicate
    dry_run: bool
    undoes: str | None
    undone_by: str | None
    created_by: str
    runs_as: str
    created_at: datetime
    ended_at: datetime | None
    file: dict[str, Any] | None
    sample: list[SampleRow] | None

    @property
    def has_ended(self) -> bool:
        return self.state in ("done", "cancelled", "failed")


class RowResult(Model):
    row: int
    outcome: Outcome
    id: str | None
    code: str | None
    message: str | None
    request_id: str | None
    cells: dict[str, str]
