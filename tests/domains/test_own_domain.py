"""What a domain gets with no further code, seen through HTTP."""

import asyncio
import sys
from datetime import datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path

import pytest

from examples.orders import orders
from onceward import rebuilding, registry
from onceward.access import workspaces
from onceward.domain import (
    Command,
    Context,
    Domain,
    Event,
    Kind,
    Model,
    Operation,
    Personal,
    Record,
    Report,
)
from onceward.errors import Problem
from onceward.events import limits
from tests.domains.wallet import code, data
from tests.service import eventually, key

ORDER = {"sku": "mug", "quantity": 2}


@pytest.fixture
async def shop(start):
    service = await start(domains=[orders.domain])
    client = await service.client()
    data(await client.post("/items", json={"sku": "mug", "quantity": 5}))
    return service


async def available(client):
    [item] = data(await client.get("/items", params={"sku": "mug"}), 200)
    return item["available"]


@pytest.mark.parametrize(
    ("prefix", "refusal"), [("/v1", (422, "out_of_stock")), ("/agent/v1", (409, "OUT_OF_STOCK"))]
)
async def test_the_example_gets_a_dialect_with_replays_and_traces(shop, prefix, refusal):
    client = await shop.client("orders:read", "orders:write", prefix=prefix)
    first, again = [await client.post("/orders", json=ORDER, headers=key("k")) for _ in range(2)]
    assert (again.content, again.headers["idempotent-replayed"]) == (first.content, "true")
    assert data(await client.get(f"/orders/{data(first)['id']}"), 200) == data(first)
    assert await available(client) == 3
    assert code(await client.post("/orders", json=ORDER | {"quantity": 4})) == refusal

    async def trace():
        return (await client.get(f"/requests/{again.headers['x-request-id']}")).json().get("data")

    traced = await eventually(trace)
    assert (traced["operation"], traced["replayOf"]) == (
        "place_order",
        first.headers["x-request-id"],
    )


async def test_the_example_gets_tools_openapi_and_history(shop):
    client = await shop.client()
    call = {"name": "place_order", "arguments": ORDER}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    accept = {"Accept": "application/json, text/event-stream"}
    result = (await client.post(f"{shop.url}/mcp", json=message, headers=accept)).json()["result"]
    path = f"/orders/{result['structuredContent']['data']['id']}"
    assert '"place_order"' in (await client.get(f"{shop.url}/openapi.json")).text
    assert data(await client.get(f"{path}/history"), 200)[0]["type"] == "order.placed"


async def test_simultaneous_orders_never_take_more_than_the_stock(shop):
    client = await shop.client()
    sent = await asyncio.gather(*(client.post("/orders", json=ORDER) for _ in range(8)))
    assert sorted(response.status_code for response in sent) == [201] * 2 + [422] * 6
    assert await available(client) == 1


class Packed(Event, type="box.packed"):
    skus: list[str]
    ship_to: Personal[str | None] = None


class Box(Record):
    skus: list[str]
    ship_to: Personal[str | None] = None


class Pack(Command):
    skus: list[str]
    ship_to: str | None = None


def evolve_box(box: Box | None, event: Packed) -> Box:
    return Box(**dict(event))


def pack(command: Pack, context: Context):
    """Pack items, stopping at the first that is unknown."""
    if not all(context.find(orders.Item, sku=sku) for sku in command.skus):
        raise orders.OutOfStock
    return [Packed(**dict(command))]


@pytest.fixture
async def depot(start):
    boxes = Domain("boxes", [Kind(Box, evolve_box, "/boxes")], [Operation(pack, "POST /boxes")])
    return await (await start(domains=[orders.domain, boxes])).client()


async def test_erasure_resets_only_the_personal_fields(depot):
    box = data(await depot.post("/boxes", json={"skus": [], "shipTo": "1 Main St"}))
    data(await depot.post(f"/boxes/{box['id']}/erase"), 200)
    left = data(await depot.get(f"/boxes/{box['id']}"), 200)
    assert (left["skus"], left["shipTo"]) == ([], None)


async def test_a_rule_reads_records_one_after_another_up_to_its_bound(depot, monkeypatch):
    monkeypatch.setattr(limits, "RULE_ROUND_TRIPS", 64)
    skus = [str(n) for n in range(33)]
    await asyncio.gather(*(depot.post("/items", json={"sku": sku, "quantity": 1}) for sku in skus))
    sent = await asyncio.gather(*(depot.post("/boxes", json={"skus": skus[:n]}) for n in (32, 1)))
    assert [response.status_code for response in sent] == [201, 201]
    assert (await depot.post("/boxes", json={"skus": skus})).status_code == 500


class Hall(Enum):
    EAST = "east"


class _Terms(Model):
    at: datetime | None = None
    price: Decimal | None = None
    hall: Hall | None = None


class Booked(_Terms, Event, type="slot.booked"):
    pass


class Slot(_Terms, Record):
    pass


class Book(_Terms, Command):
    pass


def evolve_slot(slot: Slot | None, event: Booked) -> Slot:
    return Slot(**dict(event))


