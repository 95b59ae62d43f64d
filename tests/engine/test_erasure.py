import asyncio
import uuid

from onceward import rebuilding
from onceward.local.programs import postgres_program
from onceward.projections import replay
from onceward.projections.receipts import ERASED
from tests.audit.logs import verify
from tests.engine import club
from tests.service import eventually, key

ZELDA = {
    "firstName": "Zelda",
    "lastName": "Quixote",
    "email": "zquixote@example.com",
    "phone": "+14065550177",
    "address": "9 Windmill Row",
    "customFields": {"note": "tilts"},
}
TRACES = ["Zelda", "Quixote", "zquixote", "zq-old", "5550177", "Windmill", "tilts"]


async def made(client, path, body=None, headers=None):
    response = await client.post(path, json=body, headers=headers or key(str(uuid.uuid4())))
    assert response.is_success, response.text
    return response.json()["data"]


async def imported(client, text):
    job = (await client.post("/jobs?operation=create_lead", content=text)).json()["data"]

    async def done():
        return (await client.get(f"/jobs/{job['id']}")).json()["data"]["state"] == "done"

    await eventually(done)
    return (await client.get(f"/jobs/{job['id']}/results?format=csv")).text


async def dump(service):
    process = await asyncio.create_subprocess_exec(
        postgres_program("pg_dump"), service.options["database_url"], stdout=asyncio.subprocess.PIPE
    )
    return (await process.communicate())[0].decode()


async def test_after_an_erasure_a_dump_holds_nothing_of_the_person_and_all_else_stands(
    service, client
):
    bystander = await made(client, "/leads", {"email": "sancho@example.com"})
    deleted = await made(client, "/leads", ZELDA)
    await client.delete(f"/leads/{deleted['id']}")
    lead = await made(client, "/leads", ZELDA | {"email": "zq-old@example.com"}, key("create"))
    await client.patch(f"/leads/{lead['id']}", json={"email": ZELDA["email"]})
    await client.post("/leads", json=ZELDA, headers=key("refused"))
    await imported(client, "email,last name\nzquixote@example.com,Quixote\n")
    agent = await service.client(needs_approval=True)
    approval = (await agent.delete(f"/leads/{lead['id']}")).json()["data"]["approval"]
    customer = await made(client, f"/leads/{lead['id']}/convert")
    pass_type = await made(client, "/pass-types", {"name": "Gift", "currency": "USD"})
    sale = {"passTypeId": pass_type["id"], "amount": 500, "customerId": customer["id"]}
    pass_ = await made(client, "/passes", sale)
    await made(client, f"/passes/{pass_['id']}/spends", {"amount": 120})
    analytics = (await client.get("/analytics/pass-money")).json()
    assert "Windmill" in await dump(service)

    erasure = await made(client, f"/customers/{customer['id']}/erase")
    assert set(erasure["records"]) == {customer["id"], lead["id"], deleted["id"], approval["id"]}

    async def all_is_as_it_should_be():
        text = await dump(service)
        assert [t for t in TRACES if t in text or t.encode().hex() in text] == []
        for name, body in (("create", ZELDA | {"email": "zq-old@example.com"}), ("refused", ZELDA)):
            retried = await client.post("/leads", json=body, headers=key(name))
            assert (retried.status_code, retried.json()["error"]["code"]) == (410, "erased")
        assert (await client.get(f"/customers/{customer['id']}")).status_code == 404
        assert (await client.get("/leads")).json()["data"] == [bystander]
        assert (await client.get(f"/passes/{pass_['id']}")).json()["data"]["balance"] == 380
        assert (await client.get("/analytics/pass-money")).json() == analytics
        await verify(client)

    await all_is_as_it_should_be()
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []
    await service.pool.execute("TRUNCATE states, unique_values, former_values, receipts")
    await rebuilding.run(service.runtime, "acme", mend=True)
    await all_is_as_it_should_be()

    results = await imported(client, "email\nZQuixote@example.com\nzq-old@example.com\n")
    assert results.count(",failed,,erased,") == 2
    assert (await client.post("/leads", json=ZELDA)).status_code == 201


async def test_an_email_that_is_now_somebody_elses_is_left_to_them(service, client):
    typo = await made(client, "/leads", {"email": "sancho@example.com"})
    await client.patch(f"/leads/{typo['id']}", json={"email": ZELDA["email"]})
    sancho = await made(client, "/leads", {"email": "sancho@example.com"})
    assert (await made(client, f"/leads/{typo['id']}/erase"))["records"] == [typo["id"]]
    await client.delete(f"/leads/{sancho['id']}")
    assert ",applied," in await imported(client, "email\nsancho@example.com\n")


