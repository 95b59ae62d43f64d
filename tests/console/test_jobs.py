"""From a file to a job, and controlling it."""

import csv

import pytest
from playwright.async_api import expect

from tests.console.tab import MARKUP

pytestmark = pytest.mark.asyncio(loop_scope="session")

FAIR = f"""\
Email,Called,Phone,Secret
ada@example.com,{MARKUP},,a
bo@example.com,Bo,12,b
cy@example.com,Cy,,c
"""
DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "fair.csv"));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.querySelector("main").dispatchEvent(drop);
}"""


async def choose(tab, text):
    file = {"name": "fair.csv", "mimeType": "text/csv", "buffer": text.encode()}
    await tab.page.get_by_label("Drop a file here").set_input_files(file)


def column(tab, header):
    return tab.page.locator(f'select[name="column:{header}"]')


async def leads(tab):
    return (await tab.api.get("/leads")).json()["data"]


async def test_a_dropped_file_is_checked_corrected_run_and_undone(tab):
    await tab.open("/import")
    await expect(tab.title).to_have_text("Import a file")
    await tab.page.evaluate(DROP, FAIR)
    await expect(tab.fact("Would apply")).to_have_text("2")
    await tab.shows(MARKUP, "invalid_phone")
    await column(tab, "Called").select_option("firstName")
    await column(tab, "Secret").select_option(label="Ignore this column")
    await expect(tab.page.get_by_role("columnheader", name="firstName")).to_be_visible()
    assert await leads(tab) == []

    await tab.press("Start the job")
    await tab.is_in_state("done")
    made = [(lead["firstName"], lead["customFields"]) for lead in await leads(tab)]
    assert made == [(MARKUP, {}), ("Cy", {})]

    async with tab.page.expect_download() as download:
        await tab.press("Download failures")
    with (await (await download.value).path()).open(encoding="utf-8-sig") as file:
        [failed] = csv.DictReader(file)
    assert (failed["row"], failed["code"], failed["Called"]) == ("3", "invalid_phone", "Bo")

    await tab.press("Undo…")
    await expect(tab.fact("Would be undone")).to_have_text("2")
    assert len(await leads(tab)) == 2
    await tab.press("Undo the job")
    await expect(tab.fact("Undone")).to_have_text("2")
    assert await leads(tab) == []


async def test_a_job_is_scheduled_paused_resumed_rescheduled_and_cancelled(tab):
    await tab.open("/import")
    await choose(tab, FAIR)
    await tab.page.get_by_label("Start at").fill("2035-01-08T09:00")
    await tab.page.get_by_label("Rows a minute").fill("1")
    await tab.page.keyboard.press("Tab")
    await tab.press("Start the job")
    await tab.is_in_state("scheduled")
    [job] = (await tab.api.get("/jobs")).json()["data"]
    assert job["schedule"]["startAt"] == "2035-01-08T16:00:00Z"

    await tab.press("Pause")
    await tab.is_in_state("paused")
    await tab.press("Resume", "Reschedule…")
    await tab.page.get_by_label("Only on these days").fill("someday")
    await tab.press("Save")
    await expect(tab.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("days")
    await tab.page.get_by_label("Only on these days").clear()
    await tab.page.get_by_label("Start at").clear()
    await tab.press("Save")
    await expect(tab.fact("Applied")).to_have_text("1")

    await tab.press("Cancel…", "Cancel the job")
    await tab.is_in_state("cancelled")
    assert len(await leads(tab)) == 1


async def test_a_file_with_unknown_columns_is_mapped_for_another_domain(tab):
    await tab.open("/import")
    await tab.page.get_by_label("For each row").select_option("stock_item")
    await choose(tab, "sku,How many\nmug,5\n")
    await expect(tab.page.get_by_role("alert")).to_contain_text("no column gives quantity")
    await expect(tab.button("Start the job")).to_be_disabled()

    await column(tab, "How many").select_option("quantity")
    await tab.press("Start the job")

    await tab.is_in_state("done")
    await expect(tab.button("Undo…")).to_have_count(0)
    assert (await tab.api.get("/items")).json()["data"][0]["available"] == 5


async def test_a_lost_answer_is_asked_for_again_with_its_key_and_makes_one_job(tab):
    async def lose_answer(route):
        sent = route.request
        key = {"Idempotency-Key": sent.headers["idempotency-key"]}
        (await tab.api.post(sent.url, content=FAIR, headers=key)).raise_for_status()
        await route.abort()

    await tab.open("/import")
    await choose(tab, FAIR)
    await expect(tab.button("Start the job")).to_be_enabled()
    await tab.page.route("**/v1/jobs?*", lose_answer, times=1)

    await tab.press("Start the job")

    await tab.is_in_state("done")
    assert len(await tab.entries("job.created")) == 1
