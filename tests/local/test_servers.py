"""The private PostgreSQL and NATS."""

import asyncio
import os
import socket
import stat
import subprocess
import sys

import asyncpg
import nats
import pytest

from onceward.errors import Problem
from onceward.local import programs
from onceward.local.locks import is_locked, wait_until
from onceward.local.nats import Nats
from onceward.local.ports import free_port, is_listening
from onceward.local.postgres import Postgres

PASSWORD = "it's p@ss/word"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "with a space"
    with Postgres(folder, port=free_port(), password=PASSWORD) as server:
        yield server


async def ask(url, query):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(query)
    finally:
        await connection.close()


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("listen_addresses", "127.0.0.1"),
        ("unix_socket_directories", ""),
        ("fsync", "on"),
        ("synchronous_commit", "on"),
        ("server_encoding", "UTF8"),
    ],
)
async def test_postgres_is_local_and_durable(server, setting, value):
    assert await ask(server.url(), f"SHOW {setting}") == value


async def test_postgres_refuses_a_wrong_password(server):
    with pytest.raises(asyncpg.InvalidPasswordError):
        await ask(f"postgresql://onceward:guess@127.0.0.1:{server.port}/onceward", "SELECT 1")


def test_postgres_runs_inside_private_folders_and_leaves_them_private(server):
    for folder in (server.data, server.folder, server.folder.parent):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert server.data.stat().st_uid != 0


def test_a_commit_survives_a_kill_even_when_the_process_id_is_reused(server):
    asyncio.run(ask(server.url(), "CREATE TABLE kept AS SELECT 42 AS answer"))
    server.process.kill()
    server.process.wait()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=server.data.stat().st_uid) as other:
        for file in (server.data / "postmaster.pid", server.folder / "postgres.lock"):
            file.write_text(file.read_text().replace(str(server.process.pid), str(other.pid), 1))
        assert wait_until(lambda: not is_locked(server.folder / "postgres.lock"), 10)

        server.start()

        assert other.poll() is None
    assert asyncio.run(ask(server.url(), "SELECT answer FROM kept")) == 42


async def test_nats_has_jetstream_for_those_with_the_password(tmp_path):
    with Nats(tmp_path, port=free_port(), password="1234e5") as server:
        client = await nats.connect(server.url)
        assert (await client.jetstream().account_info()).streams == 0
        await client.close()
        assert "1234e5" not in " ".join(server.process.args)

        with socket.create_connection(("127.0.0.1", server.port)) as stranger:
            stranger.sendall(b"CONNECT {}\r\n")
            with stranger.makefile() as said:
                assert "Authorization Violation" in said.read()


def test_a_server_stops_when_its_parent_is_killed(tmp_path):
    port = free_port()
    parent = f"""
import os, pathlib
from onceward.local.nats import Nats
server = Nats(pathlib.Path({str(tmp_path)!r}), port={port}, password="x")
server.start()
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", parent]).returncode == -9
    assert wait_until(lambda: not is_listening(port), 10)


def test_a_server_left_running_in_the_folder_is_replaced(tmp_path):
    port = free_port()
    with (
        Nats(tmp_path, port=port, password="x") as leftover,
        Nats(tmp_path, port=port, password="x") as server,
    ):
        assert wait_until(lambda: not leftover.running, 10)
        assert server.running


def test_a_server_that_cannot_start_shows_its_log(tmp_path):
    with pytest.raises(Problem, match=r"(?s)nats did not start.*no_such_setting"):
        Nats(tmp_path, port=free_port(), password="x", extra_config="no_such_setting: 1").start()


def test_a_missing_program_is_reported_with_the_command_that_installs_it(monkeypatch):
    with pytest.raises(Problem, match=r"install postgresql.99$"):
        programs.postgres_program("postgres", 99)

    monkeypatch.setenv("PATH", os.devnull)
    monkeypatch.setattr(programs, "_NATS_FOLDERS", ())
    with pytest.raises(Problem, match=r"install nats-server$"):
        programs.nats_program()
