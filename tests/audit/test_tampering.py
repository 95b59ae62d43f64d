"""Whatever a database superuser does to the log, verifying names the first bad position."""

import pytest

from onceward.audit.verifier import Broken
from onceward.errors import Problem
from onceward.events import log
from onceward.events.entries import Origin
from onceward.events.models import Erased
from onceward.events.sql import transaction
from onceward.history import export
from tests.audit.logs import (
    as_superuser,
    blank,
    checkpoint_of,
    export_of,
    lines_of,
    rehash,
    verify,
    write_leads,
)


@pytest.fixture
async def leads(client):
    return await write_leads(client)


async def broken(client, *checkpoints):
    with pytest.raises(Broken) as caught:
        await verify(client, *checkpoints)
    return caught.value.position, caught.value.reason


async def undo(service):
    await as_superuser(service, "DELETE FROM entries; INSERT INTO entries TABLE kept")


async def test_a_log_that_only_grew_verifies_against_every_checkpoint(client):
    early = await checkpoint_of(client)
    await write_leads(client)
    late = await checkpoint_of(client)
    verifier = await verify(client, late, early, late)
    assert (early.position, verifier.position, verifier.hash) == (2, 7, late.hash)


async def test_an_edit_to_any_column_is_caught(service, client, leads):
    edits = {
        "personal": "replace(personal, 'Ada', 'Eve')",
        "time": "time + interval '1 microsecond'",
        "expires": "NULL",
        "version": "2",
        "row": "1",
        **dict.fromkeys(["token", "type", "record_id", "request_id", "operation"], "'other'"),
        **dict.fromkeys(["job", "approval", "data", "note"], "'{}'"),
        **dict.fromkeys(["keys", "hash", "salt", "erased_digest"], "sha256('')"),
    }
    columns = dict(await service.pool.fetchrow("SELECT * FROM entries"))
    assert columns.keys() - edits.keys() == {"workspace", "position"}
    await service.pool.execute("CREATE TABLE kept AS TABLE entries")
    for column, value in edits.items():
        await as_superuser(service, f"UPDATE entries SET {column} = {value} WHERE position = 3")
        assert await broken(client) == (3, "the entry does not match its hash"), column
        await undo(service)
    assert (await verify(client)).position == 7


async def test_moving_text_from_one_field_to_the_next_is_caught(service, client, leads):
    sql = "UPDATE entries SET operation = 'create', job = '_lead' WHERE position = 4"
    await as_superuser(service, sql)
    assert (await broken(client))[0] == 4


async def test_a_dropped_entry_is_caught_even_where_the_gap_is_closed(service, client, leads):
    await as_superuser(service, "DELETE FROM entries WHERE position = 6")
    assert await broken(client) == (6, "the entry is missing, and entry 7 stands in its place")
    await as_superuser(service, "UPDATE entries SET position = 6 WHERE position = 7")
    assert await broken(client) == (6, "the entry does not match its hash")


async def test_swapped_entries_are_caught(service, client, leads):
    await as_superuser(
        service,
        """UPDATE entries SET position = -position WHERE position IN (4, 6);
           UPDATE entries SET position = 10 + position WHERE position < 0""",
    )
    assert (await broken(client))[0] == 4


async def test_a_blanked_entry_is_caught(service, client, leads):
    sql = "UPDATE entries SET personal = '', note = '', salt = '' WHERE position = 4"
    await as_superuser(service, sql)
    assert await broken(client) == (4, "the entry does not match its hash")


async def test_an_entry_blanked_as_an_erasure_would_is_caught(service, client, leads):
    await blank(service, 4)
    assert await broken(client) == (4, "the entry was blanked, and no erasure lists it")


async def test_a_tail_cut_below_the_head_is_caught_with_no_checkpoint(service, client, leads):
    await as_superuser(service, "DELETE FROM entries WHERE position > 5")
    position, reason = await broken(client)
    assert position == 6
    assert "its own head is at position 7" in reason


async def test_a_tail_cut_with_its_head_is_caught_by_a_checkpoint(service, client, leads):
    checkpoint = await checkpoint_of(client)
    await as_superuser(service, "DELETE FROM entries WHERE position > 5")
    await rehash(service)
    assert (await verify(client)).position == 5
    position, reason = await broken(client, checkpoint)
    assert position == 6
    assert "a checkpoint is at position 7" in reason


