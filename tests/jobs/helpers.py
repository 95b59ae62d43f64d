"""Making jobs, and waiting for them."""

import json
from pathlib import Path

from tests.service import eventually

SAMPLES = Path(__file__).parents[1] / "files" / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())
HEADER = "First name,Email,Phone\n"


def has(record, wanted):
    return all(
        has(record[name], value) if isinstance(value, dict) else record.get(name) == value
        for name, value in wanted.items()
    )


def people(count, first=0, name="Ada"):
    return HEADER + "".join(f"{name},p{n}@example.com,\n" for n in range(first, first + count))


def counts(applied=0, duplicate=0, failed=0, pending=0):
    parts = {"applied": applied, "duplicate": duplicate, "failed": failed, "pending": pending}
    return {"total": sum(parts.values()), **parts}


async def data(response, status=200):
    response = await response
    assert response.status_code == status, response.text
    return response.json()["data"]


async def upload(client, file, **options):
    return await data(client.post("/jobs", content=file, params=options), 202)


async def until(client, job, check, seconds=30):
    async def look():
        seen = await data(client.get(f"/jobs/{job['id']}"))
        return check(seen) and seen

    return await eventually(look, seconds)


async def ended(client, job):
    return await until(client, job, lambda seen: seen["endedAt"])


async def run(client, file, **options):
    return await ended(client, await upload(client, file, **options))


async def undo(client, job, **options):
    undoing = await data(client.post(f"/jobs/{job['id']}/undo", params=options), 202)
    return await ended(client, undoing)


async def results(client, job, **options):
    response = await client.get(f"/jobs/{job['id']}/results", params={"format": "jsonl", **options})
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.splitlines()]


async def leads(client):
    return await data(client.get("/leads", params={"limit": 1000}))


async def count(service, table):
    return await service.pool.fetchval(f"SELECT count(*) FROM {table}")


async def pass_time(service, seconds):
    """Age the windows and the jobs' paces, as if this long had gone by."""
    await service.pool.execute(
        "UPDATE windows SET ends = ARRAY(SELECT at - $1 FROM unnest(ends) AS at)", seconds
    )
    await service.pool.execute(
        """UPDATE jobs SET due = now(), revision = revision + 1, pace = coalesce(jsonb_set(
               nullif(pace, '')::jsonb, '{due}',
               to_jsonb((nullif(pace, '')::jsonb ->> 'due')::timestamptz - $1 * interval '1 second')
           )::text, '')""",
        seconds,
    )
