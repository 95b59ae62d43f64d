"""Reads about a caller's own dealings: its token, its requests and its keys."""

import asyncio
from datetime import UTC, datetime
from typing import Literal

import orjson
from pydantic import Field

from onceward import keys, tickets
from onceward.access.callers import AUDIT_SCOPE
from onceward.api.dialects import DIALECTS
from onceward.api.queries import Query, Reading
from onceward.api.tracer import FLUSH_SECONDS
from onceward.events import ids, limits, log
from onceward.events.models import Command, Model
from onceward.events.operations import NoFields
from onceward.events.refusals import NotFound, RecordErased
from onceward.events.sql import together
from onceward.projections import traces
from onceward.projections.answers import answer_of
from onceward.projections.receipts import ERASED
from onceward.runtime import Runtime


class TokenView(Model):
    id: str
    name: str
    needs_approval: bool


class WorkspaceView(Model):
    name: str
    plan: str
    region: str
    disabled_features: list[str]


class RateLimit(Model):
    limit: int
    remaining: int
    reset: int


class Me(Model):
    token: TokenView
    workspace: WorkspaceView
    scopes: list[str]
    rate_limit: RateLimit


async def get_me(reading: Reading, command: NoFields) -> Me:
    """Show this token, its workspace, its scopes, and the rate window with the least left."""
    caller, call, workspace = reading.caller, reading.call, reading.caller.workspace
    assert call.quota
    limit, remaining, reset = call.dialect.reported(call.quota, call.id)
    return Me(
        token=TokenView(id=caller.token, name=caller.name, needs_approval=caller.needs_approval),
        workspace=WorkspaceView(
            name=workspace.name,
            plan=workspace.plan,
            region=workspace.region,
            disabled_features=workspace.disabled,
        ),
        scopes=sorted(caller.scopes),
        rate_limit=RateLimit(limit=limit, remaining=remaining, reset=reset),
    )


class OneRequest(Command):
    request_id: str
    """From a response's `x-request-id`, or an error's body."""


class Stages(Model):
    admit_ms: float
    """Checking the token, the shape, the windows and the key."""
    queue_ms: float
    """On the way to a worker and back, and waiting for a turn."""
    write_ms: float
    """The transaction that decided it."""


class RequestTrace(Model):
    """What became of a request. Timings are null where only the log remembers it."""

    request_id: str
    time: datetime
    token: str | None
    operation: str | None
    status: int
    code: str | None
    replay_of: str | None = None
    duration_ms: float | None = None
    stages: Stages | None = None
    positions: list[int]


async def get_request(reading: Reading, command: OneRequest) -> RequestTrace:
    """Trace a request by its id: its outcome, its timings and the log positions that it wrote."""
    caller, id_ = reading.caller, command.request_id
    found = None
    if ids.ID.fullmatch(id_):
        await reading.gateway.tracer.flush()
        found = await trace_of(reading.runtime, id_, caller.workspace.id)
        if not (found and found.stages) and id_ >= ids.first_id_at(_a_second_ago()):
            await asyncio.sleep(2 * FLUSH_SECONDS)  # Another ingress may still hold it.
            found = await trace_of(reading.runtime, id_, caller.workspace.id)
    if found is None:
        raise NotFound("There is no trace of this request.")
    if found.token != caller.token:
        caller.require(scopes=[AUDIT_SCOPE])
    return found


def _a_second_ago() -> datetime:
    return datetime.fromtimestamp(datetime.now(UTC).timestamp() - 1, UTC)


async def trace_of(runtime: Runtime, request_id: str, workspace: int | None) -> RequestTrace | None:
    """Find a request of one workspace or, for an operator, of any."""
    trace = await traces.find(runtime.pool, request_id)
    if workspace is None:
        workspace = trace.workspace if trace else await log.workspace_of(runtime.pool, request_id)
    entries = await log.of_request(runtime.pool, workspace, request_id)
    positions = [entry.position for entry in entries]
    if trace and trace.workspace == workspace:
        return RequestTrace(
            request_id=request_id,
            time=ids.time_of(request_id),
            token=trace.token or None,
            operation=trace.operation or None,
            status=trace.status,
            code=trace.code or None,
            replay_of=trace.replay_of or None,
            duration_ms=round(trace.duration_ms, 2),
            stages=Stages(**{name: round(getattr(trace, name), 2) for name in Stages.model_fields}),
            positions=positions,
        )
    if not entries:
        return None
    answer = await answer_of(runtime.pool, runtime.catalog, workspace, entries)
    return RequestTrace(
        request_id=request_id,
        time=datetime.fromisoformat(entries[0].time),
        token=entries[0].token,
        operation=entries[0].operation,
        status=answer.status,
        code=orjson.loads(answer.body)["code"] if answer.status >= 400 else None,
        positions=positions,
    )


class OneKey(Command):
    key: str = Field(min_length=1, max_length=limits.KEY_CHARACTERS)
    operation: str | None = None
    """Needed only where an agent used one key for several operations."""
    token: str | None = None
    """The id of another token whose key it is. Needs `audit:read`."""


class KeyState(Model):
    state: Literal["running", "stored", "unknown"]
    request_id: str | None = None
    status: int | None = None
    expires_at: datetime | None = None
    """Null for a stored key that is permanent."""


async def get_key(reading: Reading, command: OneKey) -> KeyState:
    """Say what became of an idempotency key: running, stored or unknown. It runs nothing."""
    reading.require_projections()
    runtime, workspace = reading.runtime, reading.caller.workspace.id
    digests = _digests(reading, command)
    # In this order, a write that commits in between is seen by one or the other.
    running = await tickets.running(runtime.pool, workspace, digests)
    [rows] = await together(
        runtime.pool, runtime.receipts.select([(workspace, d) for d in digests])
    )
    for place, sealed, expires in sorted(rows):
        if sealed == ERASED:
            return KeyState(state="stored", status=RecordErased.status, expires_at=expires)
        receipt = runtime.receipts.open(digests[place - 1], sealed)
        status = receipt.answer.status
        if status >= 400:
            status = reading.call.dialect.failure(receipt.answer, "")[0]
        return KeyState(
            state="stored", request_id=receipt.request_id, status=status, expires_at=expires
        )
    for request_id in running.values():
        return KeyState(state="running", request_id=request_id)
    return KeyState(state="unknown")


def _digests(reading: Reading, command: OneKey) -> list[bytes]:
    """Return each digest that the key could be filed under, the likeliest first."""
    caller, keyring = reading.caller, reading.runtime.keyring
    writes = reading.runtime.registry.writes.values()
    token = command.token or caller.token
    if token != caller.token:
        caller.require(scopes=[AUDIT_SCOPE])
    digests = []
    sharers = {AUDIT_SCOPE, *(write.scope for write in writes if write.permanent_key is True)}
    if keys.UUID.fullmatch(command.key) and sharers & caller.scopes:
        digests.append(keys.uuid_digest(keyring, command.key))
    for dialect in sorted(DIALECTS, key=lambda dialect: dialect is not reading.call.dialect):
        for name in [command.operation] if command.operation else [w.name for w in writes]:
            digests.append(dialect.key_digest(keyring, token, name, command.key))
    return list(dict.fromkeys(digests))


ENDPOINTS = [
    Query(get_me, "GET /me"),
    Query(get_request, "GET /requests/{requestId}"),
    Query(get_key, "GET /keys"),
]
