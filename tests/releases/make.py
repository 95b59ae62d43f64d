"""Make the sample store of the release that is checked out: `pytest tests/releases/make.py`.

Run it once, when releasing, and never again for that release. The secret and the tokens in it are
for this store alone.
"""

import asyncio
import json
import uuid
from asyncio.subprocess import PIPE
from importlib.metadata import version
from pathlib import Path

from onceward.local.programs import postgres_program
from tests.service import SECRET, eventually, key

CENTURY_SECONDS = 100 * 365 * 24 * 3600
ROWS = """First Name,Email
Cy,cy@example.com
Ada,ada@example.com
Gone,gone@example.com
Bad,not an address
Zoë,zoe@example.com
"""


async def send(service, token, method, path, body=None, name=None):
    """Return all of a response that must never change."""
    client = await service.client_with(token, prefix="")
    response = await client.request(method, path, json=body, headers=key(name) if name else {})
    text = response.text.replace(response.headers["x-request-id"], "")
    return [response.status_code, response.headers.get("original-request-id"), text]


async def test_make_this_releases_store(start):
    lifetimes = ("key_ttl_seconds", "agent_key_ttl_seconds", "approval_window_seconds")
    service = await start(**dict.fromkeys(lifetimes, CENTURY_SECONDS))
    client, agent = await service.client(name="crm"), await service.client(needs_approval=True)
    requests = []

    async def write(method, path, body=None, token=client.token):
        request = {"token": token, "method": method, "path": path, "body": body}
        requests.append(request | {"name": str(uuid.uuid4())})
        return json.loads((await send(service, **requests[-1]))[2]).get("data", {}).get("id")

    ada = await write("POST", "/v1/leads", {"email": "ada@example.com", "phone": "4065550100"})
    await write("POST", "/v1/leads", {"email": "ada@example.com"})
    await write("PATCH", f"/agent/v1/leads/{ada}", {"customFields": {"note": "café"}})
    await write("DELETE", f"/v1/leads/{ada}", token=agent.token)
    bo = await write("POST", "/v1/leads", {"email": "bo@example.com"})
    customer = await write("POST", f"/v1/leads/{bo}/convert")
    gone = await write("POST", "/v1/leads", {"email": "gone@example.com"})
    await write("POST", f"/v1/leads/{gone}/erase")
    gift = await write("POST", "/v1/pass-types", {"name": "Gift", "currency": "USD"})
    sale = {"passTypeId": gift, "amount": 500, "customerId": customer}
    pass_ = await write("POST", "/v1/passes", sale)
    spend = await write("POST", f"/v1/passes/{pass_}/spends", {"amount": 120})
    await write("POST", f"/v1/passes/{pass_}/spends/{spend}/reverse", {"reason": "a mistake"})
    await write("POST", "/v1/purchases", {"amount": 9, "currency": "USD", "sourceReference": "r1"})
    for path in (f"/leads/{ada}", f"/passes/{pass_}", "/customers", "/analytics/pass-money"):
        requests.append({"token": client.token, "method": "GET", "path": f"/v1{path}"})

    job = (await client.post("/jobs?perMinute=1", content=ROWS)).json()["data"]["id"]

    async def has_begun():
        return (await client.get(f"/jobs/{job}")).json()["data"]["counts"]["applied"]

    await eventually(has_begun)
    await client.post(f"/jobs/{job}/pause")

    facts = {
        "secret": SECRET,
        "token": client.token,
        "job": job,
        "checkpoint": (await client.get("/audit/checkpoint")).json()["data"],
        "exchanges": [(request, await send(service, **request)) for request in requests],
    }
    assert all(answer[0] < 500 for _, answer in facts["exchanges"])
    options = "--inserts", "--no-owner", "--no-unlogged-table-data", "--exclude-table-data=traces"
    dumping = await asyncio.create_subprocess_exec(
        postgres_program("pg_dump"), *options, service.options["database_url"], stdout=PIPE
    )
    save(facts, (await dumping.communicate())[0].decode())


def save(facts, dump):
    folder = Path(__file__).parent / version("onceward")
    folder.mkdir()
    # Without comments and psql's own commands, any client can run it.
    lines = [line for line in dump.splitlines() if line and not line.startswith(("\\", "--"))]
    (folder / "store.sql").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "facts.json").write_text(
        json.dumps(facts, indent=1, ensure_ascii=False) + "\n", "utf-8"
    )
