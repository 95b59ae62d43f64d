from datetime import UTC, datetime, timedelta

from onceward.api.introspection import trace_of
from tests.service import key

ADA = {"email": "ada@example.com"}


async def trace(client, response):
    return await client.get(f"/requests/{response.headers['x-request-id']}")


async def test_a_trace_tells_a_write_from_its_replay_and_holds_no_data(start):
    service = await start(ingresses=2)
    client = await service.client("leads:write")
    elsewhere = await service.client_with(client.token, ingress=1)
    made, replayed = [await client.post("/leads", json=ADA, headers=key("my-key")) for _ in "12"]
    first, second = await trace(elsewhere, made), await trace(client, replayed)
    data = first.json()["data"]
    assert (data["status"], data["operation"], data["positions"]) == (201, "create_lead", [3])
    assert 0 < data["stages"]["writeMs"] < data["durationMs"]
    data = second.json()["data"]
    assert (data["replayOf"], data["positions"]) == (made.headers["x-request-id"], [])
    assert "ada" not in first.text
    assert "my-key" not in first.text


async def test_another_tokens_trace_needs_audit_read(service, client):
    refused = await client.post("/leads", json={"phone": "1"})
    assert (await trace(await service.client("leads:read"), refused)).status_code == 403
    audited = await trace(await service.client("audit:read"), refused)
    assert audited.json()["data"]["code"] == "invalid_phone"


async def test_a_writes_outcome_outlives_its_trace(service, client):
    responses = [await client.post("/leads", json=ADA) for _ in "12"]
    await service.apps[0].gateway.tracer.flush()
    await service.pool.execute("DELETE FROM traces")
    found = [(await trace(client, response)).json()["data"] for response in responses]
    assert [(each["status"], each["code"], each["positions"]) for each in found] == [
        (201, None, [3]),
        (409, "already_exists", [4]),
    ]


async def test_only_an_operator_can_trace_a_401(service, client):
    refused = await (await service.client_with("ow_wrong")).get("/leads")
    assert (await trace(client, refused)).status_code == 404
    found = await trace_of(service.runtime, refused.headers["x-request-id"], None)
    assert (found.status, found.operation) == (401, "list_leads")


async def test_a_key_can_be_looked_up_by_its_token_or_an_auditor(service, client):
    async def look_up(viewer, **params):
        return await viewer.get("/keys", params={"key": "k", **params})

    assert (await look_up(client)).json()["data"]["state"] == "unknown"
    made = await client.post("/leads", json=ADA, headers=key("k"))
    data = (await look_up(client)).json()["data"]
    assert (data["state"], data["status"], data["requestId"]) == (
        "stored",
        201,
        made.headers["x-request-id"],
    )
    left = datetime.fromisoformat(data["expiresAt"]) - datetime.now(UTC)
    assert timedelta(hours=23) < left <= timedelta(hours=24)

    stranger, auditor = await service.client("leads:read"), await service.client("audit:read")
    assert (await look_up(stranger)).json()["data"]["state"] == "unknown"
    assert (await look_up(stranger, token=client.token_id)).status_code == 403
    assert (await look_up(auditor, token=client.token_id)).json()["data"] == data
