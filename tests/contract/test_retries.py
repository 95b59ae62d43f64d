"""The retry table, row by row, in both dialects and over both transports.

Each test is named for what became of the earlier request with the key.
"""

import pytest

from onceward.access import tokens
from tests.contract import faulty
from tests.contract.ways import FORGETFUL, IMPATIENT, MCP, REST
from tests.service import eventually

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.parametrize("way", REST + MCP, ids=str),
]

ADA = {"email": "ada@example.com", "firstName": "Ada"}


async def set_scopes(workspace, send, *scopes):
    await tokens.set_scopes(workspace.service.runtime, send.http.token_id, scopes)


async def test_one_stopped_by_a_check_leaves_a_normal_run(workspace, send):
    (await send("create_lead", key="k", email="nonsense")).refused("bad request")
    await set_scopes(workspace, send, "leads:read")
    (await send("create_lead", key="k", **ADA)).refused("no scope")
    await workspace.change(disable=["leads"])
    (await send("create_lead", key="k", **ADA)).refused("no feature")
    await workspace.change(limits={"token-writes": 1})
    (await send("create_lead", key="k", **ADA)).refused("token limit")

    await workspace.change(enable=["leads"], limits={"token-writes": None})
    await set_scopes(workspace, send, "leads:write")
    assert (await send("create_lead", key="k", **ADA)).ran()["firstName"] == "Ada"


async def test_one_that_succeeded_is_replayed_byte_for_byte(workspace, send):
    first = await send("create_lead", key="k", **ADA)
    (await send("update_lead", key="other", id=first.ran()["id"], firstName="Augusta")).ran()

    (await send("create_lead", key="k", first_name="Ada", email=ADA["email"])).replays(first)
    assert await workspace.count("lead.created") == 1


async def test_one_refused_by_a_rule_is_refused_again_but_an_agents_runs(send):
    lead = (await send("create_lead", key="before", **ADA)).ran()
    first = await send("create_lead", key="k", **ADA)
    assert first.refused("exists")["id"] == lead["id"]
    (await send("delete_lead", key="clear", id=lead["id"])).ran()

    again = await send("create_lead", key="k", **ADA)
    if send.way.agent:
        assert again.ran()["id"] != lead["id"]
    else:
        again.refused("exists")
        again.replays(first)


async def test_one_still_running_makes_any_ingress_ask_for_a_wait(workspace, send):
    elsewhere = await workspace.sender(send.way, twin_of=send, ingress=FORGETFUL)
    async with workspace.head_held():
        first = await workspace.in_flight(send("create_lead", key="k", **ADA))
        for sender in (send, elsewhere):
            again = await sender("create_lead", key="k", **ADA)
            again.refused("key in flight")
            assert again.retry_after == 1

    (await first).ran()
    (await send("create_lead", key="k", **ADA)).replays(await first)
    assert await workspace.count("lead.created") == 1


async def test_one_that_ended_in_a_500_leaves_a_normal_run(workspace, send):
    (await send("add_note", key="k", text=workspace.name)).refused("bug")
    faulty.mended.add(workspace.name)

    (await send("add_note", key="k", text=workspace.name)).ran()
    assert await workspace.count("note.added") == 1


async def test_one_that_ended_in_a_503_leaves_a_normal_run(workspace, send):
    impatient = await workspace.sender(send.way, twin_of=send, ingress=IMPATIENT)
    async with workspace.head_held():
        (await impatient("create_lead", key="k", **ADA)).refused("unavailable")

    (await send("create_lead", key="k", **ADA)).ran()
    assert await workspace.count("lead.created") == 1


async def test_one_that_met_a_rate_limit_while_running_leaves_a_normal_run(workspace, send):
    await workspace.change(limits={"leads-created": 1})
    (await send("create_lead", key="before", email="grace@example.com")).ran()
    (await send("create_lead", key="k", **ADA)).refused("workspace limit")

    await workspace.change(limits={"leads-created": 2})
    (await send("create_lead", key="k", **ADA)).ran()


async def test_one_that_committed_and_lost_its_answer_is_replayed(workspace, send):
    async with workspace.head_held():
        abandoned = await workspace.in_flight(send("create_lead", key="k", **ADA))
        abandoned.cancel()
    [entry] = await eventually(lambda: workspace.service.entries("lead.", workspace.name))

    again = await send("create_lead", key="k", **ADA)
    assert (again.replayed, again.original) == (True, entry.request_id)
    assert again.data["id"] == entry.record_id


async def test_another_request_running_or_stored_is_the_conflict(workspace, send):
    async with workspace.head_held():
        first = await workspace.in_flight(send("create_lead", key="k", **ADA))
        (await send("create_lead", key="k", email="grace@example.com")).refused("key reused")
    (await first).ran()

    (await send("create_lead", key="k", email="grace@example.com")).refused("key reused")
    assert await workspace.count("lead.") == 1


async def test_one_older_than_its_lifetime_leaves_a_normal_run(workspace, way):
    send = await workspace.sender(way, ingress=FORGETFUL)
    lead = (await send("create_lead", key="k", **ADA)).ran()
    (await send("delete_lead", key="clear", id=lead["id"])).ran()

    async def not_replayed():
        again = await send("create_lead", key="k", **ADA)
        return None if again.replayed else again

    assert (await eventually(not_replayed)).ran()["id"] != lead["id"]


async def test_a_key_is_one_tokens_and_an_agents_is_also_one_operations(workspace, send):
    lead = (await send("create_lead", key="k", **ADA)).ran()
    other = await workspace.sender(send.way)
    (await other("create_lead", key="k", email="grace@example.com")).ran()

    deleted = await send("delete_lead", key="k", id=lead["id"])
    if send.way.agent:
        deleted.ran()
    else:
        deleted.refused("key reused")


async def test_a_replay_is_authorised_again_and_its_refusal_holds_nothing(workspace, send):
    first = await send("create_lead", key="k", **ADA)
    secrets = [first.ran()["id"], first.request_id, ADA["email"]]

    await set_scopes(workspace, send, "leads:read")
    without_scope = await send("create_lead", key="k", **ADA)
    await set_scopes(workspace, send, "leads:write")
    await workspace.change(disable=["leads"])
    without_feature = await send("create_lead", key="k", **ADA)

    for outcome, cause in (without_scope, "no scope"), (without_feature, "no feature"):
        outcome.refused(cause)
        assert not outcome.replayed
        assert not any(secret in repr(outcome) for secret in secrets)
    await workspace.change(enable=["leads"])
    (await send("create_lead", key="k", **ADA)).replays(first)


async def test_a_replay_needs_the_further_scope_that_the_write_used(workspace, send):
    lead = (await send("create_lead", key="lead", **ADA)).ran()
    customer = (await send("convert_lead", key="customer", id=lead["id"])).ran()
    request = {"email": ADA["email"], "servicesRequested": ["roofing"]}
    first = await send("create_lead", key="k", **request)
    assert first.ran()["id"] == customer["id"]

    await set_scopes(workspace, send, "leads:write")
    again = await send("create_lead", key="k", **request)
    assert again.refused("no scope") == {"scope": "customers:write"}
    assert not again.replayed
    assert not any(secret in repr(again) for secret in (customer["id"], first.request_id, "Ada"))
