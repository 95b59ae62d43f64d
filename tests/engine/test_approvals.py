import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from onceward import rebuilding
from onceward.access import tokens, workspaces
from onceward.errors import Problem
from onceward.events import log
from tests.service import key


@pytest.fixture
async def agent(service, client):
    return await service.client(needs_approval=True)


@pytest.fixture
async def lead(client):
    created = await client.post("/leads", json={"email": "ada@example.com"})
    return f"/leads/{created.json()['data']['id']}"


@pytest.fixture
def minutes_pass(monkeypatch):
    """Move on the time that writers read from the database."""
    lock = log.lock

    def until(minute):
        async def later(*arguments, **options):
            heads = await lock(*arguments, **options)
            return [replace(head, now=head.now + timedelta(minutes=minute)) for head in heads]

        monkeypatch.setattr(log, "lock", later)

    return until


async def prepare(agent, lead, **options):
    held = await agent.delete(lead, **options)
    assert held.status_code == 202, held.text
    return f"/approvals/{held.json()['data']['approval']['id']}"


def code(response):
    return response.status_code, response.json()["error"]["code"]


async def test_a_sensitive_write_waits_for_approval_and_then_runs(service, client, agent, lead):
    approval = await prepare(agent, lead)
    assert (await client.get(lead)).status_code == 200
    assert code(await agent.post(f"{approval}/run", headers=key("r"))) == (409, "approval_pending")
    assert (await client.post(f"{approval}/approve")).json()["data"]["state"] == "approved"
    assert (await client.get(lead)).status_code == 200

    ran = await agent.post(f"{approval}/run", headers=key("r"))
    assert (ran.status_code, ran.json()["data"]["deleted"]) == (200, True)
    assert (await agent.get(approval)).json()["data"]["state"] == "run"
    [deleted] = await service.entries("lead.deleted")
    assert (deleted.operation, deleted.token) == ("delete_lead", agent.token_id)
    assert approval.endswith(deleted.approval)
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).differences == 0


@pytest.mark.parametrize("headers", [key("k"), {}])
async def test_a_retry_gets_the_same_approval(agent, lead, headers):
    assert await prepare(agent, lead, headers=headers) == await prepare(
        agent, lead, headers=headers
    )


async def test_a_write_that_would_be_refused_is_not_held(agent):
    assert (await agent.delete("/leads/" + "0" * 27)).status_code == 404


async def test_no_route_lets_the_token_do_a_sensitive_thing_alone(service, client, agent, lead):
    other_dialect = await service.client_with(agent.token, prefix="/agent/v1")
    for way in (agent, other_dialect):
        assert (await way.delete(lead)).status_code == 202
        assert (await way.post(f"{lead}/erase")).status_code == 202
    approval = await prepare(agent, lead)
    assert code(await agent.post(f"{approval}/approve")) == (403, "insufficient_scope")
    with pytest.raises(Problem, match="cannot have approvals:decide"):
        await tokens.set_scopes(service.runtime, agent.token_id, ["approvals:decide"])
    assert (await client.get(lead)).status_code == 200


async def test_two_simultaneous_runs_act_once(service, client, agent, lead):
    await service.add_worker()
    approval = await prepare(agent, lead)
    await client.post(f"{approval}/approve")
    runs = await asyncio.gather(*(agent.post(f"{approval}/run") for _ in range(5)))
    assert {(run.status_code, run.text) for run in runs} == {(200, runs[0].text)}
    assert sum("idempotent-replayed" not in run.headers for run in runs) == 1
    assert len(await service.entries("lead.deleted")) == 1


async def test_one_approved_in_its_ninth_minute_is_dead_in_its_eleventh(
    client, agent, lead, minutes_pass
):
    approval = await prepare(agent, lead)
    minutes_pass(8.5)
    assert (await client.post(f"{approval}/approve")).status_code == 200
    minutes_pass(10.5)
    assert code(await agent.post(f"{approval}/run")) == (410, "approval_expired")
    assert (await client.get(lead)).status_code == 200
    assert await prepare(agent, lead) != approval


async def test_a_rejection_is_final(client, agent, lead):
    approval = await prepare(agent, lead)
    for _ in range(2):
        assert (await client.post(f"{approval}/reject")).json()["data"]["state"] == "rejected"
    assert code(await client.post(f"{approval}/approve")) == (422, "already_decided")
    assert code(await agent.post(f"{approval}/run")) == (403, "approval_rejected")


async def test_a_run_is_the_requesters_and_checks_its_scope_and_plan_again(
    service, client, agent, lead
):
    approval = await prepare(agent, lead)
    await client.post(f"{approval}/approve")
    assert (await client.post(f"{approval}/run")).status_code == 404
    await workspaces.change(service.runtime, "acme", disable=["leads"])
    assert (await agent.post(f"{approval}/run", headers=key("r"))).status_code == 402
    await workspaces.change(service.runtime, "acme", enable=["leads"])
    assert (await agent.post(f"{approval}/run", headers=key("r"))).status_code == 200
    await tokens.set_scopes(service.runtime, agent.token_id, ["leads:read"])
    assert (await agent.post(f"{approval}/run", headers=key("r"))).status_code == 403


async def test_only_the_requester_and_deciders_see_an_approval(service, client, agent, lead):
    approval = await prepare(agent, lead)
    stranger = await service.client("leads:read")
    for viewer, count in ((agent, 1), (client, 1), (stranger, 0)):
        assert (
            len((await viewer.get("/approvals", params={"state": "pending"})).json()["data"])
            == count
        )
        assert (await viewer.get(approval)).status_code == (200 if count else 404)
    assert (await client.get("/approvals", params={"state": "run"})).json()["data"] == []
