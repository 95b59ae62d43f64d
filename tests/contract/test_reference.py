"""The OpenAPI documents, and the page that shows them."""

import shutil

import pytest
import schemathesis
from playwright.async_api import async_playwright, expect

from tests.contract.ways import REST

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def document(shared, path):
    return (await (await shared.client_with(None, "")).get(path)).raise_for_status().json()


@pytest.mark.parametrize("way", REST, ids=str)
async def test_a_dialects_document_is_valid_and_has_every_operation(shared, way):
    found = await document(shared, f"{way.root}/v1/openapi.json")

    schemathesis.openapi.from_dict(found).validate()
    assert found["servers"] == [{"url": f"{way.root}/v1"}]
    operations = {op["operationId"]: op for ops in found["paths"].values() for op in ops.values()}
    assert operations.keys() == shared.registry.endpoints.keys()
    assert operations["add_note"]["security"] == [{"token": ["notes:write"]}]
    upload = operations["create_job"]
    assert list(upload["requestBody"]["content"]) == ["application/octet-stream"]
    assert {"rows", "dryRun"} & {p["name"] for p in upload["parameters"]} == {"dryRun"}
    for name in "delete_lead", "erase_lead", "create_job", "resume_job", "undo_job":
        assert "/Held" in str(operations[name]["responses"]["202"])
    for name in "pause_job", "cancel_job":
        assert "/Held" not in str(operations[name])
    successes = {
        "create_lead": ["200", "201"],
        "update_lead": ["200"],
        "delete_lead": ["200", "202"],
        "spend_pass_money": ["201"],
        "create_job": ["202"],
        "pause_job": ["200"],
    }
    for name, statuses in successes.items():
        assert [status for status in operations[name]["responses"] if status < "3"] == statuses
    assert "requestBody" in operations["reschedule_job"]
    status, code = ("409", "INSUFFICIENT_BALANCE") if way.agent else ("422", "insufficient_balance")
    assert code in operations["spend_pass_money"]["responses"][status]["description"]


async def test_the_document_at_the_root_is_the_standard_one(shared):
    assert await document(shared, "/openapi.json") == await document(shared, "/v1/openapi.json")


async def test_the_page_needs_no_other_server_and_can_send_a_write_and_its_retry(workspace):
    token, url = (await workspace.sender(REST[0])).http.token, workspace.service.url
    fetched, errors = [], []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        await page.goto(f"{url}/docs")
        await page.get_by_label("Dialect").select_option("agent/v1")
        await page.get_by_label("Token, to try requests").fill(token)
        await page.get_by_label("Find").fill("create lead")
        await expect(page.locator("section:visible .route")).to_have_text("POST/agent/v1/leads")

        section = page.locator("#create_lead")
        await section.get_by_text("Try it").click()
        await section.get_by_label("Body").fill('{"email": "ada@example.com", "address": "<b>"}')
        for expected in '"address": "<b>"', "idempotent-replayed: true":
            await section.get_by_role("button").click()
            await expect(section.get_by_role("status")).to_contain_text(expected)
        await browser.close()

    assert errors == []
    assert all(address.startswith(url) for address in fetched)
    assert await workspace.count("lead.created") == 1
