"""Taking a job back."""

from dataclasses import replace

from onceward.domain import Context
from onceward.domains.leads import Lead, WholeLead, replace_lead
from tests.jobs.helpers import (
    HEADER,
    count,
    counts,
    data,
    leads,
    people,
    results,
    run,
    undo,
    until,
    upload,
)


async def names(client):
    return [lead["firstName"] for lead in await leads(client)]


async def test_undo_restores_removes_and_keeps_what_was_edited_since(service, client):
    await run(client, people(2, name="Old"))
    job = await run(client, people(4, name="New") + "Bad,wrong,\n", onDuplicate="update")
    for lead in (await leads(client))[1:3]:
        await data(client.patch(f"/leads/{lead['id']}", json={"firstName": "Edited"}))

    entries = await count(service, "entries")
    dry = await undo(client, job, dryRun=True)
    assert await count(service, "entries") == entries
    real = await undo(client, job)
    assert dry["counts"] == real["counts"] == counts(applied=2, failed=2)
    assert [(row["row"], row["code"]) for row in await results(client, real)] == [
        (2, None), (3, "changed_since"), (4, "changed_since"), (5, None),
    ]  # fmt: skip
    assert await names(client) == ["Old", "Edited", "Edited"]
    assert (await data(client.get(f"/jobs/{job['id']}")))["undoneBy"] == real["id"]
    assert (await undo(client, job))["counts"] == counts(duplicate=2, failed=2)


async def test_a_lead_that_a_job_created_and_then_updated_is_removed(client):
    file = HEADER + "One,a@example.com,\nTwo,a@example.com,\n"
    job = await run(client, file, onDuplicate="update")
    assert (await undo(client, job))["counts"] == counts(applied=1, duplicate=1)
    assert await names(client) == []


async def test_jobs_can_be_undone_one_after_another_from_the_last(client):
    jobs = [await run(client, people(1, name=name), onDuplicate="update") for name in "ABC"]
    for job, left in zip(reversed(jobs), (["B"], ["A"], []), strict=True):
        await undo(client, job)
        assert await names(client) == left


async def test_a_rule_with_two_events_takes_back_one_job(service, client, monkeypatch):
    def restore(lead: Lead, command: WholeLead, context: Context):
        return [*replace_lead(lead, command, context), *replace_lead(lead, command, context)]

    operation = service.runtime.catalog.operations["create_lead"]
    monkeypatch.setattr(operation, "importing", replace(operation.importing, restore=restore))
    jobs = [await run(client, people(1, name=name), onDuplicate="update") for name in "ABC"]
    for job, left in zip(reversed(jobs), (["B"], ["A"], []), strict=True):
        assert (await undo(client, job))["counts"] == counts(applied=1)
        assert await names(client) == left


async def test_undo_cancels_a_running_job_and_is_not_paced(service):
    client = await service.client(plan="standard")
    job = await upload(client, people(50))
    await until(client, job, lambda seen: seen["counts"]["applied"] == 16)
    undone = await undo(client, job)
    assert undone["counts"] == counts(applied=16)
    assert (await data(client.get(f"/jobs/{job['id']}")))["state"] == "cancelled"
    assert await names(client) == []
    refused = await client.post(f"/jobs/{undone['id']}/undo")
    assert refused.json()["error"]["code"] == "not_undoable"


async def test_the_log_explains_all_that_jobs_and_their_undoing_left(service, client):
    await run(client, people(2))
    await undo(client, await run(client, people(3, name="New"), onDuplicate="update"))
    status, output, errors = await service.command("projections", "check", "--workspace", "acme")
    assert status == 0, output + errors
