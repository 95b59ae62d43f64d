import pytest

from onceward.access import workspaces
from tests.service import key

ADA = {"firstName": "Ada", "email": "ada@example.com", "phone": "(406) 555-0100"}


async def create(client, **fields):
    response = await client.post("/leads", json=ADA | fields)
    assert response.status_code == 201, response.text
    return response.json()["data"]


async def test_a_lead_is_created_and_read_back(client):
    lead = await create(client, custom_fields={"lot_size": "2 acres"})
    assert lead == {
        "id": lead["id"],
        "version": 1,
        "createdAt": lead["updatedAt"],
        "updatedAt": lead["createdAt"],
        "firstName": "Ada",
        "lastName": None,
        "email": "ada@example.com",
        "phone": "+14065550100",
        "address": None,
        "servicesRequested": [],
        "customFields": {"lot_size": "2 acres"},
    }
    read = await client.get(f"/leads/{lead['id']}")
    assert (read.json(), read.headers["etag"]) == ({"data": lead}, '"1"')


async def test_an_email_is_one_identity_whatever_its_case_and_spacing(client):
    lead = await create(client)
    again = await client.post("/leads", json={"email": " ADA@Example.com "})
    assert again.status_code == 409
    assert again.json()["error"]["code"] == "already_exists"
    assert again.json()["error"]["details"]["id"] == lead["id"]
    found = await client.get("/leads", params={"email": " Ada@example.COM"})
    assert found.json() == {"data": [lead], "nextCursor": None}


async def test_a_phone_is_the_identity_only_where_there_is_no_email(client):
    await create(client)
    await create(client, email="bo@example.com")
    await create(client, email=None)
    assert (await client.post("/leads", json={"phone": "+1 406 555 0100"})).status_code == 409


async def test_a_lead_needs_an_email_or_a_phone(client):
    response = await client.post("/leads", json={"firstName": "Ada", "email": " "})
    assert (response.status_code, list(response.json()["error"]["details"]["errors"])) == (
        400,
        ["email"],
    )
    lead = await create(client)
    cleared = await client.patch(f"/leads/{lead['id']}", json={"email": None, "phone": None})
    assert cleared.status_code == 400


@pytest.mark.parametrize("phone", ["12", "call me", "4.41E+11", "+1 111 111 1111"])
async def test_a_phone_that_cannot_be_dialled_is_refused(client, phone):
    response = await client.post("/leads", json={"phone": phone})
    assert (response.status_code, response.json()["error"]["code"]) == (422, "invalid_phone")


async def test_phones_are_read_in_the_workspaces_region(service, client):
    await workspaces.change(service.runtime, "acme", region="de")
    assert (await create(client, phone="030 901820"))["phone"] == "+4930901820"


async def test_patch_changes_what_is_sent_and_put_replaces_everything(client):
    lead = await create(client, customFields={"a": "1", "b": "2"})
    path = f"/leads/{lead['id']}"
    changes = {"lastName": "King", "phone": None, "customFields": {"a": None, "c": "3"}}
    patched = (await client.patch(path, json=changes)).json()["data"]
    assert (patched["firstName"], patched["lastName"], patched["phone"]) == ("Ada", "King", None)
    assert (patched["customFields"], patched["version"]) == ({"b": "2", "c": "3"}, 2)
    replaced = (await client.put(path, json={"email": "new@example.com"})).json()["data"]
    assert (replaced["firstName"], replaced["customFields"], replaced["version"]) == (None, {}, 3)
    assert replaced["createdAt"] == lead["createdAt"]
    await create(client)  # The old email is free again.


async def test_a_null_clears_a_list_or_a_map_as_it_does_any_field(client):
    nulls = {"servicesRequested": None, "customFields": None}
    lead = await create(client, servicesRequested=["Mowing"], customFields={"a": "1"})
    patched = (await client.patch(f"/leads/{lead['id']}", json=nulls)).json()["data"]
    for found in patched, await create(client, email="bo@example.com", **nulls):
        assert (found["servicesRequested"], found["customFields"]) == ([], {})


async def test_a_lead_is_found_by_any_spelling_that_would_have_made_it(client):
    lead = await create(client, email="josé@bücher.test")
    for email in "JOSÉ@bücher.test", "jose\u0301@bücher.test", "josé@xn--bcher-kva.test":
        assert (await client.get("/leads", params={"email": email})).json()["data"] == [lead]
    for email in "", "josé":
        assert (await client.get("/leads", params={"email": email})).json()["data"] == []


async def test_an_email_whose_domain_has_no_dot_is_refused(client):
    assert (await client.post("/leads", json={"email": "a.b@example"})).status_code == 400


