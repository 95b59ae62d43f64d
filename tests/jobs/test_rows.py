"""What becomes of each row."""

import csv
import io
import json
import uuid

import pytest

from onceward.jobs.limits import CHUNK_ROWS
from tests.jobs.helpers import (
    EXPECTED,
    HEADER,
    SAMPLES,
    count,
    counts,
    data,
    has,
    leads,
    people,
    results,
    run,
)
from tests.service import eventually, key


async def test_every_sample_gives_its_expected_result(service):
    for number, (name, expected) in enumerate(EXPECTED.items()):
        client = await service.client(workspace=f"sample-{number}", plan="standard")
        job = await run(client, (SAMPLES / name).read_bytes(), operation="create_lead")
        assert (job["state"], job["counts"]) == ("done", counts(**expected["counts"])), name
        for lead, wanted in zip(await leads(client), expected["leads"], strict=True):
            assert has(lead, wanted), name


async def test_a_bad_row_fails_alone_with_its_number_column_and_cause(client):
    file = "E-mail,Mobile\na@example.com,\nnot an email,\n\nb@example.com,12\nA@Example.com,\n"
    job = await run(client, file)
    rows = await results(client, job)
    assert [(row["row"], row["outcome"], row["code"]) for row in rows] == [
        (2, "applied", None),
        (3, "failed", "invalid_request"),
        (5, "failed", "invalid_phone"),
        (6, "duplicate", None),
    ]
    assert rows[1]["message"].startswith("E-mail: Not an email")
    assert rows[2]["message"].startswith("Mobile: ")
    assert rows[2]["cells"] == {"E-mail": "b@example.com", "Mobile": "12"}
    assert rows[3]["id"] == rows[0]["id"]
    assert job["failures"][1] == {
        "code": "invalid_phone", "column": "Mobile", "count": 1, "firstRow": 5
    }  # fmt: skip


async def test_failed_rows_once_corrected_import_as_they_are(client):
    job = await run(client, HEADER + "=1+1,wrong,+14065550100\nBo,bo@example.com,\n")
    failed = await client.get(f"/jobs/{job['id']}/results", params={"outcome": "failed"})
    [row] = csv.DictReader(io.StringIO(failed.content.decode("utf-8-sig")))
    assert row["First name"] == "'=1+1"
    again = await run(client, failed.content.replace(b",wrong,", b",al@example.com,"))
    assert again["counts"] == counts(applied=1)
    assert has((await leads(client))[1], {"firstName": "=1+1", "phone": "+14065550100"})


async def test_a_large_file_imported_again_adds_no_lead_and_no_event(service, client):
    size = 4 * CHUNK_ROWS + 1
    first = await run(client, people(size))
    entries = await service.entries("lead.")
    rows = await results(client, first)
    assert [(e.job, e.row, e.record_id, e.request_id) for e in entries] == [
        (first["id"], row["row"], row["id"], row["requestId"]) for row in rows
    ]
    assert len({row["requestId"] for row in rows}) == size
    before = await count(service, "entries")
    assert (await run(client, people(size)))["counts"] == counts(duplicate=size)
    assert [entry.type for entry in (await service.entries())[before:]] == ["job.created"]


async def test_an_update_keeps_what_an_empty_cell_would_clear(service, client):
    await run(
        client, HEADER + "Ada,a@example.com,4065550100\nBo,b@example.com,\nCy,c@example.com,\n"
    )
    await data(client.post(f"/leads/{(await leads(client))[2]['id']}/convert"), 201)
    file = HEADER + "Ava,a@example.com,\n,b@example.com,\nChanged,c@example.com,\n"
    assert (await run(client, file, onDuplicate="update"))["counts"] == counts(1, duplicate=2)
    assert has((await leads(client))[0], {"firstName": "Ava", "phone": "+14065550100"})
    assert len(await service.entries("lead.updated")) == 1
    assert not await service.entries("request.")


