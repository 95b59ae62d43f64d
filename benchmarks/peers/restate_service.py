"""Leads on Restate: a virtual object for each, named by its email, which makes that unique."""

import hmac
import os
from datetime import timedelta

import orjson
import restate
from restate.serde import BytesSerde

from benchmarks.peers.leads import LeadChange, NewLead

AUTHORIZATION = f"Bearer {os.environ['TOKEN']}"
BYTES = BytesSerde()

# Journals of finished calls are kept only for debugging. Answers are still kept for replays.
lead = restate.VirtualObject("Lead", journal_retention=timedelta(0))


@lead.handler(output_serde=BYTES)
async def create(context: restate.ObjectContext, new: NewLead) -> bytes:
    authorize(context)
    if await context.get("lead", serde=BYTES):
        raise restate.TerminalError("already_exists", 409)
    # The time is not journaled: that would cost Restate one more durable step for each write.
    return save(context, new.record(context.key()))


@lead.handler(output_serde=BYTES)
async def update(context: restate.ObjectContext, change: LeadChange) -> bytes:
    record = orjson.loads(await load(context))
    return save(context, record | change.changes() | {"version": record["version"] + 1})


@lead.handler(kind="shared", output_serde=BYTES)
async def get(context: restate.ObjectSharedContext) -> bytes:
    return b'{"data":%b}' % await load(context)


def authorize(context: restate.ObjectContext | restate.ObjectSharedContext) -> None:
    if not hmac.compare_digest(context.request().headers.get("authorization", ""), AUTHORIZATION):
        raise restate.TerminalError("unauthorized", 401)


async def load(context: restate.ObjectContext | restate.ObjectSharedContext) -> bytes:
    authorize(context)
    data: bytes | None = await context.get("lead", serde=BYTES)
    if not data:
        raise restate.TerminalError("not_found", 404)
    return data


def save(context: restate.ObjectContext, record: dict[str, object]) -> bytes:
    data = orjson.dumps(record)
    context.set("lead", data, serde=BYTES)
    return b'{"data":%b}' % data


app = restate.app([lead])
