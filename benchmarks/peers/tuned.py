"""A service tuned by hand: bare ASGI and asyncpg, one statement and one round trip a request."""

from typing import Any
from uuid import UUID, uuid4

import asyncpg
import orjson
from starlette.types import Receive, Scope, Send

from benchmarks.peers.leads import LeadChange, NewLead, digest
from benchmarks.peers.serve import open_pool

# $1 token digest, $2 key, $3 fingerprint, $4 lead id, $5 the event's data
ONCE = """
    WITH caller AS (
        SELECT t.id, t.workspace, r.fingerprint, r.status, r.answer
        FROM tokens t LEFT JOIN receipts r ON r.token = t.id AND r.key = $2 WHERE t.digest = $1
    ), lead AS ({write} RETURNING leads.workspace, leads.data
    ), event AS (
        INSERT INTO events (workspace, lead, type, data)
        SELECT workspace, $4, '{type}', $5 FROM lead
    ), receipt AS (
        INSERT INTO receipts SELECT caller.id, $2, $3, {status}, data FROM caller, lead
        RETURNING status, answer
    )
    SELECT caller.fingerprint <> $3, coalesce(caller.status, receipt.status, {refusal}),
        coalesce(caller.answer, receipt.answer)
    FROM caller LEFT JOIN receipt ON true"""
CREATE = ONCE.format(
    write="""
        INSERT INTO leads SELECT $4, workspace, $6, $5 FROM caller WHERE fingerprint IS NULL
        ON CONFLICT (workspace, identity) DO NOTHING""",
    type="lead.created",
    status=201,
    refusal=409,
)
UPDATE = ONCE.format(
    write="""
        UPDATE leads SET identity = coalesce($5::jsonb ->> 'email', identity),
            data = data || $5 || jsonb_build_object('version', (data -> 'version')::int + 1)
        FROM caller
        WHERE leads.id = $4 AND leads.workspace = caller.workspace AND fingerprint IS NULL""",
    type="lead.updated",
    status=200,
    refusal=404,
)
READ = """
    SELECT false, CASE WHEN l.id IS NULL THEN 404 ELSE 200 END, l.data
    FROM tokens t LEFT JOIN leads l ON l.id = $2 AND l.workspace = t.workspace
    WHERE t.digest = $1"""


def statement(scope: Scope, body: bytes) -> tuple[Any, ...]:
    """The one statement that serves a request, and its arguments."""
    headers = dict(scope["headers"])
    token = digest(headers.get(b"authorization", b"").removeprefix(b"Bearer "))
    named = scope["path"].removeprefix("/v1/leads/")
    if scope["method"] == "GET":
        return READ, token, UUID(named)
    key = headers.get(b"idempotency-key", b"").decode() or str(uuid4())
    once = token, key, digest(scope["raw_path"] + body)
    if scope["method"] == "PATCH":
        changes = LeadChange.model_validate_json(body).changes()
        return UPDATE, *once, UUID(named), orjson.dumps(changes).decode()
    lead, lead_id = NewLead.model_validate_json(body), uuid4()
    return CREATE, *once, lead_id, orjson.dumps(lead.record(str(lead_id))).decode(), lead.identity


async def handle(scope: Scope, body: bytes) -> tuple[int, str | None]:
    try:
        found = await scope["state"]["pool"].fetchrow(*statement(scope, body))
    except ValueError:
        return 400, None
    except asyncpg.UniqueViolationError:
        return 409, None
    if found is None:
        return 401, None
    key_reused, status, data = found
    return (422, None) if key_reused else (status, data)


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    message = await receive()
    if scope["type"] == "lifespan":
        async with await open_pool() as scope["state"]["pool"]:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        return await send({"type": "lifespan.shutdown.complete"})
    body = message.get("body", b"")
    while message.get("more_body"):
        message = await receive()
        body += message.get("body", b"")
    status, data = await handle(scope, body)
    answer = f'{{"data":{data}}}'.encode() if data else b'{"error":%d}' % status
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(answer))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    return await send({"type": "http.response.body", "body": answer})
