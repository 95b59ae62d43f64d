import json

import pytest

from onceward.access import tokens, workspaces
from onceward.errors import Problem
from tests.service import SECRET, key


async def test_an_operator_makes_changes_and_revokes_a_token(service):
    async def onceward(line):
        status, output, errors = await service.command(*line.split(), "--json")
        assert status == 0, errors
        return json.loads(output)

    await onceward("workspace create acme")
    made = await onceward(
        "token create --workspace acme --scope leads:read --name crm --expires 30d"
    )
    client = await service.client_with(made["token"])
    me = (await client.get("/me")).json()["data"]
    assert (me["token"]["name"], me["workspace"]["plan"], me["scopes"]) == (
        "crm",
        "standard",
        ["leads:read"],
    )

    await onceward("workspace set acme --limit token-requests=7 --disable leads")
    refused = await client.get("/leads")
    assert (refused.status_code, refused.headers["ratelimit-limit"]) == (402, "7")
    await onceward(f"token revoke {made['id']}")
    assert (await client.get("/me")).status_code == 401

    assert [entry.type for entry in await service.entries()] == [
        "workspace.set",
        "token.created",
        "workspace.set",
        "token.revoked",
    ]
    assert made["token"] not in await service.pool.fetchval("SELECT tokens::text FROM tokens")


async def test_a_token_in_use_stops_when_it_expires(service, client):
    assert (await client.get("/me")).status_code == 200
    await service.pool.execute("UPDATE tokens SET expires_at = now()")
    assert (await client.get("/me")).status_code == 401


async def test_a_mistake_is_told_with_its_choices(service, client):
    with pytest.raises(Problem, match=r"'lead:write' is not a scope; choose from .*leads:write"):
        await tokens.create(service.runtime, "acme", ["lead:write"])
    with pytest.raises(Problem, match="'leads' is not a window; choose from leads-created"):
        await workspaces.change(service.runtime, "acme", limits={"leads": 5})
    status, _, errors = await service.command("workspace", "create", "acme")
    assert (status, errors) == (1, "onceward: the workspace acme exists already\n")


async def test_rotating_the_secret_forgets_no_key(start):
    write = {"json": {"email": "ada@example.com"}, "headers": key("k")}
    client = await (await start()).client()
    first = await client.post("/leads", **write)

    new = "a new secret, just as long as the old one"
    with pytest.raises(Problem, match="ONCEWARD_OLD_SECRET_KEY"):
        await start(secret_key=new)
    await start(secret_key=new, old_secret_key=SECRET, ingresses=0, workers=0)
    rotated = await (await start(secret_key=new, workers=0)).client_with(client.token)
    assert (await rotated.post("/leads", **write)).content == first.content
    assert (await client.post("/leads", json={"email": "bo@example.com"})).status_code == 201
    with pytest.raises(Problem, match="not this database's secret"):
        await start()
