import asyncio
import json
import re
import socket
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest

from onceward.api import load, server
from onceward.events import limits
from tests.service import eventually


@asynccontextmanager
async def connection(service, sent):
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(service.url).port)
    writer.write(sent)
    try:
        yield reader, writer
    finally:
        writer.close()


async def last_words(reader):
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    error = json.loads(body)["error"]
    assert f"x-request-id: {error['requestId']}".encode() in head
    return int(head.split()[1]), error["code"]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "SLOW_CLIENT_SECONDS", 0.1)


async def test_a_flooding_workspace_gets_503_and_starves_no_other(service, client, monkeypatch):
    monkeypatch.setattr(load, "_SHARE", 3)
    other = await service.client(workspace="other")
    await asyncio.gather(client.get("/me"), other.get("/me"))
    async with service.head_held():
        held = asyncio.gather(
            *(client.post("/leads", json={"email": f"{n}@example.com"}) for n in range(3))
        )
        await eventually(lambda: service.apps[0].load.total == 3)
        refused = await client.post("/leads", json={"email": "more@example.com"})
        assert (await other.post("/leads", json={"email": "a@example.com"})).status_code == 201
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert [response.status_code for response in await held] == [201] * 3
    assert len(await service.entries("lead.")) == 3
    assert service.apps[0].load.total == 0


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"POST /v1/leads HTTP/1.1\r\nHo",
        b"POST /v1/leads HTTP/1.1\r\nContent-Length: 99\r\n\r\n{",
    ],
    ids=["silent", "half a head", "half a body"],
)
async def test_a_client_that_stops_sending_is_timed_out(service, impatient, sent):
    async with connection(service, sent) as (reader, _):
        assert await last_words(reader) == (408, "request_timeout")
    await eventually(lambda: service.apps[0].load.total == 0)


async def test_a_client_that_drips_its_body_is_timed_out(service, impatient):
    async with connection(service, b"POST /v1/leads HTTP/1.1\r\nContent-Length: 9999\r\n\r\n") as (
        reader,
        writer,
    ):
        answer = asyncio.create_task(reader.readline())
        await eventually(lambda: answer.done() or writer.write(b" "))
        assert b" 408 " in await answer


async def test_a_client_that_never_reads_is_cut_off(service, client, impatient):
    for n in range(30):
        await client.post("/leads", json={"email": f"{n}@example.com", "address": "x" * 250_000})
    request = f"GET /v1/leads HTTP/1.1\r\nAuthorization: Bearer {client.token}\r\n\r\n".encode()
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        deaf.connect(("127.0.0.1", urlsplit(service.url).port))
        deaf.sendall(request * 2)  # The second answer has to wait behind the first.
        await eventually(lambda: service.apps[0].load.total == 1)
        await eventually(lambda: service.apps[0].load.total == 0)


async def test_a_slow_answer_is_not_blamed_on_the_client(service, client, impatient):
    assert (await client.get("/events", params={"after": 2, "wait": 1})).status_code == 200


@pytest.mark.parametrize(
    ("sent", "refusal"),
    [
        (b"nonsense\r\n\r\n", (400, "invalid_request")),
        (
            b"GET /v1/me HTTP/1.1\r\nX: ".ljust(limits.HEAD_BYTES + 1, b"x"),
            (431, "headers_too_large"),
        ),
    ],
    ids=["not HTTP", "an endless head"],
)
async def test_what_is_no_request_is_still_refused_in_the_envelope(service, sent, refusal):
    async with connection(service, sent) as (reader, _):
        assert await last_words(reader) == refusal


async def test_a_connection_past_the_limit_is_refused(service, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS", 1)
    async with connection(service, b""), connection(service, b"") as (reader, _):
        assert await last_words(reader) == (503, "service_unavailable")


async def test_unknown_tokens_cannot_keep_out_a_good_tokens_first_request(
    service, client, monkeypatch
):
    monkeypatch.setattr(load, "_SHARE", 1)
    stranger = await service.client_with("no-such-token")
    stalled = b"POST /v1/leads HTTP/1.1\r\nAuthorization: Bearer x\r\nContent-Length: 9\r\n\r\n"
    async with connection(service, stalled):
        await eventually(lambda: service.apps[0].load.total == 1)
        assert (await stranger.get("/me")).status_code == 503
        assert (await client.get("/me")).status_code == 200


async def test_a_connection_is_kept_between_requests_and_closed_once_idle(
    start, impatient, monkeypatch
):
    monkeypatch.setattr(server, "_IDLE_SECONDS", 1)
    request = b"GET /v1/me HTTP/1.1\r\n\r\n"
    async with connection(await start(), request) as (reader, writer):
        await asyncio.sleep(4 * limits.SLOW_CLIENT_SECONDS)
        writer.write(request * 2)
        assert re.findall(rb"HTTP/1.1 (\d+)", await reader.read()) == [b"401"] * 3


@pytest.mark.parametrize("header", [b"", b"Connection: close\r\n"])
async def test_an_answer_has_the_same_headers_whichever_way_it_is_sent(service, client, header):
    head = f"GET /v1/me HTTP/1.1\r\nAuthorization: Bearer {client.token}\r\n".encode()
    async with connection(service, head + header + b"\r\n") as (reader, _):
        answer = await reader.readuntil(b"\r\n\r\n")
    assert set(re.findall(rb"\n([a-z-]+): ", answer)) - {b"connection"} == {
        *(b"date", b"x-request-id", b"content-type", b"content-length"),
        *(b"ratelimit-limit", b"ratelimit-remaining", b"ratelimit-reset"),
    }
