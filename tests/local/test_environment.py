"""What commands take from an instance, and what they never mix with it."""

import os
import stat

import pytest

from onceward.errors import Problem
from onceward.local.instance import STATE_FILE, Instance, environment, owning

SERVER = {
    "ONCEWARD_DATABASE_URL": "postgresql://instance",
    "ONCEWARD_NATS_URL": "nats://instance",
    "ONCEWARD_SECRET_KEY": "instance-secret",
    "ONCEWARD_DOMAINS": "library",
}
CLIENT = {"ONCEWARD_URL": "http://127.0.0.1:8123", "ONCEWARD_TOKEN": "instance-token"}


@pytest.fixture
def filled(tmp_path, monkeypatch):
    """What `environment` adds to these variables."""
    Instance(
        secret_key="instance-secret",
        token="instance-token",
        domains="library",
        database_url="postgresql://instance",
        nats_url="nats://instance",
        url="http://127.0.0.1:8123",
    ).save(tmp_path)

    def filled(**given):
        given["ONCEWARD_DATA_DIR"] = str(tmp_path)
        monkeypatch.setattr(os, "environ", given)
        found = environment()
        monkeypatch.undo()
        assert all(found[name] == value for name, value in given.items() if value)
        return {name: value for name, value in found.items() if not given.get(name)}

    return filled


@pytest.fixture
def running(tmp_path):
    with owning(tmp_path):
        yield


def test_with_nothing_set_commands_use_the_instance(filled, running):
    assert filled() == SERVER | CLIENT
    assert filled(ONCEWARD_URL="", ONCEWARD_DATABASE_URL="") == SERVER | CLIENT


def test_a_token_of_ones_own_is_used_with_the_instance(filled, running):
    assert filled(ONCEWARD_TOKEN="mine") == SERVER | {"ONCEWARD_URL": CLIENT["ONCEWARD_URL"]}


@pytest.mark.parametrize(
    "name", ["ONCEWARD_URL", "ONCEWARD_DATABASE_URL", "ONCEWARD_NATS_URL", "ONCEWARD_SECRET_KEY"]
)
def test_whoever_names_another_server_gets_nothing_of_the_instance(filled, running, name):
    assert filled(**{name: "elsewhere"}) == {}


def test_the_instances_token_never_goes_to_a_url_that_the_user_gave(filled, running):
    assert filled(ONCEWARD_URL="http://localhost:8123/") == SERVER


def test_a_stopped_instance_gives_nothing(filled):
    assert filled() == {}


def test_only_its_owner_can_read_an_instances_secrets(filled, tmp_path):
    assert stat.S_IMODE((tmp_path / STATE_FILE).stat().st_mode) == 0o600


def test_a_damaged_instance_file_is_named(filled, running, tmp_path):
    (tmp_path / STATE_FILE).write_text("{")
    with pytest.raises(Problem, match=r"instance\.json is damaged"):
        Instance.load(tmp_path)