async def test_erasing_twice_is_harmless_and_erasing_nobody_is_404(service, client):
    path = f"/leads/{(await made(client, '/leads', ZELDA))['id']}/erase"
    first = await made(client, path, headers=key("erase"))
    assert (first["entries"], (await made(client, path))["entries"]) == (1, 0)
    assert await made(client, path, headers=key("erase")) == first
    assert (await client.post(path.replace("/leads/", "/customers/"))).status_code == 404
    assert (await (await service.client("leads:write")).post(path)).status_code == 403


async def test_a_key_that_expired_and_was_used_again_keeps_its_new_answer(service, client):
    lead = await made(client, "/leads", ZELDA, key("k"))
    await service.pool.execute("UPDATE receipts SET expires = now()")
    sancho = await made(client, "/leads", {"email": "sancho@example.com"}, key("k"))
    await made(client, f"/leads/{lead['id']}/erase")
    assert await made(client, "/leads", {"email": "sancho@example.com"}, key("k")) == sancho


async def test_an_erasure_during_a_rebuild_is_not_undone_by_it(service, client, monkeypatch):
    lead = await made(client, "/leads", ZELDA, key("k"))
    catch_up = replay.Replay.catch_up

    async def then_erase(*arguments):
        await catch_up(*arguments)
        monkeypatch.undo()
        assert (await client.post(f"/leads/{lead['id']}/erase")).status_code == 200

    monkeypatch.setattr(replay.Replay, "catch_up", then_erase)
    assert (await rebuilding.run(service.runtime, "acme", mend=True)).examples == []
    assert await service.pool.fetchval("SELECT array_agg(sealed) FROM receipts") == [ERASED]


async def test_a_held_request_to_create_the_person_is_erased_too_and_nobody_elses(start):
    service = await start(domains=[club.domain])
    client, agent = await service.client(), await service.client(needs_approval=True)
    hers = await made(agent, "/members", {"email": "ZQuixote@example.com", "cardNumber": "1"})
    his = await made(agent, "/members", {"email": "sancho@example.com", "cardNumber": "2"})
    member = await made(client, "/members", {"email": ZELDA["email"], "cardNumber": "3"})
    await made(client, f"/members/{member['id']}/erase")
    assert "quixote" not in (await dump(service)).lower()
    for held, status in ((hers, 410), (his, 201)):
        path = f"/approvals/{held['approval']['id']}"
        await made(client, f"{path}/approve")
        assert (await agent.post(f"{path}/run")).status_code == status
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []


async def test_a_value_that_passed_to_somebody_else_leaves_nothing_for_a_rebuild_to_change(start):
    service = await start(domains=[club.domain])
    client = await service.client()
    earlier = await made(client, "/members", {"email": ZELDA["email"], "cardNumber": "1"})
    await client.delete(f"/members/{earlier['id']}")
    sancho = await made(client, "/members", {"email": "sancho@example.com", "cardNumber": "1"})
    member = await made(client, "/members", {"email": ZELDA["email"], "cardNumber": "2"})
    erasure = await made(client, f"/members/{member['id']}/erase")
    assert set(erasure["records"]) == {member["id"], earlier["id"]}
    assert (await client.get("/members")).json()["data"] == [sancho]
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []


async def test_erasing_a_record_spares_whoever_has_only_one_of_its_values_now(start):
    service = await start(domains=[club.domain])
    client = await service.client()
    gone = await made(client, "/members", {"email": ZELDA["email"], "cardNumber": "1"})
    await client.delete(f"/members/{gone['id']}")
    sancho = await made(client, "/members", {"email": "sancho@example.com", "cardNumber": "1"})
    assert (await made(client, f"/members/{gone['id']}/erase"))["records"] == [gone["id"]]
    assert (await client.get("/members")).json()["data"] == [sancho]
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []


async def test_an_erasure_that_ran_by_approval_is_rebuilt_and_replayed_alike(service, client):
    lead, agent = await made(client, "/leads", ZELDA), await service.client(needs_approval=True)
    held = await made(agent, f"/leads/{lead['id']}/erase")
    path = f"/approvals/{held['approval']['id']}"
    await made(client, f"{path}/approve")
    erasure = await made(agent, f"{path}/run")
    assert lead["id"] in erasure["records"]
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []
    assert await made(agent, f"{path}/run") == erasure
    assert (await verify(client)).erasures[0].token == agent.token_id
