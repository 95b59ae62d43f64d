"""`onceward jobs`."""

import json

from tests.service import eventually

PEOPLE = "email\nada@example.com\nbo@example.com\nnobody\n"


async def job_in(client, state, **options):
    id_ = (await client.post("/jobs", content=PEOPLE, params=options)).json()["data"]["id"]

    async def reached():
        return (await client.get(f"/jobs/{id_}")).json()["data"]["state"] == state

    await eventually(reached)
    return id_


async def test_a_job_is_paused_rescheduled_resumed_cancelled_and_deleted(onceward, client):
    schedule = {"startAt": "2099-01-01T00:00", "perMinute": 5, "timeZone": "Asia/Tokyo"}
    id_ = await job_in(client, "scheduled", **schedule)
    assert f"onceward jobs resume {id_}" in (await onceward("jobs", "pause", id_))[1]

    changes = ("--hours", "09:00-17:00", "--clear", "per-minute")
    now = (await onceward.json("jobs", "reschedule", id_, *changes))["schedule"]
    assert (now["hours"], now["perMinute"], now["timeZone"]) == ("09:00-17:00", None, "Asia/Tokyo")

    assert "09:00-17:00 in Asia/Tokyo" in (await onceward("jobs", "resume", id_))[1]
    assert (await onceward.json("jobs", "cancel", id_))["state"] == "cancelled"
    [_, line] = (await onceward("jobs", "list"))[1].splitlines()
    assert (line.split()[0], line.split()[3]) == (id_, "cancelled")
    assert (await onceward.json("jobs", "delete", id_))["deleted"]


async def test_results_go_to_a_file_in_the_format_of_its_name(onceward, client):
    id_ = await job_in(client, "done")
    assert "2 applied, 0 duplicate, 1 failed" in (await onceward("jobs", "show", id_))[1]
    await onceward("jobs", "results", id_, "failed.jsonl", "--outcome", "failed")
    result = json.loads((onceward.folder / "failed.jsonl").read_bytes())
    assert (result["row"], result["cells"]) == (4, {"email": "nobody"})


async def test_undo_says_what_it_kept(onceward, client):
    id_ = await job_in(client, "done")
    edited = (await client.get("/leads")).json()["data"][0]["id"]
    await client.patch(f"/leads/{edited}", json={"firstName": "Ada"})

    status, output, _ = await onceward("jobs", "undo", id_, "--dry-run")
    assert (status, "would give 1 undone, 1 kept, 0 failed" in output) == (0, True), output
    assert len((await client.get("/leads")).json()["data"]) == 2

    status, output, _ = await onceward("jobs", "undo", id_)
    assert (status, "done: 1 undone, 1 kept, 0 failed" in output) == (0, True), output
    assert [lead["id"] for lead in (await client.get("/leads")).json()["data"]] == [edited]
    assert "To see its undo" in (await onceward("jobs", "show", id_))[1]


async def test_a_time_zone_without_a_name_is_asked_for_and_not_guessed(onceward, monkeypatch):
    monkeypatch.setenv("TZ", "ODD-5:17")
    status, _, errors = await onceward("import", "people.csv", "--hours", "09:00-17:00")
    assert (status, "--time-zone" in errors) == (1, True)