async def test_if_match_guards_an_erasure(client):
    path = f"/leads/{(await create(client))['id']}/erase"
    assert (await client.post(path, headers={"If-Match": '"2"'})).status_code == 412
    assert (await client.post(path, headers={"If-Match": '"1"'})).status_code == 200


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("limit=1001", "limit: Input should be less than or equal to 1000"),
        ("cursor=null", "cursor: Should be the nextCursor of the page before"),
    ],
)
async def test_a_wrong_page_is_refused_with_its_cause(client, query, message):
    assert (await client.get(f"/leads?{query}")).json()["error"]["message"] == message


async def test_a_write_that_changes_nothing_keeps_the_version_and_is_still_logged(service, client):
    lead = await create(client)
    response = await client.patch(f"/leads/{lead['id']}", json={"firstName": "Ada"})
    assert (response.status_code, response.json()["data"]) == (200, lead)
    assert (await service.entries())[-1].type == "request.unchanged"


async def test_a_lead_cannot_take_the_email_of_another(client):
    ada, bo = await create(client), await create(client, email="bo@example.com")
    response = await client.patch(f"/leads/{bo['id']}", json={"email": ada["email"]})
    assert (response.status_code, response.json()["error"]["details"]["id"]) == (409, ada["id"])


@pytest.mark.parametrize(
    ("tag", "status"),
    [('"1"', 200), ("1", 200), ("*", 200), ('"7", "1"', 200), ('"2"', 412), ("x", 400)],
)
async def test_if_match_guards_a_change(client, tag, status):
    lead = await create(client)
    response = await client.patch(
        f"/leads/{lead['id']}", json={"lastName": "K"}, headers={"If-Match": tag}
    )
    assert response.status_code == status


async def test_a_deleted_lead_is_gone_and_its_delete_still_replays(client):
    lead = await create(client)
    path = f"/leads/{lead['id']}"
    deleted = await client.delete(path, headers=key("d"))
    assert deleted.json() == {"data": {"id": lead["id"], "deleted": True}}
    assert (await client.get(path)).status_code == (await client.delete(path)).status_code == 404
    assert (await client.delete(path, headers=key("d"))).content == deleted.content
    await create(client)


async def test_a_converted_lead_is_a_customer_who_gains_services(service, client):
    lead = await create(client, servicesRequested=["Mowing"])
    converted = await client.post(f"/leads/{lead['id']}/convert")
    customer = converted.json()["data"]
    assert (converted.status_code, customer["leadId"]) == (201, lead["id"])
    assert (await client.get(f"/leads/{lead['id']}")).status_code == 404
    assert (await client.get("/leads", params={"email": ADA["email"]})).json()["data"] == []

    more = ADA | {"servicesRequested": ["Mowing", "Edging"]}
    refused = await (await service.client("leads:write")).post("/leads", json=more)
    assert (refused.status_code, refused.json()["error"]["code"]) == (403, "customer_not_editable")
    for _ in range(2):
        added = await client.post("/leads", json=more)
        assert (added.status_code, added.json()["data"]["version"]) == (200, 2)
    [listed] = (await client.get("/customers")).json()["data"]
    assert listed["servicesRequested"] == ["Mowing", "Edging"]


async def test_lists_page_in_order_of_creation(client):
    made = [(await create(client, email=f"{n}@example.com"))["id"] for n in range(5)]
    seen, params = [], {"limit": 2}
    while params.get("cursor", True):
        page = (await client.get("/leads", params=params)).json()
        seen += [lead["id"] for lead in page["data"]]
        params["cursor"] = page["nextCursor"]
    assert seen == made
    assert (await client.get("/leads", params={"limit": 1001})).status_code == 400


async def test_a_workspace_sees_nothing_of_another(service, client):
    created = await client.post("/leads", json=ADA, headers=key("k"))
    path = f"/leads/{created.json()['data']['id']}"
    other = await service.client(workspace="other")
    assert (await other.get(path)).status_code == (await other.delete(path)).status_code == 404
    assert (await other.get(f"/requests/{created.headers['x-request-id']}")).status_code == 404
    assert (await other.get("/leads")).json()["data"] == []
    assert (await other.post("/leads", json=ADA, headers=key("k"))).status_code == 201


async def test_a_record_cannot_grow_past_its_limit(client):
    path = f"/leads/{(await create(client))['id']}"
    statuses = [
        (await client.patch(path, json={"customFields": {name: "x" * 250_000}})).status_code
        for name in "abc"
    ]
    assert statuses == [200, 200, 422]
