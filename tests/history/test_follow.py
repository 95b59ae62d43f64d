"""`onceward events follow` delivers in order, and never saves its place ahead of delivery."""

import asyncio
import json
import sys

import pytest

from tests.audit.logs import write_leads
from tests.service import eventually


@pytest.fixture
def place(tmp_path):
    return tmp_path / "place.json"


@pytest.fixture
def follow_once(service, client, place):
    arguments = "events", "follow", "--once", "--checkpoint", place
    return lambda *more: service.command(*arguments, *more, token=client.token)


def positions(output):
    return [json.loads(line)["position"] for line in output.splitlines()]


async def test_a_follower_waits_for_events_and_goes_on_after_it_is_killed(
    service, client, place, follow_once
):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "onceward.cli", "events", "follow", "--checkpoint", place),
        *("--type", "lead.*"),
        env=service.environment(client.token),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        await eventually(service.apps[0].gateway.heads.waiting.total)
        await write_leads(client)
        assert [positions(await process.stdout.readline())[0] for _ in range(4)] == [3, 4, 5, 6]
        await eventually(lambda: json.loads(place.read_text())["after"] == 7)
    finally:
        process.kill()
        await process.communicate()
    await client.post("/leads", json={"email": "later@example.com"})
    _, output, errors = await follow_once()
    assert positions(output) == [8], errors


async def test_events_that_a_command_failed_on_are_sent_again(follow_once):
    status, _, errors = await follow_once("--exec", "cat > /dev/null; exit 3")
    assert status == 1
    assert "exited with 3" in errors
    assert positions((await follow_once("--exec", "cat"))[1]) == [1, 2]


async def test_events_left_unread_in_a_pipe_are_sent_again(service, client, place):
    reads_one_byte = f"'{sys.executable}' -c 'import os; os.read(0, 1)'"
    follower = f"'{sys.executable}' -m onceward.cli events follow --once --checkpoint '{place}'"
    process = await asyncio.create_subprocess_shell(
        f"{follower} | {reads_one_byte}", env=service.environment(client.token)
    )
    await process.wait()
    assert json.loads(place.read_text()) == {"after": 0, "workspace": "acme"}


async def test_a_place_that_would_skip_events_is_refused_and_kept(place, follow_once):
    for content, message in [
        ('{"after": 1, "workspace": "other"}', "follows the workspace 'other'"),
        ('\ufeff{"after": 3}\r\n', "the log ends before position 3"),
        ('{"workspace": "acme", "position": 2}', "is not a follower's checkpoint"),
    ]:
        place.write_bytes(content.encode())
        status, output, errors = await follow_once()
        assert (status, output, place.read_bytes()) == (1, "", content.encode())
        assert message in errors
