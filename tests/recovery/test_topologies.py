"""A JetStream cluster that loses a node, PgBouncer in transaction mode, and a shared NATS."""

import asyncio
import os
import secrets
import shutil

import asyncpg
import pytest

from onceward.access import workspaces
from onceward.local.nats import Nats
from onceward.local.part import Part
from onceward.local.ports import LOOPBACK, free_port, is_listening
from onceward.stream import installation_of
from tests.recovery.support import lead, readiness, write_until_done
from tests.service import eventually, key

_CLUSTER = """
cluster {{
    name: tests
    listen: "127.0.0.1:{port}"
    authorization {{ user: route, password: "{password}" }}
    routes: {routes}
}}
"""

# It resets the session after every transaction, so whatever leans on one fails here each time.
_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={target}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 6
server_round_robin = 1
server_reset_query_always = 1
"""


@pytest.fixture
def cluster(stack, tmp_path):
    password, ports = secrets.token_hex(), [free_port() for _ in range(3)]
    routes = [f"nats://route:{password}@{LOOPBACK}:{port}" for port in ports]
    servers = {}
    for port in ports:
        config = _CLUSTER.format(port=port, password=password, routes=routes)
        server = Nats(
            tmp_path / str(port), port=free_port(), password=password, extra_config=config
        )
        servers[f"onceward-{server.port}"] = stack.enter_context(server)
    return servers


async def is_ready(client):
    return (await readiness(client))["ready"]


async def test_a_replicated_stream_outlives_its_leader(cluster, serve, database_url):
    urls = ",".join(server.url for server in cluster.values())
    service = await serve(database_url, urls, ingresses=2, workers=2, stream_replicas=3)
    clients = [await service.client(workspace=f"w{n}", ingress=n) for n in range(2)]
    made = [await write_until_done(client, 60) for client in clients]
    placed = (await service.jetstream.stream_info(service.stream.name)).cluster
    assert len(placed.replicas) == 2

    writing = asyncio.gather(*(write_until_done(client, 60) for client in clients * 10))
    await eventually(service.tickets)
    cluster.pop(placed.leader).process.kill()
    made += await writing
    made += [await write_until_done(client, 60) for client in clients]
    logged = [*await service.entries("lead.", "w0"), *await service.entries("lead.", "w1")]
    assert sorted(e.record_id for e in logged) == sorted(m.json()["data"]["id"] for m in made)

    assert await eventually(lambda: is_ready(clients[0]))

    # Left alone, a leader still takes connections and answers questions, but stores nothing.
    del cluster[(await service.jetstream.stream_info(service.stream.name)).cluster.leader]
    cluster.popitem()[1].process.kill()

    async def is_connected_yet_not_ready():
        state = await readiness(clients[0])
        return service.apps[0].gateway.dispatcher.nats.is_connected and not state["nats"]

    await eventually(is_connected_yet_not_ready)


class PgBouncer(Part):
    name = "pgbouncer"

    def __init__(self, folder, postgres):
        self.port, self._postgres = free_port(), postgres
        super().__init__(folder, port=self.port)

    def is_ready(self):
        return is_listening(self.port)

    def _spawn(self, lock):
        config = _PGBOUNCER.format(port=self.port, target=self._postgres.port)
        (self.folder / "pgbouncer.ini").write_text(config)
        (self.folder / "users.txt").write_text(f'"onceward" "{self._postgres.password}"\n')
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        account = ["--user=nobody"] if os.geteuid() == 0 else []
        self._launch([program, *account, "pgbouncer.ini"], lock, cwd=self.folder)


async def test_everything_works_through_pgbouncer_with_no_setting(
    stack, serve, tmp_path, postgres, database_url, nats
):
    pooler = stack.enter_context(PgBouncer(tmp_path, postgres))
    pooled = database_url.replace(f":{postgres.port}/", f":{pooler.port}/")
    service = await serve(pooled, nats.url, ingresses=2, workers=2)
    clients = [first := await service.client(), await service.client_with(first.token, ingress=1)]

    async def write_twice(body):
        first = await clients[0].post("/leads", json=body, headers=key(body["email"]))
        again = await clients[1].post("/leads", json=body, headers=key(body["email"]))
        return first.status_code, again.content == first.content

    assert set(await asyncio.gather(*(write_twice(lead()) for _ in range(30)))) == {(201, True)}

    job = (await clients[0].post("/jobs", content=b"email\nada@example.com\n")).json()["data"]

    async def is_done():
        return (await clients[1].get(f"/jobs/{job['id']}")).json()["data"]["state"] == "done"

    await eventually(is_done, 60)
    for command in (["migrate"], ["projections", "rebuild", "--workspace=acme"]):
        status, _, errors = await service.command(*command)
        assert (status, errors) == (0, "")
    assert len((await clients[0].get("/leads?limit=100")).json()["data"]) == 31
    await write_until_done(clients[0])


async def test_a_restored_copy_on_the_same_nats_takes_none_of_the_originals_writes(
    stack, start, serve, postgres, database_url, nats
):
    first = await start(ingresses=0, workers=0)
    await workspaces.create(first.runtime, "acme", "bulk")
    await first.close()
    admin, name = await asyncpg.connect(postgres.url()), database_url.rpartition("/")[2]
    stack.push_async_callback(admin.close)
    await admin.execute(f"CREATE DATABASE {name}_copy TEMPLATE {name}")
    stack.push_async_callback(admin.execute, f"DROP DATABASE {name}_copy WITH (FORCE)")
    original = await serve(database_url, nats.url)
    await serve(f"{database_url}_copy", nats.url)
    client = await original.client()
    for _ in range(20):
        assert (await client.post("/leads", json=lead())).status_code == 201

    async with original.pool.acquire() as connection, connection.transaction():
        await connection.execute("SET LOCAL ROLE pg_read_all_data")  # It takes no superuser.
        assert await installation_of(connection) in original.stream.name