def book(command: Book):
    """Book a slot. With no terms, it tries to end its process."""
    return [Booked(**dict(command))] if command.model_fields_set else sys.exit()


@pytest.fixture
async def diary(start):
    slots = Kind(Slot, evolve_slot, "/slots", unique=["at", "price", "hall"])
    domain = Domain("slots", [slots], [Operation(book, "POST /slots")])
    return await (await start(domains=[domain])).client()


async def test_a_unique_value_is_taken_and_found_however_it_is_written(diary):
    for field, value, same in [
        ("at", "2030-01-01T10:00:00Z", "2030-01-01T11:00:00+01:00"),
        ("price", "10", "10.00"),
        ("hall", "east", "east"),
    ]:
        slot = data(await diary.post("/slots", json={field: value}))
        assert code(await diary.post("/slots", json={field: same})) == (409, "already_exists")
        assert data(await diary.get("/slots", params={field: same}), 200) == [slot]
        assert data(await diary.get("/slots", params={field: "nonsense"}), 200) == []


async def test_a_rule_that_exits_does_not_stop_the_worker(diary):
    assert code(await diary.post("/slots", json={})) == (500, "internal_error")
    data(await diary.post("/slots", json={"hall": "east"}))


def scales(version):
    """One domain as it was, in kilograms, and as it is, in grams."""

    class Parcel(Record):
        grams: int

    class Weigh(Command):
        kilograms: int

    class Total(Model):
        grams: int

    if version == 1:

        class Weighed(Event, type="parcel.weighed"):
            kilograms: int
            grams = property(lambda self: self.kilograms * 1000)
    else:

        class Weighed(Event, type="parcel.weighed", version=2):
            grams: int

            @classmethod
            def upgrade(cls, data, version):
                return {"grams": data["kilograms"] * 1000}

    def evolve(parcel: Parcel | None, event: Weighed) -> Parcel:
        return event if event.grams < 0 else Parcel(grams=event.grams)

    def weigh(command: Weigh):
        """Weigh a parcel. It has a bug at 0, and its evolve has one below that."""
        1 / command.kilograms
        return [Weighed(kilograms=command.kilograms, grams=command.kilograms * 1000)]

    def total(row: Total | None, event: Weighed, time: datetime) -> Total:
        """The weight of all parcels."""
        return Total(grams=event.grams + (row.grams if row else 0))

    kinds, operations = [Kind(Parcel, evolve, "/parcels")], [Operation(weigh, "POST /parcels")]
    return [Domain("scales", kinds, operations, reports=[Report(total, "/total")])]


async def test_a_bug_in_a_rule_is_a_500_for_that_command_alone(start):
    service = await start(domains=scales(2))
    client = await service.client()
    async with service.head_held():
        sent = asyncio.gather(
            *(client.post("/parcels", json={"kilograms": n}) for n in (1, 0, 2, -1, 3))
        )

        async def all_wait():
            return await service.tickets() == 5

        await eventually(all_wait)
    responses = await sent
    assert [response.status_code for response in responses] == [201, 500, 201, 500, 201]
    assert "ZeroDivisionError" not in responses[1].text
    assert len(await service.entries("parcel.")) == 3


async def test_an_old_event_is_upgraded_on_read_and_stays_as_it_was_stored(start):
    old = await start(domains=scales(1))
    parcel = data(await (await old.client()).post("/parcels", json={"kilograms": 2}))
    await old.stop_workers()

    new = await start(domains=scales(2))
    client = await new.client()
    data(await client.post("/parcels", json={"kilograms": 3}))
    events = data(await client.get("/events", params={"type": "parcel.weighed"}), 200)
    assert [event["data"] for event in events] == [{"grams": 2000}, {"grams": 3000}]
    assert data(await client.get(f"/parcels/{parcel['id']}/history"), 200)[0]["record"] == parcel
    assert data(await client.get("/total"), 200) == [{"grams": 5000}]
    assert (await rebuilding.run(new.runtime, "acme", mend=False)).examples == []
    first = (await new.entries("parcel."))[0]
    assert (first.version, first.data) == (1, '{"kilograms":2}')


async def test_the_command_loads_a_domain_from_its_working_folder(start):
    service = await start(workers=0, ingresses=0)
    await workspaces.create(service.runtime, "acme")
    service.options["domains"] = "orders"
    arguments = "token", "create", "--workspace", "acme", "--scope", "orders:write"
    status, _, errors = await service.command(*arguments, cwd=Path(orders.__file__).parent)
    assert status == 0, errors


@pytest.mark.parametrize(
    ("modules", "advice"),
    [
        ("no_such_module", "give a module's name"),
        ("examples/orders/orders.py", "give a module's name"),
        ("./orders.py", "give a module's name"),
        ("json", "has no domain"),
        ("onceward.domains.leads", "declared 2 times"),
    ],
)
def test_a_wrong_list_of_modules_says_what_to_change(modules, advice):
    with pytest.raises(Problem, match=advice):
        registry.load(modules)
