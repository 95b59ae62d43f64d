"""Deciding a held request, and being held."""

import re

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def held_delete(tab):
    lead = await tab.create(email="ada@example.com")
    agent = await tab.client("leads:write", name="agent", needs_approval=True)
    return agent, (await agent.delete(f"/leads/{lead}")).json()["data"]["approval"]


async def test_an_approvals_url_survives_signing_in_and_says_what_would_happen(tab):
    agent, approval = await held_delete(tab)
    await tab.page.goto(approval["url"])
    await tab.sign_in(tab.api.token)

    await expect(tab.title).to_have_text(approval["summary"])
    await expect(tab.card("What would happen")).to_contain_text("ada@example.com")
    await expect(tab.fact("Time left")).to_have_text(re.compile(r"9:\d\d"))
    await tab.press("Approve")

    await tab.is_in_state("approved")
    assert (await agent.post(f"/approvals/{approval['id']}/run")).status_code == 200


async def test_a_decider_lands_on_approvals_and_is_asked_before_rejecting(tab):
    agent, approval = await held_delete(tab)
    await tab.open("/", await tab.client("approvals:decide"))

    await tab.main.get_by_role("link", name=approval["summary"]).click()
    await expect(tab.fact("Asked by")).to_have_text("agent")
    await tab.press("Reject…", "Go back")
    assert await tab.entries("approval.decided") == []
    await tab.press("Reject…", "Reject")

    await tab.is_in_state("rejected")
    assert (await agent.post(f"/approvals/{approval['id']}/run")).status_code == 403


async def test_a_held_write_is_shown_as_held_and_can_be_run_once_approved(tab):
    lead = await tab.create(email="ada@example.com")
    agent = await tab.client("leads:read", "data:erase", needs_approval=True)
    await tab.open(f"/records/lead/{lead}", agent)

    await tab.press("Erase…", "Erase for good")
    await tab.shows("Held for approval. Nothing has run.")
    assert await tab.entries("record.erased") == []
    [approval] = (await tab.api.get("/approvals")).json()["data"]
    await tab.api.post(f"/approvals/{approval['id']}/approve")
    await tab.main.get_by_role("link", name="Open the approval").click()
    await tab.press("Run it")

    await tab.is_in_state("run")
    assert (await tab.api.get(f"/leads/{lead}")).status_code == 404
