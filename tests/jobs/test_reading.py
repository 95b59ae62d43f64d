"""Reading a file when the worker's host, or PostgreSQL, lets the reader down."""

from types import SimpleNamespace

import pytest

from onceward.jobs import limits, reading, uploads
from onceward.jobs.reading import SMALL_FILE_BYTES
from tests.jobs.helpers import counts, people, results, run
from tests.service import eventually


@pytest.mark.parametrize(
    ("missing", "size"), [("tempfile.tempdir", 1), ("sys.executable", SMALL_FILE_BYTES // 10)]
)
async def test_a_reader_that_cannot_run_on_its_host_fails_the_job(
    client, monkeypatch, tmp_path, missing, size
):
    monkeypatch.setattr(limits, "READER_CRASHES", 1)
    monkeypatch.setattr(missing, str(tmp_path / "missing"))
    job = await run(client, people(size))
    assert (job["state"], "on our side" in job["reason"]) == ("failed", True)


@pytest.mark.parametrize(
    ("table", "dry_run"), [("job_rows", False), ("job_rows", True), ("job_outcomes", True)]
)
async def test_a_file_is_read_again_if_a_crash_took_a_chunk(
    service, client, monkeypatch, table, dry_run
):
    keep, lost = reading.Reading._keep, []

    async def keep_and_lose_one(self, *statements):
        await keep(self, *statements)
        if not lost:
            lost.extend(await service.pool.fetch(f"DELETE FROM {table} RETURNING first"))

    monkeypatch.setattr(reading.Reading, "_keep", keep_and_lose_one)
    monkeypatch.setattr(limits, "READER_CRASHES", 1)
    monkeypatch.setattr(limits, "CHUNK_ROWS", 2)
    job = await run(client, people(5), dryRun=dry_run)
    assert (len(lost), job["counts"]) == (1, counts(applied=5))
    assert [row["outcome"] for row in await results(client, job)] == ["applied"] * 5


async def test_an_outage_as_a_file_is_deleted_is_no_error(service, client, monkeypatch, caplog):
    async def lose_the_database(*_):
        raise ConnectionResetError

    only_for_reading = SimpleNamespace(**vars(uploads) | {"discard": lose_the_database})
    monkeypatch.setattr(reading, "uploads", only_for_reading)
    assert (await run(client, people(1)))["counts"] == counts(applied=1)
    await eventually(lambda: service.pool.fetchval("SELECT count(*) = 0 FROM uploads"))
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
