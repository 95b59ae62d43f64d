"""Who may see and steer a job, and how long it is kept."""

from onceward.access import tokens
from onceward.jobs import limits, retention
from tests.jobs.helpers import (
    count,
    counts,
    data,
    ended,
    leads,
    people,
    results,
    run,
    undo,
    until,
    upload,
)

LATER = "2900-01-01T00:00Z"


async def code(response):
    return (await response).json()["error"]["code"]


async def test_controls_are_logged_and_a_cancelled_job_keeps_its_rows_pending(service, client):
    job = await upload(client, people(3), perMinute=1, name="three.csv", reference="r-1")
    await until(client, job, lambda seen: seen["counts"]["applied"])
    path = f"/jobs/{job['id']}"
    assert await code(client.delete(path)) == "job_not_ended"
    states = [
        (await data(client.post(f"{path}/{control}")))["state"]
        for control in ("pause", "pause", "resume", "cancel", "cancel")
    ]
    assert states == ["paused", "paused", "running", "cancelled", "cancelled"]
    assert await code(client.post(f"{path}/resume")) == "job_ended"
    assert [row["outcome"] for row in await results(client, job)] == ["applied", *["pending"] * 2]
    assert [row["row"] for row in await results(client, job, outcome="pending", limit=1)] == [3]
    assert await data(client.get("/jobs?state=running")) == []
    assert await data(client.get("/jobs?reference=r-2")) == []
    [listed] = await data(client.get("/jobs?state=cancelled&reference=r-1"))
    assert (listed["name"], listed["counts"]) == ("three.csv", counts(applied=1, pending=2))

    await data(client.delete(path))
    assert await code(client.get(path)) == "not_found"
    assert await count(service, "job_rows") == await count(service, "job_outcomes") == 0
    assert len(await leads(client)) == 1
    assert [entry.type for entry in await service.entries("job.")] == [
        f"job.{what}" for what in ("created", "paused", "resumed", "cancelled", "deleted")
    ]


async def test_a_job_whose_token_dies_pauses_and_goes_on_as_whoever_resumes_it(service, client):
    owner = await service.client("leads:write")
    job = await upload(owner, people(2), startAt=LATER)
    await tokens.revoke(service.runtime, owner.token_id)
    await data(client.patch(f"/jobs/{job['id']}", json={"startAt": None}))
    paused = await until(client, job, lambda seen: seen["state"] == "paused")
    assert "revoked" in paused["reason"]
    assert paused["counts"] == counts(pending=2)
    await data(client.post(f"/jobs/{job['id']}/resume"))
    assert (await ended(client, job))["runsAs"] == client.token_id
    assert {entry.token for entry in await service.entries("lead.")} == {client.token_id}


async def test_a_job_is_seen_by_its_creator_and_its_domains_readers_only(service):
    owner, writer = await service.client("leads:write"), await service.client("leads:write")
    reader, stranger = await service.client("leads:read"), await service.client(workspace="other")
    path = f"/jobs/{(await upload(owner, people(1), startAt=LATER))['id']}"
    for client, status, listed in [
        (owner, 200, 1),
        (reader, 200, 1),
        (writer, 403, 0),
        (stranger, 404, 0),
    ]:
        assert (await client.get(path)).status_code == status
        assert (await client.get(f"{path}/results")).status_code == status
        assert len(await data(client.get("/jobs"))) == listed
    assert await code(reader.post(f"{path}/pause")) == "insufficient_scope"
    assert await code(stranger.post(f"{path}/pause")) == "not_found"
    await data(writer.post(f"{path}/pause"))
    await data(writer.post(f"{path}/resume"))
    assert await code(writer.get(f"{path}/results")) == "insufficient_scope"
    assert await data(writer.get("/jobs")) == []


async def test_an_undo_shows_cells_only_to_those_who_may_see_the_job_that_it_undoes(service):
    owner, writer = await service.client("leads:write"), await service.client("leads:write")
    job = await run(owner, people(1))
    for client, sees in [(owner, True), (await service.client(), True), (writer, False)]:
        undone = await undo(client, job, dryRun=True)
        assert (undone["counts"], bool(undone["file"])) == (counts(applied=1), sees)
        for format_ in ("csv", "jsonl"):
            shown = await client.get(f"/jobs/{undone['id']}/results", params={"format": format_})
            assert ("applied" in shown.text, "p0@example.com" in shown.text) == (True, sees)


async def test_a_sensitive_job_waits_for_its_approval_with_its_file(service, client):
    job = await run(client, people(2))
    agent = await service.client("leads:write", needs_approval=True)
    file = "id\n" + (await leads(client))[0]["id"]
    assert (await run(agent, file, operation="delete_lead", dryRun=True))["counts"] == counts(1)
    assert "approval" in await data(agent.post(f"/jobs/{job['id']}/undo"), 202)
    approval = (await upload(agent, file, operation="delete_lead"))["approval"]
    assert len(await leads(client)) == 2
    outlasts = "SELECT bool_and(expires > $1::text::timestamptz) FROM uploads WHERE held"
    assert await service.pool.fetchval(outlasts, approval["expiresAt"])
    await data(client.post(f"/approvals/{approval['id']}/approve"))
    deleting = await data(agent.post(f"/approvals/{approval['id']}/run"), 202)
    assert (await ended(agent, deleting))["counts"] == counts(applied=1)
    assert len(await leads(client)) == 1


async def test_a_job_is_kept_for_30_days_past_its_end(service, client):
    old, recent = await run(client, people(1)), await run(client, people(1))
    waiting = await upload(client, people(1), startAt=LATER)
    await until(client, waiting, lambda seen: seen["state"] == "scheduled")
    age = "UPDATE jobs SET ended_at = now() - $2 * interval '1 day' WHERE id = $1"
    await service.pool.executemany(age, [(old["id"], 30.01), (recent["id"], 29.99)])
    while await retention.delete_jobs(service.runtime):
        pass
    assert [job["id"] for job in await data(client.get("/jobs"))] == [waiting["id"], recent["id"]]
    assert await count(service, "jobs") == await count(service, "job_rows") == 2


async def test_a_workspace_has_only_so_many_unfinished_jobs(client, monkeypatch):
    monkeypatch.setattr(limits, "UNFINISHED_JOBS", 1)
    job = await upload(client, people(1), startAt=LATER)
    assert await code(client.post("/jobs", content=people(1))) == "too_many_jobs"
    await data(client.post(f"/jobs/{job['id']}/cancel"))
    await upload(client, people(1))
