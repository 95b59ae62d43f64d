"""`onceward trace` and `onceward approvals`."""

import subprocess
import sys

from onceward.events import ids


async def test_an_operator_traces_a_401_and_a_token_only_its_own(onceward, service, client):
    stranger = await service.client_with("not-a-token")
    refused = (await stranger.get("/leads")).headers["x-request-id"]
    assert (await onceward.json("trace", refused, token=None))["status"] == 401
    status, _, errors = await onceward("trace", refused)
    assert (status, "not_found" in errors) == (1, True)

    own = (await client.post("/leads", json={"email": "ada@example.com"})).headers["x-request-id"]
    assert "create_lead" in (await onceward("trace", f" {own.upper()} "))[1]


async def test_a_request_that_never_was_has_no_trace(onceward):
    assert "no trace of" in (await onceward("trace", ids.new_id(), token=None))[2]
    assert "not a request id" in (await onceward("trace", "REQUEST_ID"))[2]


async def test_a_held_import_is_approved_and_run_from_the_command(onceward, service, client):
    agent = await service.client("leads:write", needs_approval=True)
    lead = (await client.post("/leads", json={"email": "ada@example.com"})).json()["data"]
    onceward.write("gone.csv", f"id\n{lead['id']}\n")
    command = ("import", "gone.csv", "--operation", "delete_lead")
    status, _, errors = await onceward(*command, token=agent.token)

    [approval] = await onceward.json("approvals", "list", "--state", "pending")
    assert (status, f"onceward approvals run {approval['id']}" in errors) == (1, True)
    waiting = onceward.json("approvals", "run", approval["id"], "--wait", token=agent.token)
    assert (await onceward.json("approvals", "approve", approval["id"]))["state"] == "approved"
    job = await onceward.json("jobs", "show", (await waiting)["id"], "--wait")
    assert (job["counts"]["applied"], (await client.get("/leads")).json()["data"]) == (1, [])


async def test_a_rejected_write_never_runs(onceward, service, client):
    agent = await service.client("leads:write", needs_approval=True)
    lead = (await client.post("/leads", json={"email": "ada@example.com"})).json()["data"]
    id_ = (await agent.delete(f"/leads/{lead['id']}")).json()["data"]["approval"]["id"]
    await onceward("approvals", "reject", id_)
    assert (await onceward.json("approvals", "show", id_))["state"] == "rejected"
    status, _, errors = await onceward("approvals", "run", id_, token=agent.token)
    assert (status, "403 approval_rejected, request " in errors) == (1, True)


def test_the_command_starts_without_the_client_or_the_server():
    code = "import sys, onceward.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "rich", "urllib3", "asyncio", "onceward.client"} & set(modules)
