"""What goes into a request, where it is sent, and what the client costs to import."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from onceward.client import BadArgument, Client
from onceward.client.address import proxy_for
from onceward.local.instance import Instance, owning
from tests.client.scripted import answer, success


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    for name in ("URL", "TOKEN", "DATABASE_URL", "NATS_URL", "SECRET_KEY"):
        monkeypatch.delenv(f"ONCEWARD_{name}", raising=False)
    monkeypatch.setenv("ONCEWARD_DATA_DIR", str(tmp_path))


async def test_ids_are_quoted_into_the_path_and_other_fields_go_in_the_body(connect, scripted):
    scripted.script = [success()]
    fields = {"id": "a b?c#%é", "line_id": 7, "reason": None}
    await connect(scripted.url).call("POST /orders/{id}/lines/{lineId}", fields, if_match=3)
    [request] = scripted.requests
    assert request.line == "POST /v1/orders/a%20b%3Fc%23%25%C3%A9/lines/7"
    assert (request.body, request.headers["if-match"]) == (b'{"reason":null}', '"3"')


async def test_the_fields_of_a_read_go_in_the_query(connect, scripted):
    scripted.script = [success()]
    fields = {"a": ["x+y", "z"], "b": True, "c": None, "d": datetime(2030, 1, 2, tzinfo=UTC)}
    await connect(scripted.url).call("GET /orders", fields)
    query = "a=x%2By&a=z&b=true&d=2030-01-02T00%3A00%3A00%2B00%3A00"
    assert (scripted.requests[0].line, scripted.keys) == (f"GET /v1/orders?{query}", [None])


@pytest.mark.parametrize("id_", ["", ".", "..", "1/erase", None])
async def test_an_id_that_would_reach_another_route_is_not_sent(connect, scripted, id_):
    with pytest.raises(BadArgument, match="id"):
        await connect(scripted.url).delete_lead(id_)
    assert not scripted.connections


@pytest.mark.parametrize("key", ["", " padded", "two\r\nlines"])
async def test_a_key_that_a_header_would_change_is_not_sent(connect, scripted, key):
    with pytest.raises(BadArgument, match="key"):
        await connect(scripted.url).create_lead(email="ada@example.com", key=key)


@pytest.mark.parametrize("value", [float("nan"), "\ud800", object()])
async def test_a_value_that_json_lacks_is_never_sent_as_another(connect, scripted, value):
    with pytest.raises(BadArgument, match="JSON"):
        await connect(scripted.url).update_lead("1", phone=value)


async def test_a_page_is_fetched_only_when_it_is_needed(connect, scripted):
    scripted.script = [success([1, 2], nextCursor="c"), success([3], nextCursor="d")]
    assert await connect(scripted.url).first(3, "items", "GET /orders", {"limit": 2}) == [1, 2, 3]
    lines = [request.line for request in scripted.requests]
    assert lines == ["GET /v1/orders?limit=2", "GET /v1/orders?limit=2&cursor=c"]


async def test_a_download_that_is_left_does_not_spoil_the_next_call(connect, scripted):
    scripted.script = [answer(200, b"x" * 5_000_000), success({"id": "1"})]
    api = connect(scripted.url)
    await api.first(1, "export_log")
    assert (await api.call("GET /me")).data == {"id": "1"}


async def test_the_environments_proxy_serves_all_but_this_machine(connect, scripted, monkeypatch):
    monkeypatch.setenv("http_proxy", scripted.url.replace("//", "//user:word@"))
    monkeypatch.setenv("no_proxy", "direct.invalid")
    assert proxy_for("http://localhost:8080") is proxy_for("http://direct.invalid") is None
    scripted.script = [success()]
    await connect("http://onceward.invalid", max_retries=0).call("GET /me")
    [request] = scripted.requests
    assert request.line == "GET http://onceward.invalid/v1/me"
    assert request.headers["proxy-authorization"] == "Basic dXNlcjp3b3Jk"


@pytest.mark.parametrize("url", ["http://host/", "http://host/v1", " http://host/v1/\n"])
def test_the_url_and_token_may_be_as_people_paste_them(monkeypatch, url):
    monkeypatch.setenv("ONCEWARD_URL", url)
    monkeypatch.setenv("ONCEWARD_TOKEN", "a-token\r\n")
    assert Client().url == "http://host"


@pytest.mark.parametrize(
    ("url", "token", "advice"),
    [
        (None, "secret", "onceward up"),
        ("http://host", None, "ONCEWARD_TOKEN"),
        ("http://host", "Bearer secret", "space"),
        ("host:8080", "secret", "should be like"),
        ("http://host:port", "secret", "should be like"),
        ("http://user:secret@host", "secret", "should be like"),
    ],
)
def test_a_bad_setting_is_explained_and_not_repeated(url, token, advice):
    with pytest.raises(BadArgument, match=advice) as raised:
        Client(url, token)
    assert "secret" not in str(raised.value)


def test_the_instances_token_goes_only_to_the_instance(tmp_path):
    Instance(url="http://127.0.0.1:1", token="its-own").save(tmp_path)
    with owning(tmp_path):
        assert Client().url == "http://127.0.0.1:1"
        with pytest.raises(BadArgument, match="no token"):
            Client("http://elsewhere.invalid")


@pytest.mark.parametrize(("name", "other"), [("Client", "aiohttp"), ("AsyncClient", "urllib3")])
def test_a_client_imports_neither_the_server_nor_the_others_library(name, other):
    code = f"import sys; from onceward.client import {name}; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "onceward.client.operations" in modules
    assert not modules & {other, "pydantic", "asyncpg", "rich", "onceward.events", "onceward.api"}
