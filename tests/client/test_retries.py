"""What is retried, with which key, and after how long."""

import io
import os
import pickle
import socket
import uuid

import pytest

from onceward.client import ApiError, BadArgument, NetworkError
from onceward.client.messages import CHUNK_BYTES
from onceward.local.ports import free_port
from tests.client.scripted import HANG_UP, SILENCE, answer, broken_off, refusal, success

PASSING = {
    "a dropped connection": HANG_UP,
    "half an answer": broken_off(b'{"data":'),
    "a key in flight": refusal(409, "idempotency_key_in_use"),
    "a token's limit": refusal(429, "too_many_requests"),
    "a bug": refusal(500, "internal_error"),
    "an outage": refusal(503, "service_unavailable"),
    "a proxy's 503": answer(503, b"<h1>Down</h1>"),
}
FINAL = [
    (400, "invalid_request"),
    (401, "unauthorized"),
    (403, "insufficient_scope"),
    (404, "not_found"),
    (409, "already_exists"),
    (409, "approval_pending"),
    (412, "version_mismatch"),
    (422, "idempotency_key_reused_with_different_payload"),
    (502, "bad_gateway"),
    (504, "gateway_timeout"),
]


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
async def test_a_passing_fault_is_retried_with_the_same_key(connect, scripted, waits, fault):
    scripted.script = [fault, success({"id": "1"})]
    reply = await connect(scripted.url).call("POST /leads", {"email": "ada@example.com"})
    assert reply.data == {"id": "1"}
    assert scripted.keys == [str(uuid.UUID(reply.key))] * 2
    assert scripted.requests[0].body == scripted.requests[1].body


@pytest.mark.parametrize(("status", "code"), FINAL)
async def test_nothing_else_is_retried(connect, scripted, status, code):
    scripted.script = [refusal(status, code, retry_after=1)]
    with pytest.raises(ApiError) as raised:
        await connect(scripted.url).call("POST /leads")
    assert (raised.value.status, raised.value.code, len(scripted.requests)) == (status, code, 1)


@pytest.mark.parametrize("route", ["POST /leads", "DELETE /leads/1", "GET /leads"])
async def test_waits_double_with_jitter_and_stop_after_five(connect, scripted, waits, route):
    scripted.script = [HANG_UP]
    with pytest.raises(NetworkError) as raised:
        await connect(scripted.url).call(route)
    assert waits == pytest.approx([1, 2, 4, 8, 16], rel=0.25)
    assert waits != [1, 2, 4, 8, 16]
    assert set(scripted.keys) == {raised.value.key}


async def test_retry_after_takes_the_place_of_the_backoff(connect, scripted, waits):
    scripted.script = [refusal(429, "too_many_requests", retry_after=37), success()]
    told = []
    api = connect(scripted.url, on_retry=lambda error, wait: told.append((error.code, wait)))
    await api.call("GET /me")
    assert (waits, told) == ([37], [("too_many_requests", 37)])


async def test_a_wait_of_hours_is_left_to_the_caller(connect, scripted):
    scripted.script = [refusal(503, "service_unavailable", retry_after=7200)]
    with pytest.raises(ApiError) as raised:
        await connect(scripted.url).call("GET /me")
    assert raised.value.retry_after == 7200


async def test_silence_is_a_network_error(connect, scripted):
    scripted.script = [SILENCE]
    with pytest.raises(NetworkError, match=r"(?i)time"):
        await connect(scripted.url, timeout_seconds=0.05, max_retries=0).call("POST /leads")


async def test_an_upload_that_is_not_taken_times_out(connect):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(NetworkError, match="timed out"):
            await connect(url, timeout_seconds=0.05, max_retries=0).create_job(bytes(30_000_000))


async def test_a_server_that_is_not_there_is_named(connect):
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(NetworkError, match=url):
        await connect(url, max_retries=0).get_me()


async def test_each_write_has_its_own_key_and_all_share_a_connection(connect, scripted):
    scripted.script = [success(), refusal(404, "not_found"), success()]
    api = connect(scripted.url)
    await api.call("POST /leads")
    with pytest.raises(ApiError):
        await api.call("POST /leads")
    await api.download("GET /leads")
    await api.call("POST /leads")
    assert (len(set(scripted.keys) - {None}), len(scripted.connections)) == (3, 1)


@pytest.mark.parametrize(
    "other", [answer(200, b"<html>"), answer(200, [1]), answer(302, b"", location="/login")]
)
async def test_another_programs_answer_is_never_a_success(connect, scripted, other):
    scripted.script = [other]
    with pytest.raises(ApiError, match="unexpected_answer"):
        await connect(scripted.url).call("POST /leads")
    assert len(scripted.requests) == 1


async def test_an_error_survives_being_sent_to_another_process(connect, scripted):
    scripted.script = [refusal(404, "not_found", x_request_id="abc")]
    with pytest.raises(ApiError) as raised:
        await connect(scripted.url).call("POST /leads", key="mine")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.key) == ("No. (404 not_found, request abc)", "mine")


async def test_a_download_is_retried_only_until_it_begins(connect, scripted, waits):
    scripted.script = [refusal(503, "service_unavailable"), broken_off(b"row\n")]
    with pytest.raises(NetworkError):
        await connect(scripted.url).export_log()
    assert len(scripted.requests) == 2


@pytest.mark.parametrize("kind", ["path", "bytes", "file", "pipe", "rows"])
async def test_an_upload_is_sent_again_from_its_start(connect, scripted, waits, tmp_path, kind):
    rows = [{"n": n} for n in range(100 if kind == "pipe" else CHUNK_BYTES // 5)]
    content = b"".join(b'{"n":%d}\n' % row["n"] for row in rows)
    (tmp_path / "rows").write_bytes(content)
    reading, writing = os.pipe()
    os.write(writing, content[:4096])
    os.close(writing)
    scripted.script = [HANG_UP, refusal(422, "enough")]
    with os.fdopen(reading, "rb") as pipe, pytest.raises(ApiError, match="enough"):  # noqa: PT012
        sources = {"path": tmp_path / "rows", "bytes": content, "file": io.BytesIO(content)}
        source = (sources | {"pipe": pipe, "rows": iter(rows)})[kind]
        await connect(scripted.url).create_job(source)
    assert [request.body for request in scripted.requests] == [content, content]
    assert len(set(scripted.keys)) == 1


async def test_a_file_that_shrinks_on_the_way_is_not_retried(connect, scripted, tmp_path):
    (path := tmp_path / "rows").write_bytes(b"x" * 3 * CHUNK_BYTES)
    with pytest.raises(BadArgument, match="shrank"):
        await connect(scripted.url).create_job(path, on_sent=lambda _: path.write_bytes(b""))
