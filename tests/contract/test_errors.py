"""The error table, row by row, through HTTP in both dialects."""

import time

import pytest

from onceward.access import tokens
from onceward.events import limits
from tests.contract.ways import IMPATIENT, REST, Outcome, Workspace

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.parametrize("way", REST, ids=str),
]

ADA = {"email": "ada@example.com"}


async def raw(send, method, path, **options):
    response = await send.http.request(method, f"{send.way.root}/v1{path}", **options)
    return Outcome.of(send.way, response)


async def test_bad_json_a_bad_field_or_a_bad_key(send):
    outcomes = {
        "body": await raw(send, "POST", "/leads", content=b'{"email":'),
        "email": await send("create_lead", email=7),
        "colour": await send("create_lead", colour="red", **ADA),
        "Idempotency-Key": await send("create_lead", "k" * (81 if send.way.agent else 256), **ADA),
    }
    for field, outcome in outcomes.items():
        [(named, [message])] = outcome.refused("bad request")["errors"].items()
        assert (named, type(message)) == (field, str)


async def test_no_token_or_a_bad_revoked_or_expired_one(workspace, send):
    expired = await workspace.sender(send.way)
    for sender in send, expired:
        (await sender("get_me")).ran()
    await tokens.revoke(workspace.service.runtime, send.http.token_id)
    await workspace.service.pool.execute(
        "UPDATE tokens SET expires_at = now() WHERE id = $1", expired.http.token_id
    )

    for sender in send, expired:
        (await sender("get_me")).refused("bad token")
    for header in "", "Bearer nonsense":
        (await raw(send, "GET", "/me", headers={"Authorization": header})).refused("bad token")


@pytest.mark.parametrize("change", [{"suspended": True}, {"disable": ["leads"]}], ids=str)
async def test_a_suspended_workspace_or_a_plan_without_the_feature(workspace, send, change):
    await workspace.change(**change)
    (await send("create_lead", **ADA)).refused("no feature")
    (await send("list_leads")).refused("no feature")


async def test_a_missing_scope(workspace, way):
    send = await workspace.sender(way, "leads:read")
    assert (await send("create_lead", **ADA)).refused("no scope") == {"scope": "leads:write"}


async def test_an_unknown_path_or_record_or_another_workspaces(shared, send):
    stranger = await Workspace(shared).sender(send.way)
    theirs = (await stranger("create_lead", **ADA)).ran()

    (await raw(send, "GET", "/nowhere")).refused("unknown")
    Outcome.of(send.way, await send.http.get(f"{send.way.root}/nowhere")).refused("unknown")
    for id_ in "nothing", theirs["id"]:
        (await send("get_lead", id=id_)).refused("unknown")
        (await send("delete_lead", id=id_)).refused("unknown")


async def test_a_method_that_the_path_does_not_take(send):
    (await raw(send, "PUT", "/leads")).refused("wrong method")
    (await raw(send, "POST", "/openapi.json")).refused("wrong method")


async def test_a_key_in_flight(workspace, send):
    async with workspace.head_held():
        first = await workspace.in_flight(send("create_lead", key="k", **ADA))
        (await send("create_lead", key="k", **ADA)).refused("key in flight")
    (await first).ran()


async def test_a_key_reused(send):
    (await send("create_lead", key="k", **ADA)).ran()
    (await send("create_lead", key="k", email="grace@example.com")).refused("key reused")


async def test_a_body_past_its_limit(send):
    (await send("create_lead", address="x" * limits.BODY_BYTES, **ADA)).refused("too large")


@pytest.mark.parametrize("owner", ["token", "workspace"])
async def test_a_tokens_or_a_workspaces_limit(workspace, send, owner):
    await workspace.change(limits={f"{owner}-requests": 1})
    (await send("get_me")).ran()

    response = await send.http.get(f"{send.way.root}/v1/me")
    Outcome.of(send.way, response).refused(f"{owner} limit")
    limit, remaining, reset = (
        int(response.headers[f"{send.way.limit_header}-{name}"])
        for name in ("Limit", "Remaining", "Reset")
    )
    assert (limit, remaining) == (1, 0)
    assert 0 < reset - (time.time() if send.way.agent else 0) <= 62


async def test_an_addresss_limit(workspace, send):
    address = "192.0.2.1" if send.way.agent else "192.0.2.2"
    bad = {"X-Forwarded-For": address, "Authorization": "Bearer nonsense"}
    for _ in range(30):
        (await raw(send, "GET", "/me", headers=bad)).refused("bad token")

    (await raw(send, "GET", "/me", headers=bad)).refused("token limit")
    (await raw(send, "GET", "/me", headers={"X-Forwarded-For": address})).ran()


async def test_a_bug(send):
    outcome = await send("add_note", text="never mended")
    outcome.refused("bug")
    assert "operator" not in outcome.text


async def test_the_deadline(workspace, way):
    send = await workspace.sender(way, ingress=IMPATIENT)
    async with workspace.head_held():
        assert (await send("create_lead", **ADA)).refused("unavailable") == {"outcome": "not_run"}


async def test_overload_on_either_transport(shared, send, monkeypatch):
    monkeypatch.setattr(shared.apps[0].load, "total", limits.IN_FLIGHT_REQUESTS)
    (await send("create_lead", **ADA)).refused("unavailable")
    response = await send.http.post(f"{send.way.root}/mcp", json={})
    Outcome.of(send.way, response).refused("unavailable")
