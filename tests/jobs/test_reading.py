"""Reading a file when the worker's host, or PostgreSQL, lets the reader down."""

import pytest

from onceward.jobs import limits
from onceward.jobs.reading import SMALL_FILE_BYTES
from tests.jobs.helpers import people, run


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
