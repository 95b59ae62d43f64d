"""`onceward import`, as a person or a script runs it."""

import asyncio
import csv
import os
import pty
import shlex
import shutil
import signal
from contextlib import suppress

from tests.jobs.helpers import EXPECTED, SAMPLES, has, leads

PEOPLE = "Name,E-mail,Source\nAda King,ada@example.com,fair\nBo Li,bo@example.com,web\n"
LATER = ("--start-at", "2099-01-01T09:00")


async def test_every_sample_gives_its_expected_result(onceward, service):
    clients = [await service.client(workspace=f"sample-{n}") for n in range(len(EXPECTED))]

    async def check(client, name, expected):
        shutil.copy(SAMPLES / name, onceward.folder)
        status = int(expected["counts"]["failed"] > 0)
        job = await onceward.json("import", name, status=status, token=client.token)
        assert has(job["counts"], expected["counts"]), name
        for lead, wanted in zip(await leads(client), expected["leads"], strict=True):
            assert has(lead, wanted), name

    await asyncio.gather(*map(check, clients, EXPECTED, EXPECTED.values()))


async def test_failed_rows_import_once_corrected_and_no_file_is_overwritten(onceward, client):
    text = "Who;Mail\nAda;ada@example.com\n=1+1;nobody\nCy;cy.example.com\n"
    source = onceward.write("my leads.csv", text)
    options = ("--map", "firstName=Who", "--separator", "semicolon")
    status, output, errors = await onceward("import", source.name, *options)
    assert (status, errors) == (1, "")
    assert "firstName  <- Who" in output
    assert "1 applied, 0 duplicate, 2 failed" in output
    assert "2  invalid_request, as in row 3: Mail: Not an email address" in output

    failed = onceward.folder / "my leads.failed.csv"
    rows = list(csv.DictReader(failed.read_text("utf-8-sig").splitlines()))
    assert [(row["row"], row["Who"]) for row in rows] == [("3", "'=1+1"), ("4", "Cy")]
    failed.write_text(corrected := failed.read_text().replace("nobody", "bo@example.com"))
    status, output, _ = await onceward(*shlex.split(output.splitlines()[-1])[1:])
    assert (status, "my leads.failed-2.csv" in output) == (1, True)
    assert [lead["firstName"] for lead in await leads(client)] == ["Ada", "=1+1"]
    assert (source.read_text(), failed.read_text()) == (text, corrected)


async def test_ctrl_c_leaves_the_job_and_the_same_command_attaches_to_it(onceward, client):
    onceward.write("people.csv", PEOPLE)
    first = await onceward.spawn("import", "people.csv", *LATER)
    await first.stdout.readuntil(b"from Thu 2099-01-01 09:00 MST")
    first.send_signal(signal.SIGINT)
    assert b"goes on without this command" in (await first.communicate())[1]
    [job] = (await client.get("/jobs")).json()["data"]
    assert (first.returncode, job["state"]) == (130, "scheduled")

    again = await onceward.spawn("import", "people.csv", *LATER)
    await again.stderr.readuntil(f"Attached to job {job['id']}".encode())
    await client.patch(f"/jobs/{job['id']}", json={"startAt": None})
    assert f"Job {job['id']} is done: 2 applied" in (await again.communicate())[0].decode()
    assert again.returncode == 0


async def test_a_paused_job_is_not_waited_for(onceward, client):
    onceward.write("people.csv", PEOPLE)
    following = await onceward.spawn("import", "people.csv", *LATER)
    await following.stdout.readuntil(b"Following job")
    [job] = (await client.get("/jobs")).json()["data"]
    await client.post(f"/jobs/{job['id']}/pause")
    assert f"onceward jobs resume {job['id']}" in (await following.communicate())[0].decode()
    assert following.returncode == 1
    assert (await onceward.json("import", "people.csv", "--no-wait", status=1))["id"] == job["id"]


async def test_the_same_file_after_its_job_has_ended_is_a_new_job(onceward, service):
    with onceward.write("people.csv", PEOPLE).open() as piped:
        first = await onceward.json("import", "-", stdin=piped)
    second = await onceward.json("import", "people.csv")
    assert (first["reference"], first["id"] != second["id"]) == (second["reference"], True)
    assert (second["counts"]["duplicate"], len(await service.entries("lead."))) == (2, 2)


async def test_a_dry_run_reports_in_any_locale_and_writes_nothing(onceward, service, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    onceward.write("people.csv", PEOPLE + "Zoë,nobody,web\n")
    before = await service.entries()
    status, output, _ = await onceward("import", "people.csv", "--dry-run")
    assert "would give 2 applied, 0 duplicate, 1 failed" in output
    assert "email=ada@example.com" in output
    assert r"firstName=Zo\xeb" in output
    assert (status, await service.entries()) == (1, before)
    assert [path.name for path in onceward.folder.iterdir()] == ["people.csv"]


async def test_a_slow_job_names_its_window_and_a_command_that_raises_it(onceward, service):
    token = (await service.client(workspace="small", plan="standard")).token
    onceward.write("many.csv", "email\n" + "".join(f"p{n}@example.com\n" for n in range(500)))
    status, output, _ = await onceward("import", "many.csv", "--no-wait", token=token)
    assert (status, "jobs get 16 of the workspace's 20 a minute" in output) == (0, True)
    assert "It should finish in about 3" in output

    advice = next(line for line in output.splitlines() if "--limit" in line)
    changed = await onceward.json(*shlex.split(advice)[1:], token=None)
    assert changed["limits"] == {"leads-created": 200}


async def test_what_cannot_be_imported_says_why(onceward, client):
    onceward.write("people.csv", PEOPLE)
    os.truncate(onceward.write("huge.csv", ""), 2**30 + 1)
    causes = {
        "missing.csv": "cannot read missing.csv: No such file",
        ".": "Is a directory",
        "huge.csv": "over 1 GB",
        "people.csv --per-minute 0": "--per-minute: ",
        "people.csv --failed-rows nowhere/failed.csv": "a folder that can be written",
        "people.csv --map email=Nope": 'the columns are "Name", "E-mail", "Source"',
    }
    ends = await asyncio.gather(*(onceward("import", *line.split()) for line in causes))
    for (status, _, errors), cause in zip(ends, causes.values(), strict=True):
        assert (status, cause in errors, "Traceback" in errors) == (1, True, False), errors
    assert await leads(client) == []


async def test_a_terminal_gets_a_bar_and_none_of_the_files_control_characters(onceward):
    onceward.write("people.csv", "email,[bold]\x1b]0;title\x07\nada@example.com,\x1b[2J\n")
    ours, theirs = pty.openpty()
    process = await onceward.spawn("import", "people.csv", stdout=theirs, stderr=theirs)
    os.close(theirs)

    def read():
        seen = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                seen += chunk
        return seen.decode()

    screen = await asyncio.to_thread(read)
    assert await process.wait() == 0
    assert "Uploading" in screen
    assert "[bold]" in screen
    assert "\x1b]0" not in screen
