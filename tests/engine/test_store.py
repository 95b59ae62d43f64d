"""What the engine relies on PostgreSQL for."""

import asyncio
import secrets

import asyncpg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onceward import runtime
from onceward.errors import Problem
from onceward.events import limits, schema
from onceward.events.keyring import BrokenSeal, Sealer
from onceward.events.refusals import Answer
from onceward.events.sql import transaction
from onceward.frames import Framing, Reply, Request
from onceward.local.ports import free_port
from onceward.local.postgres import Postgres
from onceward.registry import Registry
from onceward.settings import Settings
from tests.service import SECRET, eventually, key

ADA = {"email": "ada@example.com"}
SEALER = Sealer(b"a key")


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM entries",
        "TRUNCATE entries",
        "UPDATE entries SET personal = '{}'",
        "UPDATE entries SET personal = '', note = '', salt = '', type = '', erased_digest = hash",
    ],
)
async def test_the_database_refuses_to_change_the_log(service, client, change):
    with pytest.raises(asyncpg.InsufficientPrivilegeError, match="append-only"):
        await service.pool.execute(change)


async def test_a_command_that_fails_in_sql_fails_alone(start):
    service = await start(workers=0)
    client = await service.client()
    await service.pool.execute("ALTER TABLE states ADD CHECK (state NOT LIKE '%poison%')")
    names = ["a", "b", "poison", "c", "d"]
    writes = asyncio.gather(
        *(client.post("/leads", json={"email": f"{n}@example.com"}, headers=key(n)) for n in names)
    )

    async def all_admitted():
        return await service.tickets() == len(names)

    await eventually(all_admitted)
    await service.add_worker()
    assert [response.status_code for response in await writes] == [201, 201, 500, 201, 201]
    assert await service.tickets() == 0


async def test_a_receipt_that_cannot_be_read_is_an_error_and_nothing_runs(service, client):
    await client.post("/leads", json=ADA, headers=key("k"))
    stored = await service.pool.fetchval("SELECT sealed FROM receipts")
    assert b"ada" not in stored
    await service.pool.execute("UPDATE receipts SET sealed = $1", stored[:-1])
    assert (await client.post("/leads", json=ADA, headers=key("k"))).status_code == 500
    assert len(await service.entries()) == 3


async def test_writers_force_a_durable_commit(service):
    await service.pool.execute("SET synchronous_commit = off")
    async with transaction(service.pool) as connection:
        assert await connection.fetchval("SHOW synchronous_commit") == "on"


async def test_a_swallowed_error_does_not_pass_for_a_commit(service):
    async def swallow():
        async with transaction(service.pool) as connection:
            with pytest.raises(asyncpg.DivisionByZeroError):
                await connection.execute("SELECT 1 / 0")

    with pytest.raises(RuntimeError, match="already failed"):
        await swallow()


async def test_a_server_without_fsync_is_refused(tmp_path):
    options = {"port": free_port(), "password": secrets.token_hex(), "settings": {"fsync": "off"}}
    with Postgres(tmp_path, **options) as server:
        settings = Settings(database_url=server.url(), secret_key=SECRET)
        with pytest.raises(Problem, match="fsync=off"):
            async with runtime.start(settings, Registry(), migrate=True):
                pass


async def test_a_schema_newer_than_the_program_is_refused(service, start):
    await service.pool.execute("INSERT INTO migrations VALUES ($1)", schema.LATEST + 1)
    with pytest.raises(Problem, match="upgrade Onceward"):
        await start()


async def test_plans_made_on_young_tables_read_no_more_once_they_have_grown(service, client):
    async def write(name):
        made = await client.post("/leads", json={"email": f"{name}@example.com"}, headers=key(name))
        path = f"/leads/{made.json()['data']['id']}"
        await client.get(path)
        await client.get("/leads", params={"email": f"{name}@example.com"})
        await client.get(f"/requests/{made.headers['x-request-id']}")
        assert (await client.delete(path, headers=key(f"delete {name}"))).status_code == 200

    await write("first")
    tables = "states", "unique_values", "receipts", "tickets", "traces", "entries", "windows"
    for table in tables:
        await service.pool.execute(
            f"ALTER TABLE {table} SET (autovacuum_enabled = false); ANALYZE {table}"
        )
    for n in range(12):  # PostgreSQL settles on a plan after five runs.
        await write(f"young{n}")
    await service.pool.execute("""
        CREATE TEMP VIEW filler AS SELECT n, md5(n::text) AS name FROM generate_series(1, 5000) n;
        INSERT INTO states SELECT 1, 'lead', name, '{}' FROM filler;
        INSERT INTO unique_values SELECT 1, name::bytea, 'lead', name FROM filler;
        INSERT INTO receipts SELECT NULL, 1, name::bytea, '' FROM filler;
        INSERT INTO tickets SELECT now(), 1, name::bytea, '', name FROM filler;
        INSERT INTO traces SELECT 1, 0, 0, 0, 0, 200, name, '', '', '', '' FROM filler;
        INSERT INTO windows SELECT name, '{0}', '{0}' FROM filler;
        INSERT INTO entries SELECT -n, now(), NULL, 1, 0, 1, '', name, name, '', '', '', '', '', '',
            '', '', '', '', '' FROM filler
    """)
    await write("grown")

    # A connection reports what it read when it ends.
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    await service.pool.execute(
        f"SELECT pg_terminate_backend(pid, 5000) {others}; SELECT pg_stat_force_next_flush()"
    )
    rows = await service.pool.fetch(
        """SELECT relname, seq_tup_read + (
               SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)
           FROM pg_stat_user_tables t WHERE relname = ANY ($1)""",
        tables,
    )
    assert {name: read for name, read in rows if read > 4000} == {}


@given(st.lists(st.integers(0, limits.RECORD_BYTES), max_size=8), st.integers(0, 600))
def test_frames_carry_every_item_in_order_and_fit_in_a_message(sizes, small):
    framing = Framing(SEALER, Reply)
    replies = [
        Reply(str(n), Answer(200, bytes(size))) for n, size in enumerate(sizes + [1] * small)
    ]
    frames = [sealed for _, sealed in framing.pack(replies)]
    assert all(len(frame) < 1024 * 1024 for frame in frames)
    assert [reply for frame in frames for reply in framing.open(frame).items] == replies


@given(st.integers(0, 40), st.integers(1, 255))
def test_a_frame_that_is_altered_or_sent_the_wrong_way_does_not_open(place, flip):
    [(_, sealed)] = Framing(SEALER, Reply).pack([Reply("an id", None)])
    altered = bytearray(sealed)
    altered[place] ^= flip
    with pytest.raises(BrokenSeal):
        Framing(SEALER, Reply).open(bytes(altered))
    with pytest.raises(BrokenSeal):
        Framing(SEALER, Request).open(sealed)
