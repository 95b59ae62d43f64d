"""A backup restores to where old keys replay and the chain verifies, and overwrites nothing."""

import asyncio
import json
import stat
import zipfile

import asyncpg
import pytest

from onceward.events import chain, log
from onceward.local.archive import split_password
from onceward.local.instance import new_secret


async def execute(url, sql):
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(sql)
    finally:
        await connection.close()


async def verified_log(url):
    connection = await asyncpg.connect(url)
    try:
        entries = await log.select(connection, "ORDER BY position")
    finally:
        await connection.close()
    previous = chain.GENESIS
    for position, entry in enumerate(entries, 1):
        assert entry.position == position
        assert entry.hash == (previous := chain.link(previous, "default", entry))
    return entries


@pytest.fixture(scope="module")
def original(shared_machine):
    """The answer to a write that is in saved.zip, which was made while the instance ran."""
    answer = shared_machine.create_lead("saved")
    shared_machine.output("backup", "saved.zip")
    return answer


@pytest.fixture
def saved(shared_machine, original):
    return str(shared_machine.home / "saved.zip")


@pytest.fixture
def own(shared_machine):
    """The variables of an empty database on a PostgreSQL of one's own."""
    url = shared_machine.state()["database_url"]
    name = f"own_{new_secret()[:8]}"
    asyncio.run(execute(url, f"CREATE DATABASE {name}"))
    return {
        "ONCEWARD_DATABASE_URL": f"{url.rpartition('/')[0]}/{name}",
        "ONCEWARD_SECRET_KEY": new_secret(),
    }


def test_an_instance_is_restored_on_another_machine(shared_machine, original, saved, machine):
    machine.output("restore", saved)
    machine.output("backup", "while-stopped.zip")
    machine.output("restore", "while-stopped.zip", "--data-dir", "second")
    machine.up("--data-dir", "second")

    machine.token = shared_machine.token
    machine.assert_replays("saved", original)
    assert machine.create_lead("later").status_code == 201
    before = asyncio.run(verified_log(shared_machine.state()["database_url"]))
    after = asyncio.run(verified_log(machine.state(machine.home / "second")["database_url"]))
    assert after[:-1] == before


def test_your_own_database_is_backed_up_without_its_secret_and_restored_with_it(
    shared_machine, original, saved, machine, own
):
    secret = own["ONCEWARD_SECRET_KEY"]
    machine.output("restore", saved, **own)
    assert "restore into an empty one" in machine.problem("restore", saved, **own)
    restored = asyncio.run(verified_log(own["ONCEWARD_DATABASE_URL"]))
    assert restored[-1].request_id == original.headers["x-request-id"]

    machine.output("backup", "own.zip", **own)
    assert secret.encode() not in (machine.home / "own.zip").read_bytes()
    assert "set ONCEWARD_SECRET_KEY" in machine.problem("restore", "own.zip")
    wrong = machine.problem("restore", "own.zip", ONCEWARD_SECRET_KEY=new_secret())
    assert "not this database's secret" in wrong

    machine.output("restore", "own.zip", ONCEWARD_SECRET_KEY=secret)
    machine.up()
    machine.token = shared_machine.token
    machine.assert_replays("saved", original)


def test_a_backup_is_private_and_nothing_is_overwritten(shared_machine, saved):
    assert stat.S_IMODE((shared_machine.home / "saved.zip").stat().st_mode) == 0o600
    assert "exists already" in shared_machine.problem("backup", saved)
    assert "--data-dir" in shared_machine.problem("restore", saved)


def test_a_damaged_backup_is_refused_before_anything_is_made(shared_machine, saved, machine):
    damaged = bytearray((shared_machine.home / "saved.zip").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (machine.home / "damaged.zip").write_bytes(damaged)
    assert "is damaged" in machine.problem("restore", "damaged.zip")
    assert not machine.data.exists()


def test_a_backup_with_a_newer_schema_is_refused(saved, machine):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(machine.home / "newer.zip", "w") as new:
        manifest = json.loads(old.read("manifest.json")) | {"schema_version": 9999}
        new.writestr("manifest.json", json.dumps(manifest))
        new.writestr("database.dump", old.read("database.dump"))
    assert "upgrade Onceward" in machine.problem("restore", "newer.zip")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql://me:p%40ss@db:1/shop", ("postgresql://me@db:1/shop", "p@ss")),
        ("postgres://db/?password=x&sslmode=require", ("postgres://db/?sslmode=require", "x")),
        ("postgresql:///shop", ("postgresql:///shop", "")),
    ],
)
def test_a_password_is_kept_off_the_command_line(url, expected):
    assert split_password(url) == expected
