import asyncio
from uuid import uuid4

from onceward.events import limits
from onceward.tasks import retention
from tests.domains.wallet import analytics, balance, code, data, pass_type, sell, send
from tests.service import SECRET, eventually, key

REUSED = (422, "idempotency_key_reused_with_different_payload")
PURCHASE = {"amount": 1200, "currency": "usd", "sourceReference": "till-7/0042"}


def assert_replays(again, first):
    assert (again.status_code, again.json()["data"]) == (201, first.json()["data"])
    assert again.headers["idempotent-replayed"] == "true"
    assert again.headers["original-request-id"] == first.headers["x-request-id"]


async def test_a_pass_is_sold_spent_and_reversed(client):
    path = await sell(client, 2500, "usd")
    spend = data(await send(client, f"{path}/spends", amount=450))
    assert (spend["amount"], spend["balance"], spend["currency"]) == (450, 2050, "USD")
    reversal = data(await send(client, f"{path}/spends/{spend['id']}/reverse", reason="Twice"))
    assert (reversal["spendId"], reversal["balance"]) == (spend["id"], 2500)
    assert data(await client.get(f"/spends/{spend['id']}"), 200)["reversalId"] == reversal["id"]
    assert await balance(client, path) == 2500
    assert await analytics(client) == {"USD": (2500, 450, 450, 2500)}


async def test_each_refusal_has_its_status_and_strategy_in_both_dialects(service, client):
    agent = await service.client(prefix="/agent/v1")
    path, small = await sell(client), await pass_type(client, maxAmount=10)
    reverse = f"{path}/spends/{data(await send(client, f'{path}/spends', amount=1))['id']}/reverse"
    data(await send(client, reverse))
    frozen = await sell(client)
    assert data(await client.post(f"{frozen}/freeze"), 200)["frozen"]
    for route, body, name, status, strategy in [
        ("/passes", {"passTypeId": small, "amount": 11}, "amount_out_of_range", 422, "fix_request"),
        (f"{path}/spends", {"amount": 501}, "insufficient_balance", 409, "fix_request"),
        (reverse, {}, "already_reversed", 409, "no_retry"),
        (f"{frozen}/spends", {"amount": 1}, "pass_frozen", 409, "contact_support"),
    ]:
        assert code(await send(client, route, **body)) == (422, name)
        refused = await send(agent, route, **body)
        assert code(refused) == (status, name.upper())
        assert refused.json()["retry_strategy"] == strategy


async def test_bad_amounts_currencies_and_ranges_name_their_field(client):
    path = await sell(client, limits.AMOUNT_MINOR_UNITS)
    amounts = [0, -1, 1.5, "5", True, None, limits.AMOUNT_MINOR_UNITS + 1, 10**30]
    cases = [(f"{path}/spends", {"amount": amount}, "amount") for amount in amounts]
    cases += [("/purchases", PURCHASE | {"currency": c}, "currency") for c in ("$", "USD\n", "")]
    cases += [("/purchases", PURCHASE | {"sourceReference": " "}, "sourceReference")]
    backwards = {"name": "Card", "currency": "USD", "minAmount": 2, "maxAmount": 1}
    for route, body, field in [*cases, ("/pass-types", backwards, "maxAmount")]:
        refused = await send(client, route, **body)
        assert code(refused) == (400, "invalid_request"), body
        assert list(refused.json()["error"]["details"]["errors"]) == [field]


async def test_money_needs_a_uuid_as_its_key(client):
    path = await sell(client)
    for route in ("/passes", f"{path}/spends", f"{path}/spends/x/reverse"):
        body = {"passTypeId": "x"} if route == "/passes" else {}
        body |= {} if route.endswith("reverse") else {"amount": 1}
        for headers in ({}, key("order-1")):
            refused = await client.post(route, json=body, headers=headers)
            assert "Idempotency-Key" in refused.json()["error"]["details"]["errors"]


async def test_a_money_key_holds_through_another_token_dialect_and_letter_case(service, client):
    path, uuid = await sell(client), str(uuid4())
    first = await send(client, f"{path}/spends", uuid, amount=100)
    agent = await service.client("passes:write", prefix="/agent/v1")
    assert_replays(await send(agent, f"{path}/spends", uuid.upper(), amount=100), first)
    assert code(await send(client, f"{path}/spends", uuid, amount=101)) == REUSED
    assert code(await send(agent, "/passes", uuid, passTypeId="x", amount=100))[0] == 409
    assert await balance(client, path) == 400

    stranger = await service.client(workspace="other")
    assert code(await send(stranger, f"{path}/spends", uuid, amount=100)) == (404, "not_found")
    assert await analytics(stranger) == {}


