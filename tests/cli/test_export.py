"""`onceward export`, and the files that commands write."""

import csv
import io
import os
import pty

import pytest

from onceward.cli.destination import save, save_new
from onceward.errors import Problem

LEADS = [
    {
        "firstName": '=HYPERLINK("http://example.com")',
        "lastName": "'t Hooft",
        "email": "ada@example.com",
        "phone": "+4930901820",
        "address": '4 Pine St\r\nUnit "2", Amherst',
        "servicesRequested": ["Trees, large; small", "-Edging"],
        "customFields": {"email": "not hers", "zip": "01002", "empty": "", " é ": "@x"},
    },
    {"firstName": " Bo ", "lastName": "007", "phone": "+14065550100"},
]


async def people_in(client):
    leads = (await client.get("/leads")).json()["data"]
    return [{name: lead[name] for name in LEADS[0]} for lead in leads]


@pytest.mark.parametrize("name", ["leads.csv", "leads.jsonl"])
async def test_export_then_import_gives_the_same_leads(onceward, service, client, name):
    for lead in LEADS:
        assert (await client.post("/leads", json=lead)).status_code == 201
    assert await onceward("export", "leads", name) == (0, "", f"Wrote 2 leads to {name}.\n")
    other = await service.client(workspace="other")
    await onceward.json("import", name, token=other.token)
    assert await people_in(other) == await people_in(client)


async def test_csv_on_standard_output_has_a_header_and_no_formula(onceward, client):
    _, empty, _ = await onceward("export", "leads")
    await client.post("/leads", json=LEADS[0])
    _, output, _ = await onceward("export", "leads")
    assert output.startswith(empty)
    [row] = csv.DictReader(io.StringIO(output))
    assert (row["firstName"][:2], row["phone"]) == ("'=", "'+4930901820")


async def test_a_refused_export_leaves_the_old_file(onceward, service):
    path = onceward.write("leads.csv", "yesterday's")
    token = (await service.client("passes:read")).token
    status, _, errors = await onceward("export", "leads", path, token=token)
    assert (status, "insufficient_scope" in errors) == (1, True)
    assert [each.read_text() for each in onceward.folder.iterdir()] == ["yesterday's"]


def test_a_new_file_that_breaks_off_leaves_nothing(tmp_path):
    def chunks():
        yield b"half"
        raise Problem("broken")

    with pytest.raises(Problem, match="broken"):
        save_new(chunks(), tmp_path / "failed.csv")
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_obeys_nothing_in_a_download(monkeypatch):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "w") as terminal:
        monkeypatch.setattr("sys.stdout", terminal)
        save([b"a\x1b[2J\rb\xc3", b"\xa9\n"], None)
        assert screen.read(100).decode().strip() == r"a\x1b[2J\rbé"
