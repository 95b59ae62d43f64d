"""`onceward up` when things go wrong, and as its secret changes."""

import json
import os
import signal
import socket
import subprocess

import httpx
import pytest

from onceward.local.instance import Instance, new_secret
from onceward.local.locks import wait_until
from onceward.local.ports import free_port, is_free, is_listening

LOCKS = ["api.lock", "worker.lock", "nats/nats.lock", "postgres/postgres.lock"]


def pids(machine):
    return [int((machine.data / lock).read_text() or 0) for lock in LOCKS]


def test_the_token_that_was_shown_is_stored_nowhere(shared_machine):
    def files_with(text):
        search = ["grep", "-rlF", "--", text, shared_machine.data]
        return subprocess.run(search, capture_output=True, text=True).stdout

    assert wait_until(lambda: shared_machine.state()["welcomed"], 10)
    assert "instance.json" in files_with(shared_machine.state()["token"])
    assert files_with(shared_machine.token) == ""


def test_a_second_up_on_the_folder_is_refused_and_harms_nothing(shared_machine):
    before = pids(shared_machine)
    assert "already running" in shared_machine.problem("up", "--port", str(free_port()))
    assert pids(shared_machine) == before


def test_every_part_that_dies_is_started_again(shared_machine):
    original = shared_machine.create_lead("before-deaths")
    killed = pids(shared_machine)
    for pid in killed:
        os.kill(pid, signal.SIGKILL)

    assert wait_until(lambda: not {0, *killed} & set(pids(shared_machine)), 60)
    assert wait_until(lambda: is_listening(shared_machine.port), 60)
    assert wait_until(lambda: shared_machine.create_lead("after-deaths").status_code == 201, 60)
    shared_machine.assert_replays("before-deaths", original)


def test_it_starts_again_after_a_kill_and_rotating_the_secret_forgets_no_key(shared_machine):
    original = shared_machine.create_lead("before-kill")
    secret = shared_machine.state()["secret_key"]
    shared_machine.stop(signal.SIGKILL)

    shared_machine.up("--rotate-secret")

    shared_machine.assert_replays("before-kill", original)
    assert secret not in shared_machine.state().values()


def test_a_rotation_that_a_crash_cut_short_is_finished_at_the_next_start(shared_machine):
    original = shared_machine.create_lead("before-rotation")
    shared_machine.stop()
    instance = Instance.load(shared_machine.data)
    instance.old_secret_key, instance.secret_key = instance.secret_key, new_secret()
    instance.save(shared_machine.data)

    shared_machine.up()

    shared_machine.assert_replays("before-rotation", original)
    assert shared_machine.state()["old_secret_key"] == ""


def test_the_command_lines_token_is_given_every_scope_at_each_start(shared_machine):
    def scopes():
        tokens = json.loads(shared_machine.output("token", "list", "--json"))
        return next(token["scopes"] for token in tokens if token["name"] == "command line")

    every = scopes()
    token_id = shared_machine.state()["token_id"]
    shared_machine.output("token", "set", token_id, "--scope", "leads:read")
    shared_machine.stop()
    shared_machine.up()
    assert scopes() == every


def test_the_api_and_the_worker_each_get_a_port_for_metrics(machine):
    first = next(port for port in iter(free_port, None) if is_free(port + 1))
    machine.environment["ONCEWARD_METRICS_PORT"] = str(first)
    machine.up()
    for port in (first, first + 1):
        assert "onceward_" in httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text


def test_a_busy_port_is_refused_before_anything_is_made(machine):
    with socket.create_server(("127.0.0.1", machine.port)):
        assert "choose another with --port" in machine.problem("up", "--port", str(machine.port))
    assert not (machine.data / "postgres").exists()


def test_a_file_cannot_be_the_data_folder(machine):
    (machine.home / "notes").touch()
    assert "can't be the data folder" in machine.problem("up", "--data-dir", "notes")


@pytest.mark.parametrize("kept", ["database", "state"])
def test_half_of_an_instance_is_never_taken_for_a_new_one(machine, kept):
    machine.data.mkdir(parents=True)
    if kept == "database":
        (machine.data / "postgres/data").mkdir(parents=True)
    else:
        Instance(welcomed=True).save(machine.data)
    assert "restore a backup" in machine.problem("up", "--port", str(machine.port))
    machine.problem("backup", "empty.zip")
    assert (machine.data / "postgres/data").exists() == (kept == "database")
