"""Small logs to verify, and the means to tamper with them."""

import json

from onceward.audit import exports
from onceward.audit.checkpoints import Checkpoint
from onceward.events import chain
from tests.service import key


async def write_leads(client):
    """Fill positions 3 to 7: Ada, Björn, Ada's change, Cy, and a refusal. Return their ids."""

    async def create(name, email):
        lead = {"firstName": name, "email": email}
        return (await client.post("/leads", json=lead, headers=key(email))).json()["data"]["id"]

    ada = await create("Ada", "ada@example.com")
    bjorn = await create('Björn "B" \\ \u2028 🙂', "bjorn@example.com")
    await client.patch(f"/leads/{ada}", json={"lastName": "Lovelace"})
    cy = await create("Cy", "cy@example.com")
    await client.post("/leads", json={"email": "cy@example.com"})
    return ada, bjorn, cy


async def checkpoint_of(client):
    return Checkpoint(**(await client.get("/audit/checkpoint")).json()["data"])


async def export_of(client):
    response = await client.get("/audit/export")
    assert response.status_code == 200
    return response.content


async def verify(client, *checkpoints):
    return exports.verify([await export_of(client)], checkpoints)


def lines_of(export):
    return [json.loads(line) for line in export.splitlines()]


async def as_superuser(service, sql, *arguments):
    """Run SQL with the triggers that guard the log turned off."""
    async with service.pool.acquire() as connection, connection.transaction():
        await connection.execute("SET LOCAL session_replication_role = replica")
        await connection.execute(sql, *arguments)


async def rehash(service):
    """Make the chain and the head agree with whatever the entries now hold."""
    previous = chain.GENESIS
    for entry in await service.entries():
        previous = chain.link(previous, "acme", entry)
        sql = "UPDATE entries SET hash = decode($2, 'hex') WHERE position = $1"
        await as_superuser(service, sql, entry.position, previous)
    sql = "UPDATE heads SET position = $1, hash = decode($2, 'hex')"
    await as_superuser(service, sql, entry.position, previous)


async def blank(service, position):
    """Do to an entry exactly what an erasure does, which leaves its hash as it was."""
    digest = chain.erasable_digest((await service.entries())[position - 1])
    sql = """UPDATE entries SET personal = '', note = '', salt = '',
             erased_digest = decode($2, 'hex') WHERE position = $1"""
    await as_superuser(service, sql, position, digest)