async def test_a_money_key_holds_after_retention_and_after_a_rotation(start):
    service = await start(key_ttl_seconds=0.001)
    client = await service.client()
    path, uuid = await sell(client), str(uuid4())
    spend = await send(client, f"{path}/spends", uuid, amount=100)
    purchase = await send(client, "/purchases", **PURCHASE)

    async def only_permanent_receipts_are_left():
        await retention.delete_receipts(service.runtime)
        return await service.pool.fetchval("SELECT bool_and(expires IS NULL) FROM receipts")

    await eventually(only_permanent_receipts_are_left)
    assert_replays(await send(client, f"{path}/spends", uuid, amount=100), spend)

    new = "another secret that is only used in tests"
    for secrets in ({"secret_key": new, "old_secret_key": SECRET}, {"secret_key": new}):
        await service.close()
        service.apps.clear()
        service = await start(**secrets)
        client = await service.client_with(client.token)
        assert_replays(await send(client, f"{path}/spends", uuid, amount=100), spend)
        assert_replays(await send(client, "/purchases", **PURCHASE), purchase)
    assert await balance(client, path) == 400


async def test_a_refused_spend_leaves_its_key_free(client):
    path, uuid = await sell(client), str(uuid4())
    await client.post(f"{path}/freeze")
    assert code(await send(client, f"{path}/spends", uuid, amount=5)) == (422, "pass_frozen")
    await client.post(f"{path}/unfreeze")
    assert data(await send(client, f"{path}/spends", uuid, amount=5))["balance"] == 495


async def held_reversal(service, client):
    path, uuid = await sell(client), str(uuid4())
    spend = data(await send(client, f"{path}/spends", amount=100))
    reverse = f"{path}/spends/{spend['id']}/reverse"
    agent = await service.client("passes:write", needs_approval=True, prefix="/agent/v1")
    approval = data(await send(agent, reverse, uuid), 202)["approval"]
    assert data(await send(agent, reverse, uuid), 202)["approval"] == approval
    assert "100 minor units of USD" in approval["summary"]
    assert spend["id"] in approval["summary"]
    data(await client.post(f"/approvals/{approval['id']}/approve"), 200)
    assert await balance(client, path) == 400
    return agent, path, reverse, uuid, f"/approvals/{approval['id']}/run"


async def test_a_held_reversal_claims_its_key_when_it_is_run(service, client):
    agent, path, reverse, uuid, run = await held_reversal(service, client)
    ran = await agent.post(run)
    assert data(ran)["balance"] == 500
    assert_replays(await send(client, reverse, uuid), ran)
    assert code(await send(client, f"{path}/spends", uuid, amount=1)) == REUSED


async def test_a_held_reversal_has_not_claimed_its_key(service, client):
    agent, path, _, uuid, run = await held_reversal(service, client)
    data(await send(client, f"{path}/spends", uuid, amount=1))
    assert code(await agent.post(run)) == (409, "IDEMPOTENCY_CONFLICT")
    assert await balance(client, path) == 399


async def test_a_reversal_made_meanwhile_is_replayed_by_the_approvals_run(service, client):
    agent, path, reverse, uuid, run = await held_reversal(service, client)
    direct = await send(client, reverse, uuid)
    assert_replays(await agent.post(run), direct)
    assert await balance(client, path) == 500


async def test_a_source_reference_is_recorded_once_whatever_the_key(service, client):
    other = await service.client("purchases:write", prefix="/agent/v1")
    sent = await asyncio.gather(*(send(c, "/purchases", **PURCHASE) for c in [client, other] * 4))
    [purchase] = data(await client.get("/purchases"), 200)
    assert purchase["currency"] == "USD"
    assert {response.status_code for response in sent} <= {201, 409}
    assert all(r.json()["data"] == purchase for r in sent if r.is_success)
    assert data(await other.post("/purchases", json=PURCHASE)) == purchase
    assert code(await send(client, "/purchases", **PURCHASE | {"amount": 1})) == REUSED


async def test_purchases_without_a_reference_are_each_recorded(client):
    body = {"amount": 5, "currency": "EUR"}
    assert len({data(await client.post("/purchases", json=body))["id"] for _ in range(2)}) == 2


async def test_erasing_a_reversal_removes_its_reason_and_keeps_its_money(service, client):
    path, uuid = await sell(client), str(uuid4())
    reverse = f"{path}/spends/{data(await send(client, f'{path}/spends', amount=9))['id']}/reverse"
    reversal = data(await send(client, reverse, uuid, reason="Ada was ill"))
    data(await client.post(f"/reversals/{reversal['id']}/erase"), 200)
    assert "Ada" not in repr(await service.entries())
    kept = data(await client.get(f"/reversals/{reversal['id']}"), 200)
    assert (kept["amount"], kept["reason"]) == (9, None)
    assert code(await send(client, reverse, uuid, reason="Ada was ill")) == (410, "erased")
    assert await analytics(client) == {"USD": (500, 9, 9, 500)}
