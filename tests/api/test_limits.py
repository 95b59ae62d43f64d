import asyncio
import random
from collections import Counter

from onceward.access import workspaces
from onceward.windows import Demand, Limit
from tests.service import key


async def seconds_pass(service, seconds):
    await service.pool.execute(
        "UPDATE windows SET ends = ARRAY(SELECT e - $1 FROM unnest(ends) AS e)", seconds
    )


def quota(response):
    return int(response.headers["ratelimit-limit"]), int(response.headers["ratelimit-remaining"])


def lead(n):
    return {"email": f"{n}@example.com"}


async def test_every_answer_reports_the_tightest_window_that_it_counts_in(service):
    client = await service.client(plan="standard")
    me = await client.get("/me")
    assert me.json()["data"]["rateLimit"] == {"limit": 600, "remaining": 599, "reset": 60}
    assert (quota(me), me.headers["ratelimit-reset"]) == ((600, 599), "60")
    assert quota(await client.post("/leads", json=lead(1), headers=key("k"))) == (20, 19)
    assert quota(await client.post("/leads", json=lead(1), headers=key("k"))) == (120, 118)
    assert quota(await client.post("/leads", json=lead(1))) == (120, 117)
    assert quota(await client.post("/leads", json=lead(2))) == (20, 18)
    assert quota(await client.get("/nowhere")) == (600, 594)


async def test_a_tokens_limit_is_exact_across_ingresses_and_spares_other_tokens(start):
    service = await start(ingresses=2)
    first, other = await service.client(), await service.client()
    second = await service.client_with(first.token, ingress=1)
    await workspaces.change(service.runtime, "acme", limits={"token-requests": 25})
    responses = await asyncio.gather(*((first, second)[n % 2].get("/me") for n in range(60)))
    assert Counter(response.status_code for response in responses) == {200: 25, 429: 35}
    assert sorted(quota(r)[1] for r in responses if r.status_code == 200) == list(range(25))
    assert {r.json()["error"]["code"] for r in responses if r.is_error} == {"too_many_requests"}
    assert (await other.get("/me")).status_code == 200


async def test_a_stopped_request_uses_up_no_window_and_stores_nothing(service, client):
    await workspaces.change(
        service.runtime, "acme", limits={"workspace-writes": 1, "token-requests": 5}
    )
    await client.post("/leads", json=lead(1))
    for _ in range(6):
        stopped = await client.post("/leads", json=lead(2), headers=key("k"))
        assert stopped.json()["error"]["code"] == "workspace_rate_limited"
    assert quota(await client.get("/me")) == (5, 3)
    await seconds_pass(service, int(stopped.headers["retry-after"]))
    made = await client.post("/leads", json=lead(2), headers=key("k"))
    assert (made.status_code, "idempotent-replayed" in made.headers) == (201, False)


async def test_the_window_slides_and_retry_after_is_just_enough(service, client):
    await workspaces.change(service.runtime, "acme", limits={"leads-created": 2})
    await client.post("/leads", json=lead(1))
    await seconds_pass(service, 40)
    await client.post("/leads", json=lead(2))
    wait = int((await client.post("/leads", json=lead(3), headers=key("k"))).headers["retry-after"])
    assert 10 < wait <= 20
    await seconds_pass(service, wait)
    assert (await client.post("/leads", json=lead(3), headers=key("k"))).status_code == 201
    assert (await client.post("/leads", json=lead(4))).status_code == 429


async def test_past_thirty_failures_bad_tokens_get_429_and_good_ones_still_work(service, client):
    bad = await service.client_with("ow_wrong")
    responses = [
        await bad.get("/me", headers={"X-Forwarded-For": f"10.0.0.{n}"}) for n in range(33)
    ]
    assert [response.status_code for response in responses] == [401] * 30 + [429] * 3
    assert (await client.get("/me")).status_code == 200
    await service.apps[0].gateway.tracer.flush()
    assert await service.pool.fetchval("SELECT count(*) FROM traces WHERE workspace = 0") == 30


async def test_a_forwarded_address_is_believed_from_a_named_proxy(start):
    bad = await (await start(workers=0, trusted_proxies="127.0.0.1")).client_with("ow_wrong")
    for _ in range(31):
        last = await bad.get("/me", headers={"X-Forwarded-For": "192.0.2.1"})
    others = [await bad.get("/me", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in (2, 3)]
    assert last.status_code == 429
    assert 401 in [response.status_code for response in others]


async def test_windows_agree_with_a_list_of_hits(start):
    service, rng = await start(ingresses=0, workers=0), random.Random(7)
    limits = [Limit("narrow/1", 9), Limit("wide/1", 14)]
    hits, now = {limit: [] for limit in limits}, 0
    for _ in range(150):
        # No sum of these steps is just under a minute, so the test's own running time is no matter.
        now += (step := rng.choice([0, 0, 15, 30, 75]))
        await seconds_pass(service, step)
        groups = [(rng.sample(limits, rng.randint(1, 2)), rng.randint(1, 6)) for _ in range(2)]
        demand = Demand()
        for own, wanted in groups:
            demand.add(1, own, wanted)
        for (own, wanted), grant in zip(groups, await demand.take(service.pool), strict=True):
            room = min(limit.size - sum(now - at < 60 for at in hits[limit]) for limit in own)
            assert (grant.hits, grant.room) == (min(wanted, room), room)
            for limit in own:
                hits[limit] += [now] * grant.hits
            if grant.hits < wanted:
                frees_at = max(hits[k][-k.size] + 60 for k in own if len(hits[k]) >= k.size)
                assert frees_at - now - 10 <= grant.reset <= frees_at - now
