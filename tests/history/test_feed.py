"""The feed gives events in order, to those who may read them, and waits for more."""

import asyncio

import pytest

from onceward.access import tokens, workspaces
from onceward.domain import Command, Domain, Event, Kind, Operation, Record
from onceward.events import limits
from tests.audit.logs import as_superuser, write_leads
from tests.service import eventually


async def page(client, **query):
    response = await client.get("/events", params=query)
    assert response.status_code == 200, response.text
    body = response.json()
    return [event["position"] for event in body["data"]], body["nextAfter"]


async def waiting(service, client, **query):
    """Start a long poll, and return its task once it waits."""
    heads = service.apps[0].gateway.heads
    before = heads.waiting.total()
    task = asyncio.create_task(client.get("/events", params={"wait": 20, **query}))
    await eventually(lambda: heads.waiting.total() > before)
    return task


async def test_an_event_says_what_happened_and_who_caused_it(service):
    client = await service.client(name="Front desk")
    created = await client.post("/leads", json={"email": "ada@example.com"})
    [event] = (await client.get("/events?after=2")).json()["data"]
    assert event.pop("data")["email"] == "ada@example.com"
    assert event == {
        "position": 3,
        "type": "lead.created",
        "version": 1,
        "kind": "lead",
        "recordId": created.json()["data"]["id"],
        "time": (await service.entries())[2].time,
        "token": client.token_id,
        "tokenName": "Front desk",
        "requestId": created.headers["x-request-id"],
        "operation": "create_lead",
        "job": None,
        "row": None,
        "approval": None,
        "erased": False,
    }


async def test_pages_follow_on_and_an_empty_one_still_says_where(service, client):
    await write_leads(client)
    assert await page(client, limit=3) == ([1, 2, 3], 3)
    assert await page(client, after=3) == ([4, 5, 6, 7], 7)
    assert await page(client, after=7) == ([], 7)
    assert await page(client, after=2**63 - 1) == ([], 2**63 - 1)
    assert await page(await service.client(workspace="other", prefix="/agent/v1")) == ([1, 2], 2)


async def test_filters_narrow_the_feed(service, client):
    ada, _, _ = await write_leads(client)
    other = await service.client()
    await other.delete(f"/leads/{ada}")
    await as_superuser(service, "UPDATE entries SET job = 'j' WHERE position IN (4, 6)")
    assert await page(client, type="lead.created") == ([3, 4, 6], 9)
    assert await page(client, type="lead.created", limit=2) == ([3, 4], 4)
    assert await page(client, type=["token.*", "lead.updated"]) == ([2, 5, 8], 9)
    assert await page(client, token=other.token_id) == ([9], 9)
    assert await page(client, job="j") == ([4, 6], 9)
    assert await page(client, recordId=ada, after=3) == ([5, 9], 9)
    assert await page(client, recordId=ada, token=client.token_id, limit=1) == ([3], 3)
    assert await page(client, recordId="nobody") == ([], 9)


async def test_since_includes_its_time_and_until_does_not(service, client):
    await write_leads(client)
    for entry in await service.entries():
        assert await page(client, since=entry.time) == (list(range(entry.position, 8)), 7)
        assert await page(client, until=entry.time) == (list(range(1, entry.position)), 7)
    assert await page(client, since="2999-01-01T00:00:00+02:00") == ([], 7)


async def test_a_filtered_page_scans_only_so_far(client, monkeypatch):
    await write_leads(client)
    monkeypatch.setattr(limits, "FEED_SCAN_ENTRIES", 3)
    assert await page(client, type="lead.updated", wait=20) == ([], 3)
    assert await page(client, type="lead.updated", after=3) == ([5], 6)


async def test_a_page_of_large_events_ends_early_and_skips_none(client, monkeypatch):
    for n in range(3):
        await client.post("/leads", json={"email": f"{n}@example.com", "address": "é" * 3000})
    monkeypatch.setattr(limits, "PAGE_BYTES", 10_000)
    assert await page(client, type="lead.*") == ([3, 4], 4)
    assert await page(client, type="lead.*", after=4) == ([5], 5)


async def test_bad_input_names_its_field(client):
    for field, value in [
        ("after", "-1"),
        ("wait", "61"),
        ("wait", "nan"),
        ("type", "lead.craeted"),
        ("since", "2027-01-01T10:00:00"),
        ("until", "0001-01-01T00:00:00+14:00"),
        ("job", "\0"),
    ]:
        response = await client.get("/events", params={field: value})
        assert list(response.json()["error"]["details"]["errors"]) == [field]


