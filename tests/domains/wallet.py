"""The money operations over HTTP, for tests."""

from uuid import uuid4

from tests.service import key


def data(response, status=201):
    assert response.status_code == status, response.text
    return response.json()["data"]


def code(response):
    body = response.json()
    return response.status_code, body["code"] if body["error"] is True else body["error"]["code"]


async def send(client, path, uuid=None, **body):
    return await client.post(path, json=body, headers=key(uuid or str(uuid4())))


async def pass_type(client, currency="USD", **terms):
    body = {"name": "Gift card", "currency": currency, **terms}
    return data(await client.post("/pass-types", json=body))["id"]


async def sell(client, amount=500, currency="USD"):
    """Return the path of a new pass."""
    sold = await send(
        client, "/passes", passTypeId=await pass_type(client, currency), amount=amount
    )
    return f"/passes/{data(sold)['id']}"


async def balance(client, path):
    return data(await client.get(path), 200)["balance"]


async def analytics(client):
    """Return sold, spent, reversed and outstanding by currency, even if a test spans midnight."""
    totals = {}
    for row in data(await client.get("/analytics/pass-money"), 200):
        sold, spent, returned, _ = totals.get(row["currency"], (0, 0, 0, 0))
        moved = sold + row["sold"], spent + row["spent"], returned + row["reversed"]
        totals[row["currency"]] = (*moved, row["outstanding"])
    return totals
