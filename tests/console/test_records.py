"""Search, traces, a record's history, and erasure."""

import pytest
from playwright.async_api import expect

from tests.service import key

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_one_box_finds_a_request_a_key_an_email_and_a_record(tab):
    body = {"email": "ada@example.com", "firstName": "Ada"}
    first = await tab.api.post("/leads", json=body, headers=key("order 7/a&b"))
    replay = await tab.api.post("/leads", json=body, headers=key("order 7/a&b"))
    await tab.open("/jobs")

    await tab.search(replay.headers["x-request-id"])
    await tab.shows("did not run again")
    await tab.fact("Replay of").get_by_role("link").click()
    await expect(tab.card("Written to the log")).to_contain_text("lead.created")
    await expect(tab.card("Timeline").locator("li")).to_contain_text(["Admit", "Write", "In all"])

    await tab.search(" ADA@example.com ")
    await expect(tab.title).to_have_text("Ada")
    await tab.search("order 7/a&b")
    await expect(tab.fact("Request")).to_have_text(first.headers["x-request-id"])
    await tab.search(first.json()["data"]["id"])
    await expect(tab.title).to_have_text("Ada")
    await tab.search("nobody@example.com")
    await tab.shows("Nothing found")


async def test_an_auditor_looks_up_another_tokens_key(tab):
    await tab.api.post("/leads", json={"email": "ada@example.com"}, headers=key("k"))
    await tab.open("/search?text=k", await tab.client("audit:read"))

    await tab.page.get_by_label("Token id").fill(tab.api.token_id)
    await tab.press("Look up")

    await expect(tab.fact("Answer")).to_have_text("201")


async def test_a_deleted_records_history_shows_each_change_and_steps_through_time(tab):
    lead = await tab.create(email="ada@example.com", firstName="Ada")
    editor = await tab.client("leads:write", name="front desk")
    await editor.patch(f"/leads/{lead}", json={"firstName": "Augusta"})
    await editor.delete(f"/leads/{lead}")
    await tab.open(f"/search?text={lead}")
    record, changes = tab.card("The record"), tab.card("History").get_by_role("listitem")

    await expect(changes).to_contain_text(["by front desk", "Ada → Augusta", "by crm"])
    await expect(record).to_contain_text("Removed")
    await tab.press("Earlier")
    await expect(tab.fact("firstName")).to_have_text("Augusta")
    await tab.press("lead.created")
    await expect(tab.fact("firstName")).to_have_text("Ada")
    await tab.page.get_by_label("As it was at").fill("2001-01-01T09:00")
    await expect(record).to_contain_text("It did not exist yet")
    await tab.page.get_by_label("As it was at").fill("2999-01-01T09:00")
    await expect(record).to_contain_text("Change 3 of 3")


async def test_erasing_asks_first_and_leaves_nothing_of_the_person_on_the_page(tab):
    lead = await tab.create(email="ada@example.com", firstName="Ada")
    await tab.open(f"/records/lead/{lead}")

    await tab.press("Erase…")
    await expect(tab.button("Go back")).to_be_focused()
    await tab.page.keyboard.press("Escape")
    assert await tab.entries("record.erased") == []

    await tab.press("Erase…", "Erase for good")
    await tab.is_in_state("erased")
    assert "ada" not in (await tab.main.inner_text() + await tab.page.title()).lower().replace(
        lead, ""
    )


async def test_a_users_own_domain_is_listed_searched_and_shown(tab):
    await tab.create("/items", sku="mug", quantity=5)
    await tab.create("/orders", sku="mug", quantity=2)
    await tab.open()
    await expect(tab.main.get_by_role("cell", name="mug")).to_be_visible()

    await tab.search("mug")

    await expect(tab.card("History")).to_contain_text("available5 → 3")
