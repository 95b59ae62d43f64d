"""A record's history shows each change and who made it, and `asOf` shows the record then."""

from datetime import datetime, timedelta, timezone

from onceward.domain import Command, Domain, Event, Kind, Operation, Personal, Record
from onceward.events import limits
from onceward.projections import past
from tests.audit.logs import write_leads


async def history(client, path):
    return (await client.get(f"{path}/history")).json()["data"]


def changes(revision):
    return {change["field"]: (change["before"], change["after"]) for change in revision["changes"]}


async def test_history_gives_each_change_field_by_field_with_the_tokens_name(service):
    desk, night = await service.client(name="Front desk"), await service.client(name="Night shift")
    lead = {"email": "ada@example.com", "customFields": {"id": "7", "source": "fair"}}
    path = "/leads/" + (await desk.post("/leads", json=lead)).json()["data"]["id"]
    patch = {"servicesRequested": ["tea"], "customFields": {"source": None}}
    patched = (await night.patch(path, json=patch)).json()["data"]
    await night.patch(path, json=patch)
    await night.patch(path, json={"phone": "1"})
    await desk.delete(path)

    created, updated, deleted = revisions = await history(desk, path)
    assert [(each["type"], each["tokenName"]) for each in revisions] == [
        ("lead.created", "Front desk"),
        ("lead.updated", "Night shift"),
        ("lead.deleted", "Front desk"),
    ]
    assert changes(created) == {
        "email": (None, "ada@example.com"),
        "customFields.id": (None, "7"),
        "customFields.source": (None, "fair"),
    }
    assert changes(updated) == {
        "servicesRequested": ([], ["tea"]),
        "customFields.source": ("fair", None),
    }
    assert (updated["record"], deleted["record"]) == (patched, None)
    assert changes(deleted)["email"] == ("ada@example.com", None)


async def test_history_is_paged_by_count_and_by_size(client, monkeypatch):
    monkeypatch.setattr(past, "_PAGE_ENTRIES", 2)
    ada, _, _ = await write_leads(client)
    await client.patch(f"/leads/{ada}", json={"lastName": "King"})
    first = (await client.get(f"/leads/{ada}/history?limit=2")).json()
    last = (await client.get(f"/leads/{ada}/history?limit=1&cursor={first['nextCursor']}")).json()
    assert [each["position"] for each in first["data"] + last["data"]] == [3, 5, 8]
    assert changes(last["data"][0]) == {"lastName": ("Lovelace", "King")}
    assert last["nextCursor"] is None
    assert (await client.get(f"/leads/{ada}/history?cursor=x")).status_code == 400
    monkeypatch.setattr(limits, "PAGE_BYTES", 1)
    assert (await client.get(f"/leads/{ada}/history")).json()["nextCursor"] == "3"


async def test_as_of_gives_the_record_at_a_position_or_a_time(client):
    first = (await client.post("/leads", json={"email": "ada@example.com"})).json()["data"]
    path = f"/leads/{first['id']}"
    second = (await client.patch(path, json={"firstName": "Ada"})).json()["data"]
    await client.delete(path)
    changed = datetime.fromisoformat(second["updatedAt"]).astimezone(timezone(timedelta(hours=2)))
    for moment, record in [
        (0, None),
        (2, None),
        (3, first),
        (4, second),
        (5, None),
        (second["updatedAt"], second),
        (changed.isoformat(), second),  # Its + is sent unescaped, as people type it.
        ((changed - timedelta(microseconds=1)).isoformat(), first),
    ]:
        response = await client.get(f"{path}?asOf={moment}")
        assert (response.status_code, response.json().get("data")) == (
            200 if record else 404,
            record,
        )


async def test_as_of_refuses_a_moment_that_is_ambiguous(client):
    for moment in ["2027-01-02", "2027-01-02T10:00:00", "2027-01-02 10:00", "-1", "1.5", "", "now"]:
        error = (await client.get("/leads/x", params={"asOf": moment})).json()["error"]
        assert "a time with its offset" in error["details"]["errors"]["asOf"][0]


async def test_the_past_needs_audit_read_and_the_present_needs_the_kinds_scope(service, client):
    ada, _, _ = await write_leads(client)
    paths = [f"/leads/{ada}{end}" for end in ("", "?asOf=3", "/history")]
    paths += ["/audit/checkpoint", "/audit/export"]
    for other, statuses in [
        (await service.client("audit:read"), [403, 200, 200, 200, 200]),
        (await service.client("leads:read", "events:read"), [200, 403, 403, 403, 403]),
        (await service.client(workspace="other"), [404, 404, 404, 200, 200]),
    ]:
        assert [(await other.get(path)).status_code for path in paths] == statuses
    assert (await client.get(f"/customers/{ada}/history")).status_code == 404


async def test_an_erased_record_keeps_who_and_when_but_shows_no_change(client):
    ada, _, _ = await write_leads(client)
    await client.delete(f"/leads/{ada}")
    await client.post(f"/leads/{ada}/erase")
    revisions = await history(client, f"/leads/{ada}")
    assert [each["position"] for each in revisions] == [3, 5, 8, 9]
    for revision in revisions:
        assert (revision["erased"], revision["changes"], revision["record"]) == (True, [], None)
    assert (await client.get(f"/leads/{ada}?asOf=3")).json()["error"]["code"] == "erased"


class SeatBooked(Event, type="seat.booked"):
    guest: Personal[str] = "nobody"
    price: int


class Seat(Record):
    guest: Personal[str] = "nobody"
    price: int


class Book(Command):
    guest: str
    price: int


def evolve(seat: Seat | None, event: SeatBooked) -> Seat:
    return Seat(guest=event.guest, price=event.price)


def book(command: Book) -> list[Event]:
    """Book a seat."""
    return [SeatBooked(**vars(command))]


def rebook(seat: Seat, command: Book) -> list[Event]:
    """Give a seat to another guest."""
    return book(command)


async def test_a_record_that_is_partly_personal_keeps_the_rest_of_its_history(start):
    operations = [Operation(book, "POST /seats"), Operation(rebook, "PUT /seats/{id}")]
    service = await start(domains=[Domain("seats", [Kind(Seat, evolve, "/seats")], operations)])
    client = await service.client()
    created = await client.post("/seats", json={"guest": "Ada", "price": 5})
    path = f"/seats/{created.json()['data']['id']}"
    await client.post(f"{path}/erase")
    await client.put(path, json={"guest": "Cy", "price": 6})
    assert [(each["erased"], changes(each)) for each in await history(client, path)] == [
        (True, {"price": (None, 5)}),
        (True, {}),
        (False, {"guest": ("nobody", "Cy"), "price": (5, 6)}),
    ]
    assert (await client.get(f"{path}?asOf=3")).json()["data"]["price"] == 5


async def test_an_auditor_reads_the_past_over_mcp(service, client):
    ada, _, _ = await write_leads(client)
    auditor = await service.client("audit:read", prefix="")

    async def call(name, **arguments):
        params = {"name": name, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        accept = {"Accept": "application/json, text/event-stream"}
        response = await auditor.post("/mcp", json=message, headers=accept)
        return response.json()["result"]["structuredContent"]["data"]

    created, updated = await call("get_lead_history", id=ada)
    assert await call("get_lead", id=ada, asOf=created["position"]) == created["record"]
    assert await call("get_lead", id=ada, asOf=updated["time"]) == updated["record"]
    events = await call("list_events", recordId=ada, since=updated["time"])
    assert [event["position"] for event in events] == [5]