async def test_a_log_rewritten_and_rehashed_is_caught_by_the_next_checkpoint(service, client):
    before = await checkpoint_of(client)
    await write_leads(client)
    after = await checkpoint_of(client)
    await as_superuser(service, "UPDATE entries SET personal = replace(personal, 'Ada', 'Eve')")
    await rehash(service)
    await client.post("/leads", json={"email": "later@example.com"})
    assert (await verify(client, before)).position == 8
    position, reason = await broken(client, before, after)
    assert position == 7
    assert "an entry from position 3 to here was rewritten" in reason


async def test_a_head_that_is_not_the_last_entry_is_caught(service, client, leads):
    await as_superuser(service, "UPDATE heads SET hash = sha256('')")
    assert "the log's own head" in (await broken(client))[1]


async def test_an_entry_hidden_past_the_head_is_caught(service, client, leads):
    await as_superuser(
        service,
        """CREATE TABLE forged AS SELECT * FROM entries WHERE position = 5;
           UPDATE forged SET position = 8; INSERT INTO entries TABLE forged""",
    )
    assert (await broken(client))[0] == 8


async def test_time_running_backwards_is_caught_though_the_hashes_agree(service, client, leads):
    await as_superuser(service, "UPDATE entries SET time = '2020-01-01Z' WHERE position = 7")
    await rehash(service)
    position, reason = await broken(client)
    assert position == 7
    assert reason.startswith("time runs backwards")


async def test_a_checkpoint_of_another_workspace_is_refused(service, client):
    other = await checkpoint_of(await service.client(workspace="other"))
    with pytest.raises(Problem, match="of the workspace 'other', and this log is of 'acme'"):
        await verify(client, other)


async def test_an_erasure_keeps_earlier_checkpoints_and_names_its_actor(service, client, leads):
    checkpoint = await checkpoint_of(client)
    officer = await service.client("data:erase", name="Privacy desk")
    await officer.post(f"/leads/{leads[0]}/erase")
    [erasure] = (await verify(client, checkpoint)).erasures
    assert (erasure.record_id, erasure.positions) == (leads[0], [3, 5])
    assert (erasure.token, erasure.token_name) == (officer.token_id, "Privacy desk")
    assert b"ada@example.com" not in await export_of(client)


async def test_a_payload_planted_in_an_erased_entry_is_caught(service, client, leads):
    await client.post(f"/leads/{leads[0]}/erase")
    await service.pool.execute("CREATE TABLE kept AS TABLE entries")
    for column in ("personal", "note", "salt"):
        await as_superuser(service, f"UPDATE entries SET {column} = '{{}}' WHERE position = 5")
        assert await broken(client) == (5, "the entry is marked as erased, yet holds a payload")
        await undo(service)


async def test_an_erasure_that_was_undone_is_caught(service, client, leads):
    await service.pool.execute("CREATE TABLE kept AS SELECT * FROM entries WHERE position = 5")
    await client.post(f"/leads/{leads[0]}/erase")
    await as_superuser(
        service, "DELETE FROM entries WHERE position = 5; INSERT INTO entries TABLE kept"
    )
    assert await broken(client) == (5, "the erasure at 8 lists it, but it is not erased")


async def test_one_records_erasure_cannot_cover_a_blank_in_another(service, client, leads):
    await blank(service, 4)
    async with transaction(service.pool) as connection:
        erased = Erased(record_id=leads[0], kind="lead", positions=[4])
        await log.announce(connection, 1, Origin("erase_lead"), erased)
    assert await broken(client) == (4, "the erasure at 8 lists it, but it is another record's")


async def test_an_erasure_in_the_middle_of_an_export_leaves_it_whole(client, leads, monkeypatch):
    page, exported = log.page, []

    async def read_then_erase(*arguments, **options):
        entries, is_full = await page(*arguments, **options)
        exported.extend(entries)
        if entries[0].position == 1:
            await client.post(f"/leads/{leads[0]}/erase")
            await client.post("/leads", json={"email": "later@example.com"})
        return entries, is_full

    monkeypatch.setattr(export, "_PAGE_ENTRIES", 4)
    monkeypatch.setattr(log, "page", read_then_erase)
    verifier = await verify(client)
    assert [entry.position for entry in exported if entry.erased_digest] == [5]
    assert (verifier.head.position, verifier.position) == (7, 8)
    assert verifier.erasures[0].positions == [3, 5]


async def test_large_entries_are_exported_in_small_pages_with_none_lost(client):
    for n in range(7):
        await client.post("/leads", json={"email": f"{n}@example.com", "address": "x" * 250_000})
    assert [line["position"] for line in lines_of(await export_of(client))] == [9, *range(1, 10)]
    assert (await verify(client)).position == 9