async def test_a_job_of_another_operation_names_its_records_in_a_column(client):
    await run(client, people(2))
    first, second = await leads(client)
    file = f"id,email\n{first['id']},new@example.com\n{second['id']},new@example.com\n"
    file += "x,y@example.com\n,z@example.com"
    rows = await results(client, await run(client, file, operation="update_lead"))
    assert [row["code"] for row in rows] == [None, "already_exists", "not_found", "invalid_request"]


async def test_a_row_and_its_rest_twin_share_a_permanent_key(client):
    kind = await data(client.post("/pass-types", json={"name": "Gift", "currency": "USD"}), 201)
    sale = {"passTypeId": kind["id"], "amount": 500}
    sold = await data(client.post("/passes", json=sale, headers=key(str(uuid.uuid4()))), 201)
    spends, (live, new) = f"/passes/{sold['id']}/spends", (str(uuid.uuid4()) for _ in range(2))
    spend = await data(client.post(spends, json={"amount": 100}, headers=key(live)), 201)
    lines = [(live.upper(), 100), (new, 50), (new, 50), (new, 51), ("7", 1), (uuid.uuid4(), 999)]
    file = "id,key,amount\n" + "".join(f"{sold['id']},{key_},{n}\n" for key_, n in lines)
    rows = await results(client, await run(client, file, operation="spend_pass_money"))
    assert [row["code"] or row["outcome"] for row in rows] == [
        "duplicate",
        "applied",
        "duplicate",
        "idempotency_key_reused_with_different_payload",
        "invalid_request",
        "insufficient_balance",
    ]
    assert rows[0]["id"] == spend["id"]
    twin = await client.post(spends, json={"amount": 50}, headers=key(new))
    assert twin.headers["original-request-id"] == rows[1]["requestId"]
    assert (await data(client.get(f"/passes/{sold['id']}")))["balance"] == 350


async def test_a_row_that_the_database_refuses_fails_alone(service, client):
    await service.pool.execute("ALTER TABLE states ADD CHECK (state NOT LIKE '%p3@%')")
    rows = await results(client, await run(client, people(8)))
    assert [row["code"] for row in rows] == [None] * 3 + ["internal_error"] + [None] * 4


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"Colour,Size\nred,3\n", "email"),
        (json.dumps([{"email": f"p{n}@example.com"} for n in range(2000)])[:-9], "JSON"),
    ],
    ids=["no usable column", "cut off at its end"],
)
async def test_a_file_that_cannot_be_read_fails_before_any_row(service, client, file, cause):
    job = await run(client, file)
    assert (job["state"], job["counts"]) == ("failed", counts())
    assert cause in job["reason"]
    assert job["file"] == ({"headers": ["Colour", "Size"]} if cause == "email" else None)
    assert not await leads(client)

    async def nothing_is_left():
        return not (await count(service, "job_rows") or await count(service, "uploads"))

    await eventually(nothing_is_left)


async def test_a_dry_run_reports_true_outcomes_and_writes_nothing(service, client):
    await run(client, people(2))
    file = people(CHUNK_ROWS) + "Eve,p5@example.com,\nEve,p5@example.com,\nEve,wrong,\n"
    before = [await count(service, table) for table in ("entries", "states", "receipts")]
    dry = await run(client, file, dryRun=True, onDuplicate="update")
    assert before == [await count(service, table) for table in ("entries", "states", "receipts")]
    assert dry["counts"] == counts(applied=CHUNK_ROWS - 1, duplicate=3, failed=1)
    assert dry["file"]["fields"]["email"] == ["Email"]
    assert dry["sample"][0]["fields"] == {"firstName": "Ada", "email": "p0@example.com"}
    real = await run(client, file, onDuplicate="update")
    foretold, found = await results(client, dry), await results(client, real)
    assert [row["outcome"] for row in foretold] == [row["outcome"] for row in found]
    assert [row["id"] for row in foretold[:3]] == [found[0]["id"], found[1]["id"], None]
    assert [job["id"] for job in await data(client.get("/jobs?dryRun=true"))] == [dry["id"]]
    assert dry["id"] not in [job["id"] for job in await data(client.get("/jobs"))]
