"""`onceward doctor` finds each fault, says how to mend it, and changes nothing."""

import json

import asyncpg
import nats
import pytest

from onceward import settings
from onceward.doctor import examine
from onceward.local.instance import new_secret
from onceward.local.nats import Nats
from onceward.local.ports import free_port
from onceward.local.postgres import Postgres
from onceward.stream import installation_of


@pytest.fixture
def faults(shared_machine):
    """The mend for each failed check, with these settings in place of the instance's."""
    state = shared_machine.state()
    own = {name: state[name] for name in ("database_url", "nats_url", "secret_key")}

    async def faults(**changes):
        findings = await examine(settings.load(**own | changes))
        return {finding.check: finding.mend for finding in findings if not finding.ok}

    return faults


@pytest.fixture
async def database(shared_machine):
    connection = await asyncpg.connect(shared_machine.state()["database_url"])
    yield connection
    await connection.close()


def test_a_sound_instance_passes_every_check(shared_machine):
    findings = json.loads(shared_machine.output("doctor", "--json"))
    checks = "postgres durability schema secret projections workers nats stream"
    assert [finding["check"] for finding in findings if finding["ok"]] == checks.split()


def test_servers_that_are_down_fail_the_command_without_showing_a_password(machine):
    result = machine.run(
        "doctor",
        ONCEWARD_DATABASE_URL=f"postgresql://me:hush@127.0.0.1:{machine.port}/shop",
        ONCEWARD_NATS_URL=f"nats://me:hush@127.0.0.1:{machine.port}",
        ONCEWARD_SECRET_KEY=new_secret(),
    )
    assert (result.returncode, result.stderr) == (1, "")
    assert "start PostgreSQL" in result.stdout
    assert "start nats-server" in result.stdout
    assert "hush" not in result.stdout


async def test_a_wrong_secret_is_found(faults):
    assert list(await faults(secret_key=new_secret())) == ["secret"]


async def test_an_unfinished_rotation_is_reported_and_not_carried_out(faults, shared_machine):
    old = shared_machine.state()["secret_key"]
    found = await faults(secret_key=new_secret(), old_secret_key=old)
    assert "finish the rotation" in found["secret"]
    assert await faults() == {}


async def test_a_database_that_was_never_migrated_is_found(faults, shared_machine):
    url = shared_machine.state()["database_url"].rpartition("/")[0] + "/postgres"
    assert await faults(database_url=url) == {"schema": "run `onceward migrate`"}


async def test_a_newer_schema_is_found(faults, database):
    await database.execute("INSERT INTO migrations VALUES (9999)")
    found = await faults()
    await database.execute("DELETE FROM migrations WHERE version = 9999")
    assert found == {"schema": "upgrade Onceward"}


async def test_projections_that_trail_the_log_are_found(faults, database):
    await database.execute("UPDATE heads SET projected = false")
    found = await faults()
    await database.execute("UPDATE heads SET projected = true")
    assert found == {"projections": "run `onceward projections rebuild --workspace default`"}


async def test_a_setting_that_risks_commits_is_found(faults, tmp_path):
    unsafe = {"fsync": "off", "shared_buffers": "1MB"}
    with Postgres(tmp_path, port=free_port(), password="x", settings=unsafe) as server:
        assert "SET fsync = on" in (await faults(database_url=server.url()))["durability"]


async def test_a_stream_that_is_missing_or_set_wrongly_is_found(faults, database, tmp_path):
    name = "onceward-" + await installation_of(database)
    with Nats(tmp_path, port=free_port(), password="x") as server:
        assert "start `onceward worker`" in (await faults(nats_url=server.url))["stream"]

        client = await nats.connect(server.url)
        await client.jetstream().add_stream(name=name, subjects=["other"])
        await client.close()
        assert "restart a worker" in (await faults(nats_url=server.url))["stream"]


async def test_nats_without_jetstream_is_found(faults, tmp_path):
    with Nats(tmp_path, port=free_port(), password="x", extra_config="jetstream: false") as server:
        assert "--jetstream" in (await faults(nats_url=server.url))["stream"]