async def test_events_read_gives_only_the_kinds_that_the_token_can_read(service, client):
    ada, bjorn, _ = await write_leads(client)
    customer = (await client.post(f"/leads/{bjorn}/convert")).json()["data"]["id"]
    await client.post(f"/leads/{ada}/erase")
    reader = await service.client("events:read", "customers:read")
    assert await page(reader) == ([8], 11)
    assert await page(reader, type="lead.*") == await page(reader, recordId=ada) == ([], 11)
    assert (await page(await service.client("events:read", "leads:read")))[0] == [3, 4, 5, 6, 9, 10]
    assert (await page(await service.client("events:read")))[0] == []
    assert (await page(await service.client("audit:read"), recordId=customer))[0] == [8]
    assert (await (await service.client("leads:read")).get("/events")).status_code == 403
    await workspaces.change(service.runtime, "acme", disable=["leads"])
    assert (await page(reader))[0] == []


async def test_an_erased_event_is_shown_as_erased(client):
    ada, _, _ = await write_leads(client)
    await client.post(f"/leads/{ada}/erase")
    created, updated, erasure = (await client.get(f"/events?recordId={ada}")).json()["data"]
    assert [(event["erased"], event["data"]) for event in (created, updated)] == [(True, {})] * 2
    assert (erasure["kind"], erasure["data"]["positions"]) == ("lead", [3, 5])


async def test_a_wait_ends_with_the_first_matching_event_and_holds_no_connection(start):
    service = await start(ingresses=2, database_connections=4)
    client, writer = await service.client(), await service.client(ingress=1)
    polls = [await waiting(service, client, after=3, type="lead.updated") for _ in range(5)]
    ada = (await writer.post("/leads", json={"email": "ada@example.com"})).json()["data"]["id"]
    assert (await client.get(f"/leads/{ada}")).status_code == 200
    assert not any(poll.done() for poll in polls)
    await writer.patch(f"/leads/{ada}", json={"firstName": "Ada"})
    for response in await asyncio.gather(*polls):
        assert [event["position"] for event in response.json()["data"]] == [5]


async def test_a_wait_that_finds_nothing_gives_an_empty_page(service, client):
    assert await page(client, after=2, wait=0.1) == ([], 2)
    poll = await waiting(service, client, after=2)
    service.apps[0].gateway.heads.close()
    assert (await poll).json() == {"data": [], "nextAfter": 2}


@pytest.mark.parametrize(("scopes", "status"), [(None, 401), (["leads:read"], 403)])
async def test_a_token_that_loses_its_right_while_waiting_gets_nothing(service, scopes, status):
    client = await service.client()
    poll = await waiting(service, client, after=2)
    if scopes:
        await tokens.set_scopes(service.runtime, client.token_id, scopes)
    else:
        await tokens.revoke(service.runtime, client.token_id)
    assert (await poll).status_code == status


async def test_one_workspace_cannot_take_every_place_to_wait(service, client, monkeypatch):
    monkeypatch.setattr(limits, "FEED_WAITERS", 4)
    poll = await waiting(service, client, after=2)
    assert (await client.get("/events?after=2&wait=20")).status_code == 503
    assert await page(await service.client(workspace="other"), after=2, wait=0.01) == ([], 2)
    await client.post("/leads", json={"email": "ada@example.com"})
    assert (await poll).status_code == 200


class MemoWritten(Event, type="memo.written", version=2):
    text: str

    @classmethod
    def upgrade(cls, data, version):
        return {"text": data["body"]}


class Memo(Record):
    text: str


class WriteMemo(Command):
    text: str


def evolve(memo: Memo | None, event: MemoWritten) -> Memo:
    return Memo(text=event.text)


def write_memo(command: WriteMemo) -> list[Event]:
    """Write a memo."""
    return [MemoWritten(text=command.text)]


async def test_an_old_version_of_an_event_is_given_in_the_current_one(start):
    memos = Domain("memos", [Kind(Memo, evolve, "/memos")], [Operation(write_memo, "POST /memos")])
    service = await start(domains=[memos])
    client = await service.client("memos:read", "memos:write", "events:read")
    await client.post("/memos", json={"text": "new"})
    sql = """UPDATE entries SET version = 1, data = '{"body":"old"}' WHERE position = 3"""
    await as_superuser(service, sql)
    [event] = (await client.get("/events")).json()["data"]
    assert (event["version"], event["data"]) == (2, {"text": "old"})
