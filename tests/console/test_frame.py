"""Signing in, scopes, the keyboard, a narrow screen, and the Health page."""

import pytest
from playwright.async_api import expect

from onceward.access import tokens
from tests.console.tab import MARKUP
from tests.service import key

pytestmark = pytest.mark.asyncio(loop_scope="session")

STORED = "[Object.values(sessionStorage), localStorage.length, document.cookie]"


async def test_a_token_is_checked_kept_only_in_the_tab_and_forgotten_on_signing_out(tab):
    response = await tab.page.goto(f"{tab.service.url}/console/")
    assert "default-src 'none'" in response.headers["content-security-policy"]
    await tab.sign_in("ow_wrong")
    await expect(tab.page.get_by_role("alert")).to_contain_text("token")
    assert await tab.page.evaluate(STORED) == [[], 0, ""]

    await tab.sign_in(f" Bearer {tab.api.token} ")
    await tab.shows("yet")
    await tab.page.reload()
    await tab.search(tab.api.token)
    await expect(tab.page.get_by_text("That is your token")).to_be_visible()
    assert tab.api.token not in tab.page.url
    assert await tab.page.evaluate(STORED) == [[tab.api.token], 0, ""]

    await tab.press("Sign out")
    assert await tab.page.evaluate(STORED) == [[], 0, ""]


async def test_a_page_names_the_scope_that_it_lacks_and_a_revoked_token_is_signed_out(tab):
    lead, reader = await tab.create(email="ada@example.com"), await tab.client("leads:read")
    await tab.open(f"/records/lead/{lead}", reader)
    await tab.shows("ada@example.com", "Its history needs audit:read")
    await expect(tab.button("Erase…")).to_have_count(0)
    lacks = {"/health": "system:operate", "/records/pass": "passes:read", "/import": "leads:write"}
    for route, scope in lacks.items():
        await tab.go(route)
        await tab.shows(f"needs {scope}")

    await tokens.revoke(tab.service.runtime, reader.token_id)
    await tab.go("/jobs")
    await tab.shows("revoked or has expired")
    assert await tab.page.evaluate(STORED) == [[], 0, ""]


async def test_a_record_can_be_found_and_stepped_through_with_the_keyboard_alone(tab):
    lead = await tab.create(email="ada@example.com", firstName="Ada")
    await tab.api.patch(f"/leads/{lead}", json={"firstName": "Augusta"})
    await tab.open("/jobs")
    await expect(tab.title).to_be_focused()

    await tab.page.keyboard.type("/ada@example.com\n")
    await expect(tab.title).to_have_text("Augusta")
    await expect(tab.title).to_be_focused()
    for name in "Tab", "Tab", "Tab", "ArrowLeft":
        await tab.page.keyboard.press(name)

    await expect(tab.fact("firstName")).to_have_text("Ada")


async def test_markup_shows_as_text_and_no_page_is_wider_than_a_phone(tab):
    fields = {"firstName": MARKUP, "address": "x" * 200, "customFields": {MARKUP: MARKUP}}
    lead = await tab.create(email="ada@example.com", **fields)
    job = await tab.api.post("/jobs", params={"name": MARKUP}, content="email\nbo@example.com\n")
    job = job.json()["data"]["id"]
    await tab.page.set_viewport_size({"width": 380, "height": 700})
    await tab.open("/health")

    pages = ["/records/lead", f"/records/lead/{lead}", "/jobs", f"/jobs/{job}"]
    for route in [*pages, f"/search?text={MARKUP}"]:
        await tab.go("/approvals")
        await tab.shows("No approvals here")
        await tab.go(route)
        await tab.shows(MARKUP)
        await expect(tab.page.locator("img")).to_have_count(0)
        assert await tab.page.evaluate("document.documentElement.scrollWidth") <= 380


async def test_health_counts_traffic_and_runs_a_task(tab):
    for _ in range(3):
        await tab.api.post("/leads", json={"email": "ada@example.com"}, headers=key("k"))
    await tab.api.post("/leads", json={})
    await tab.open("/health")

    for name, figure in {"Writes": "1", "Replays": "2", "Refusals": "1", "Workers": "1"}.items():
        await expect(tab.fact(name)).to_have_text(figure)
    await expect(tab.card("Rate windows")).to_contain_text("leads-created1 of 10,000,000")

    await tab.press("Run now: receipts-retention")
    await expect(tab.page.get_by_text("receipts-retention dealt with 0 rows.")).to_be_visible()
    await expect(tab.button("Run now: receipts-retention")).to_be_focused()


async def test_a_page_keeps_its_last_picture_through_an_outage(tab):
    await tab.open("/health")
    await tab.shows("Rate windows")

    await tab.page.route("**/v1/health", lambda route: route.abort())
    await tab.press("Run now: receipts-retention")
    await tab.shows("This page will keep trying", "Rate windows")

    await tab.page.unroute("**/v1/health")
    await tab.press("Run now: receipts-retention")
    await expect(tab.main).not_to_contain_text("keep trying")
