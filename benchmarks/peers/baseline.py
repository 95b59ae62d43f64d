"""What a team writes today, done well: FastAPI and asyncpg, one transaction a request."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any
from uuid import UUID, uuid4

import asyncpg
import orjson
from fastapi import FastAPI, HTTPException, Request, Response

from benchmarks.peers.leads import LeadChange, NewLead, digest
from benchmarks.peers.serve import open_pool

# One round trip checks the token and finds the receipt, so a replay opens no transaction.
ADMIT = """
    SELECT t.id, t.workspace, r.fingerprint, r.status, r.answer
    FROM tokens t LEFT JOIN receipts r ON r.token = t.id AND r.key = $2 WHERE t.digest = $1"""
ADD_LEAD = "INSERT INTO leads VALUES ($1, $2, $3, $4)"
CHANGE_LEAD = """
    UPDATE leads SET identity = coalesce($3::jsonb ->> 'email', identity),
        data = data || $3 || jsonb_build_object('version', (data -> 'version')::int + 1)
    WHERE id = $1 AND workspace = $2 RETURNING data"""
ADD_EVENT = "INSERT INTO events (workspace, lead, type, data) VALUES ($1, $2, $3, $4)"
ADD_RECEIPT = "INSERT INTO receipts VALUES ($1, $2, $3, $4, $5)"
READ_LEAD = """
    SELECT l.data FROM tokens t LEFT JOIN leads l ON l.id = $2 AND l.workspace = t.workspace
    WHERE t.digest = $1"""


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with await open_pool() as app.state.pool:
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/v1/leads")
async def create_lead(lead: NewLead, request: Request) -> Response:
    async def write(database: Any, workspace: int) -> str:
        lead_id = uuid4()
        data = orjson.dumps(lead.record(str(lead_id))).decode()
        await database.execute(ADD_LEAD, lead_id, workspace, lead.identity, data)
        await database.execute(ADD_EVENT, workspace, lead_id, "lead.created", data)
        return data

    return await once(request, 201, write)


@app.patch("/v1/leads/{lead_id}")
async def update_lead(lead_id: UUID, change: LeadChange, request: Request) -> Response:
    async def write(database: Any, workspace: int) -> str:
        changes = orjson.dumps(change.changes()).decode()
        data: str | None = await database.fetchval(CHANGE_LEAD, lead_id, workspace, changes)
        if data is None:
            raise HTTPException(404, "not_found")
        await database.execute(ADD_EVENT, workspace, lead_id, "lead.updated", changes)
        return data

    return await once(request, 200, write)


@app.get("/v1/leads/{lead_id}")
async def get_lead(lead_id: UUID, request: Request) -> Response:
    found = await app.state.pool.fetchrow(READ_LEAD, token_digest(request), lead_id)
    if found is None:
        raise HTTPException(401, "unauthorized")
    if found["data"] is None:
        raise HTTPException(404, "not_found")
    return answer(200, found["data"])


async def once(
    request: Request, status: int, write: Callable[[Any, int], Awaitable[str]]
) -> Response:
    key = request.headers.get("idempotency-key") or str(uuid4())
    fingerprint = digest(request.scope["raw_path"] + await request.body())
    async with app.state.pool.acquire() as database:
        caller = await database.fetchrow(ADMIT, token_digest(request), key)
        if caller is None:
            raise HTTPException(401, "unauthorized")
        if caller["fingerprint"] == fingerprint:
            return answer(caller["status"], caller["answer"])
        if caller["fingerprint"]:
            raise HTTPException(422, "idempotency_key_reused")
        try:
            async with database.transaction():
                data = await write(database, caller["workspace"])
                await database.execute(ADD_RECEIPT, caller["id"], key, fingerprint, status, data)
        except asyncpg.UniqueViolationError:
            raise HTTPException(409, "already_exists") from None
    return answer(status, data)


def token_digest(request: Request) -> bytes:
    return digest(request.headers.get("authorization", "").removeprefix("Bearer ").encode())


def answer(status: int, data: str) -> Response:
    return Response(f'{{"data":{data}}}', status, media_type="application/json")
