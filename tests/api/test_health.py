from tests.domains.wallet import sell
from tests.service import key


async def test_health_counts_traffic_and_shows_the_queue_and_the_windows(service):
    client = await service.client(plan="standard")
    for headers in (key("k"), key("k"), {}):
        await client.post("/leads", json={"email": "ada@example.com"}, headers=headers)
    await (await service.client(workspace="other")).get("/me")
    health = (await client.get("/health")).json()["data"]
    sorts = ("writes", "replays", "refusals", "reads", "errors")
    assert [sum(minute[sort] for minute in health["activity"]) for sort in sorts] == [1, 1, 1, 0, 0]
    assert (health["queue"]["writes"], health["queue"]["workers"]) == (0, 1)
    assert {"name": "leads-created", "limit": 20, "used": 1} in health["windows"]
    assert {"name": "token-writes", "limit": 120, "used": 3} in health["windows"]
    assert [lag["entries"] for lag in health["projections"]] == [0, 0]

    await service.pool.execute("TRUNCATE states")
    health = (await client.get("/health")).json()["data"]
    assert health["projections"][0]["entries"] == health["position"] == 4


async def test_health_shows_how_far_a_report_in_use_trails(service, client):
    await service.pool.execute(
        "INSERT INTO tasks (name, runner, held_until) VALUES ('reports', 'another', 'infinity')"
    )
    await sell(client)
    health = (await client.get("/health")).json()["data"]
    assert health["projections"][1]["entries"] == health["position"]
