"""Getting a file in, and leaving nothing behind when no job comes of it."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

from onceward.access import workspaces
from onceward.files.limits import MAX_FILE_BYTES
from onceward.jobs.limits import UPLOAD_PART_BYTES, UPLOADS_PER_WORKSPACE
from tests.jobs.helpers import count, counts, data, ended, people
from tests.service import eventually, key


async def holds(service, table, rows):
    async def look():
        return await count(service, table) == rows

    await eventually(look)


@asynccontextmanager
async def half_sent(client, declared, sent=b""):
    reader, writer = await asyncio.open_connection(client.base_url.host, client.base_url.port)
    head = f"Host: localhost\r\nAuthorization: Bearer {client.token}\r\nContent-Length: {declared}"
    writer.write(f"POST /v1/jobs HTTP/1.1\r\n{head}\r\n\r\n".encode() + sent)
    try:
        yield reader
    finally:
        writer.close()
        await writer.wait_closed()


async def test_a_key_covers_the_files_bytes_and_its_options(service, client):
    def post(file, query=""):
        return client.post(f"/jobs{query}", content=file, headers=key("import"))

    first = await post(people(2), "?on_duplicate=update")
    again = await post(people(2), "?onDuplicate=update")
    assert (again.content, again.headers["idempotent-replayed"]) == (first.content, "true")
    assert (await post(people(3), "?onDuplicate=update")).status_code == 422
    assert (await post(people(2))).status_code == 422
    assert (await ended(client, first.json()["data"]))["counts"] == counts(applied=2)
    assert await count(service, "jobs") == 1
    await holds(service, "uploads", 0)


async def test_an_upload_that_breaks_off_leaves_nothing_behind(service, client):
    async with half_sent(client, 10 * UPLOAD_PART_BYTES, b"x" * (UPLOAD_PART_BYTES + 1)):
        await holds(service, "upload_parts", 1)
    await holds(service, "uploads", 0)
    assert await count(service, "jobs") == 0


async def test_what_is_sure_to_be_refused_is_refused_before_the_body(service, client):
    disabled = await service.client(workspace="plain")
    await workspaces.change(service.runtime, "plain", disable=["jobs"])
    for sender, size, status in [
        (await service.client_with("wrong"), 100, b"401"),
        (disabled, 100, b"402"),
        (await service.client("leads:read"), 100, b"403"),
        (client, MAX_FILE_BYTES + 1, b"413"),
    ]:
        async with half_sent(sender, size) as answer:
            assert status in await answer.readline()
    assert await count(service, "uploads") == 0


async def test_a_bad_request_names_its_cause(service, client):
    for query, sent, field in [
        ("", {"content": b""}, "body"),
        ("", {"files": {"file": people(1).encode()}}, "body"),
        ("?operation=make_tea", {"content": people(1)}, "operation"),
        ("?speed=1", {"content": people(1)}, "speed"),
        (f"?file={'0' * 64}", {"content": people(1)}, "file"),
        ("?operation=delete_lead&onDuplicate=update", {"content": "id\n1"}, "onDuplicate"),
    ]:
        refused = await client.post(f"/jobs{query}", **sent)
        assert list(refused.json()["error"]["details"]["errors"]) == [field]
    assert await count(service, "uploads") == 0


async def test_one_workspace_cannot_take_every_place_for_uploads(service, client):
    other = await service.client(workspace="other")
    async with AsyncExitStack() as stack:
        for _ in range(UPLOADS_PER_WORKSPACE):
            await stack.enter_async_context(half_sent(client, 100))
        await holds(service, "uploads", UPLOADS_PER_WORKSPACE)
        assert (await client.post("/jobs", content=people(1))).status_code == 503
        await data(other.post("/jobs", content=people(1)), 202)
    await holds(service, "uploads", 0)
    await data(client.post("/jobs", content=people(1)), 202)
