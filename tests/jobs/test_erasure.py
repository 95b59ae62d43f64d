"""An erased person leaves the rows of every job, and no job brings them back."""

import asyncio

from tests.jobs.helpers import HEADER, counts, data, ended, leads, results, run, undo, until, upload
from tests.service import eventually

ZOE = "Zoe,Zoe@example.com,(406) 555-0100\n"
BO = "Bo,bo@example.com,\n"
LATER = "2900-01-01T00:00Z"


async def erase_first_lead(client):
    await data(client.post(f"/leads/{(await leads(client))[0]['id']}/erase"))


async def stored(service):
    rows = await service.pool.fetch(
        """SELECT packed FROM job_rows UNION ALL SELECT packed FROM job_outcomes
           UNION ALL SELECT convert_to(jobs::text, 'UTF8') FROM jobs"""
    )
    return b"".join(packed for (packed,) in rows).lower()


async def test_applied_failed_pending_and_rehearsed_rows_all_lose_the_person(service, client):
    await run(client, HEADER + ZOE + BO)
    await data(client.patch(f"/leads/{(await leads(client))[0]['id']}", json={"phone": None}))
    titled = "Exported for zoe@example.com\n" + HEADER + "Zoe,zoe@example.com,12\n" + BO
    failed, dry = await run(client, titled), await run(client, titled, dryRun=True)
    pending = await upload(client, HEADER + ZOE + "Cy,cy@example.com,\n", startAt=LATER)
    await until(client, pending, lambda seen: seen["state"] == "scheduled")

    await erase_first_lead(client)
    assert b"zoe" not in await stored(service)
    assert b"555-0100" not in await stored(service)
    for job in (failed, dry):
        assert [row["cells"]["First name"] for row in await results(client, job)] == ["", "Bo"]
    await data(client.patch(f"/jobs/{pending['id']}", json={"startAt": None}))
    await ended(client, pending)
    assert [row["code"] for row in await results(client, pending)] == ["erased", None]


async def test_a_later_file_neither_brings_the_person_back_nor_keeps_them(service, client):
    first = await run(client, HEADER + ZOE)
    await erase_first_lead(client)
    for options in ({"dryRun": True}, {}):
        job = await run(client, HEADER + BO + ZOE, **options)
        assert [row["code"] for row in await results(client, job)] == [None, "erased"]
    assert (await undo(client, first))["counts"] == counts(failed=1)
    assert b"zoe" not in await stored(service)


async def test_another_persons_row_still_runs_though_it_shares_a_phone(service, client):
    await run(client, HEADER + "Zoe,,+1 406 555 0100\n")
    file = (
        HEADER
        + "Zoe,,406.555.0100\nZoe,wrong,406\u2013555\u20130100\nBo,bo@example.com,4065550100\n"
    )
    job = await upload(client, file, startAt=LATER)
    await until(client, job, lambda seen: seen["state"] == "scheduled")
    await erase_first_lead(client)
    assert b"zoe" not in await stored(service)
    await data(client.patch(f"/jobs/{job['id']}", json={"startAt": None}))
    assert (await ended(client, job))["counts"] == counts(applied=1, failed=2)


async def test_a_file_that_was_still_unread_loses_the_person_as_it_is_read(service, client):
    await run(client, HEADER + ZOE)
    erased = asyncio.Event()

    async def file():
        yield (HEADER + "Zoe,zoe@example.com,12\n").encode()
        await erased.wait()
        yield BO.encode()

    uploading = asyncio.create_task(upload(client, file(), startAt=LATER))
    await eventually(lambda: service.pool.fetchval("SELECT true FROM uploads WHERE sha256 = ''"))
    await erase_first_lead(client)
    erased.set()
    await until(client, await uploading, lambda seen: seen["counts"] == counts(pending=2))
    assert b"zoe" not in await stored(service)


async def test_a_row_with_a_mistyped_email_is_found_by_the_persons_phone(service, client):
    await run(client, HEADER + ZOE)
    await run(client, HEADER + "Zoe,zoe.example.com,406-555-0100\n")
    job = await upload(client, HEADER + "Bo,bo@example.com,4065550100\n", startAt=LATER)
    await until(client, job, lambda seen: seen["state"] == "scheduled")
    await erase_first_lead(client)
    assert b"zoe" not in await stored(service)
    await data(client.patch(f"/jobs/{job['id']}", json={"startAt": None}))
    assert (await ended(client, job))["counts"] == counts(applied=1)
    assert [lead["phone"] for lead in await leads(client)] == ["+14065550100"]
