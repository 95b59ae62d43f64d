"""What is particular to MCP: its tools, its twin in REST, approvals, and its failures in HTTP."""

import json
import subprocess
import sys
import uuid

import pytest
from jsonschema import Draft202012Validator
from mcp.shared.exceptions import MCPError

from onceward.access import tokens
from onceward.events import limits
from tests.contract.ways import MCP, REST, Outcome, Way
from tests.service import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")
over_the_sdk = pytest.mark.parametrize("way", MCP, ids=str)
in_each_dialect = pytest.mark.parametrize("way", MCP[1::2], ids=str)
over_bare_http = pytest.mark.parametrize("way", REST, ids=str)

ADA = {"email": "ada@example.com"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
PING = LIST | {"method": "ping"}


def tool_call(name, **arguments):
    return LIST | {"method": "tools/call", "params": {"name": name, "arguments": arguments}}


async def tools_of(send):
    listed = await send.client.list_tools(cache_mode="bypass")
    return {tool.name: tool for tool in listed.tools}


async def post(send, message=None, **options):
    return await send.http.post(f"{send.way.root}/mcp", json=message, **options)


@in_each_dialect
async def test_each_operation_is_a_described_tool_with_sound_schemas(shared, send):
    tools = await tools_of(send)

    assert tools.keys() == shared.registry.endpoints.keys() - {"run_approval"}
    for name, tool in tools.items():
        endpoint, takes = shared.registry.endpoints[name], tool.input_schema
        Draft202012Validator.check_schema(takes)
        assert tool.description
        assert set(endpoint.parameters) <= set(takes.get("required", ()))
        assert (send.way.key_argument in takes["properties"]) == (name in shared.registry.writes)


@in_each_dialect
async def test_hints_tell_reads_additions_and_changes_apart(send):
    hints = {
        name: (hint.read_only_hint, hint.destructive_hint, hint.idempotent_hint)
        for name, tool in (await tools_of(send)).items()
        if (hint := tool.annotations)
    }
    assert hints["get_lead"] == (True, False, True)
    assert hints["create_lead"] == (False, False, send.way.agent)
    assert hints["delete_lead"] == (False, True, True)
    assert hints["run_task"][0] is False


@in_each_dialect
async def test_a_token_is_shown_only_the_tools_that_it_may_call(workspace, way):
    send = await workspace.sender(way, "leads:read", "notes:write")
    shown = (await tools_of(send)).keys()
    assert {"get_me", "get_lead", "list_leads", "add_note", "create_job"} <= shown
    assert not {"create_lead", "get_customer", "approve_approval", "get_note"} & shown

    await workspace.change(disable=["notes"])
    left = (await tools_of(send)).keys()
    assert "get_lead" in left
    assert not left & workspace.service.registry.writes.keys()


@in_each_dialect
async def test_a_token_that_needs_approval_is_shown_how_to_run_one(workspace, way):
    tools = await tools_of(await workspace.sender(way, "leads:write", needs_approval=True))
    assert "run_approval" in tools
    assert "run_approval" in tools["delete_lead"].description
    assert "run_approval" not in tools["pause_job"].description


@over_the_sdk
async def test_a_tool_call_and_its_rest_twin_replay_each_other(workspace, send):
    rest = await workspace.sender(Way(send.way.dialect), twin_of=send)
    made = await send("create_lead", key="a", **ADA)
    (await rest("create_lead", key="a", **ADA)).replays(made)

    change = {"id": made.ran()["id"], "if_match": 1, "customFields": {"roof_type": None}}
    changed = await rest("update_lead", key="b", **change)
    (await send("update_lead", key="b", **change)).replays(changed)
    (await send("update_lead", key="b", **change | {"if_match": 2})).refused("key reused")
    assert (await send("list_leads", limit=1)).text == (await rest("list_leads", limit=1)).text


@in_each_dialect
async def test_a_permanent_key_and_a_second_path_parameter_cross_transports(workspace, send):
    rest = await workspace.sender(Way(send.way.dialect), twin_of=send)
    kind = (await send("set_up_pass", key="k", name="Gift", currency="USD")).ran()
    sale = {"passTypeId": kind["id"], "amount": 500}
    (await send("sell_prepaid_pass", key="no-uuid", **sale)).refused("bad request")
    id_ = (await send("sell_prepaid_pass", str(uuid.uuid4()), **sale)).ran()["id"]
    spend = (await send("spend_pass_money", str(uuid.uuid4()), id=id_, amount=200)).ran()

    reversal = {"key": str(uuid.uuid4()), "id": id_, "spendId": spend["id"]}
    first = await send("reverse_pass_money_spend", **reversal)
    (await rest("reverse_pass_money_spend", **reversal)).replays(first)
    assert (await send("get_pass", id=id_)).ran()["balance"] == 500


@in_each_dialect
async def test_if_match_is_an_argument(send):
    id_ = (await send("create_lead", key="a", **ADA)).ran()["id"]
    (await send("update_lead", "b", if_match=2, id=id_, firstName="Ada")).refused("stale")
    assert (await send("update_lead", "c", if_match=1, id=id_, lastName="K")).ran()["version"] == 2


@in_each_dialect
async def test_only_an_agents_writes_need_a_key_and_reads_ignore_one(send):
    outcome = await send("create_lead", **ADA)
    if send.way.agent:
        assert outcome.refused("bad request") == {"errors": {"idempotency_key": ["Field required"]}}
    else:
        outcome.ran()
    for _ in range(2):
        (await send("get_me", key="k")).ran()


@in_each_dialect
async def test_a_bad_argument_is_named(workspace, send):
    key = send.way.key_argument
    cases = [
        ("id", "delete_lead", {key: "k"}),
        ("id", "delete_lead", {key: "k", "id": ["x"]}),
        ("id", "get_lead", {"id": "\0"}),
        (key, "create_lead", {key: 7, **ADA}),
        (key, "create_lead", {key: "", **ADA}),
        ("ifMatch", "delete_lead", {key: "k", "id": "x", "ifMatch": True}),
        ("ifMatch", "delete_lead", {key: "k", "id": "x", "ifMatch": "latest"}),
        ("colour", "create_lead", {key: "k", "colour": "red", **ADA}),
        ("address", "create_lead", {key: "k", "address": "\0", **ADA}),
        ("limit", "list_leads", {"limit": 0}),
    ]
    for field, tool, arguments in cases:
        assert list((await send(tool, **arguments)).refused("bad request")["errors"]) == [field]
    assert await workspace.count("request.") == 0


@over_the_sdk
async def test_an_unknown_tool_is_a_protocol_error_that_can_be_traced(send):
    with pytest.raises(MCPError, match="Unknown tool: launch") as raised:
        await send("launch")
    assert (await send("get_request", requestId=raised.value.error.data["requestId"])).ran()


@over_the_sdk
async def test_a_sensitive_call_waits_for_approval_and_then_runs_once(workspace, way):
    agent = await workspace.sender(way, "leads:write", needs_approval=True)
    decider = await workspace.sender(way, "approvals:decide")
    id_ = (await agent("create_lead", key="a", **ADA)).ran()["id"]

    held = await agent("delete_lead", key="b", id=id_)
    approval = {"id": held.ran()["approval"]["id"]}
    (await agent("delete_lead", key="b", id=id_)).replays(held)
    (await agent("run_approval", key="c", **approval)).refused("pending")
    (await agent("approve_approval", key="d", **approval)).refused("no scope")
    assert await workspace.count("lead.deleted") == 0

    assert (await decider("approve_approval", key="e", **approval)).ran()["state"] == "approved"
    run = await agent("run_approval", key="c", **approval)
    assert run.ran() == {"id": id_, "deleted": True}
    (await agent("run_approval", key="f", **approval)).replays(run)
    assert await workspace.count("lead.deleted") == 1


@in_each_dialect
async def test_a_rejected_call_never_runs(workspace, send):
    agent = await workspace.sender(send.way, "leads:write", needs_approval=True)
    id_ = (await agent("create_lead", key="a", **ADA)).ran()["id"]
    approval = (await agent("delete_lead", key="b", id=id_)).ran()["approval"]["id"]
    (await send("reject_approval", key="c", id=approval)).ran()

    (await agent("run_approval", key="d", id=approval)).refused("rejected")
    assert await workspace.count("lead.deleted") == 0


@over_bare_http
async def test_a_call_counts_as_its_twin_and_any_other_message_as_a_read(workspace, send):
    await workspace.change(limits={"token-requests": 6, "token-writes": 1})
    write = tool_call("create_lead", **{send.way.key_argument: "k"}, **ADA)
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    seen = []
    for message in PING, LIST, notice, tool_call("get_me"), write, PING:
        response = await post(send, message)
        assert response.is_success
        names = [f"{send.way.limit_header}-{name}" for name in ("Limit", "Remaining")]
        seen.append("/".join(response.headers[name] for name in names))
    assert seen == ["6/5", "6/4", "6/3", "6/2", "1/0", "6/0"]

    for message in PING, LIST, notice:
        Outcome.of(send.way, await post(send, message)).refused("token limit")
    response = await post(send, write)
    result = response.json()["result"]
    assert (response.status_code, result["isError"]) == (200, True)
    assert result["_meta"]["com.shortcutco/retryAfterSeconds"] >= 1
    assert result["_meta"]["com.shortcutco/requestId"] == response.headers["x-request-id"]


@over_bare_http
@pytest.mark.parametrize("message", [PING, LIST, tool_call("get_me")], ids=lambda m: m["method"])
async def test_a_revoked_token_gets_401_at_once(workspace, send, message):
    assert (await post(send, message)).status_code == 200
    await tokens.revoke(workspace.service.runtime, send.http.token_id)
    for _remembered in True, False:
        response = await post(send, message)
        Outcome.of(send.way, response).refused("bad token")
        assert response.headers["www-authenticate"] == "Bearer"


@over_bare_http
async def test_failures_of_http_are_in_the_envelope_with_limit_headers(send):
    responses = [
        ("wrong method", await send.http.get(f"{send.way.root}/mcp")),
        ("too large", await post(send, tool_call("get_me", pad="x" * limits.BODY_BYTES))),
        ("bad request", await post(send, content=b"{}", headers={"Content-Type": "text/plain"})),
    ]
    for cause, response in responses:
        Outcome.of(send.way, response).refused(cause)
        assert f"{send.way.limit_header}-Remaining" in response.headers
    assert responses[0][1].headers["allow"] == "POST"


@over_bare_http
@pytest.mark.parametrize("revision", ["2025-06-18", "2026-07-28"])
async def test_what_is_no_message_is_a_json_rpc_error_with_the_request_id(send, revision):
    headers = {"Content-Type": "application/json", "MCP-Protocol-Version": revision}
    for body in b"", b"{", b"[]", b"[" * 50_000, b'{"id": "\\ud800"}', b"\xff":
        response = await post(send, content=body, headers=headers)
        assert response.status_code == 400
        assert response.json()["error"]["data"]["requestId"] == response.headers["x-request-id"]


@over_bare_http
async def test_only_pages_of_its_own_origin_or_a_listed_one_may_call(workspace, send):
    write = tool_call("create_lead", **{send.way.key_argument: "k"}, **ADA)
    for origin in "https://elsewhere.example", "null", "http://app.example.com":
        response = await post(send, write, headers={"Origin": origin})
        Outcome.of(send.way, response).refused("wrong origin")
    assert await workspace.count("lead.") == 0

    assert (await post(send, write, headers={"Origin": workspace.service.url})).is_success
    listed = {"Origin": "https://app.example.com"}
    asking = listed | {"Access-Control-Request-Method": "POST"}
    for response in [
        await send.http.options(f"{send.way.root}/mcp", headers=asking),
        await post(send, write, headers=listed),
    ]:
        assert response.is_success
        assert response.headers["access-control-allow-origin"] == listed["Origin"]
        assert len(response.headers.get_list("x-request-id")) == 1


async def test_an_ingress_starts_without_the_sdk():
    code = "import sys, onceward.api.server, onceward.registry; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0  # noqa: ASYNC221


@over_bare_http
async def test_a_reply_has_the_messages_own_id(send):
    for id_ in 0, 10**30, "é", '"result"':
        assert (await post(send, tool_call("get_me") | {"id": id_})).json()["id"] == id_


@in_each_dialect
async def test_a_download_comes_as_text_and_is_cut_at_a_line(send):
    whole = (await send("export_log")).ran()
    assert whole["text"]
    assert not whole["truncated"]

    (await send("create_lead", key="k", address="é" * limits.EXCERPT_BYTES, **ADA)).ran()
    start = (await send("export_log")).ran()
    assert start["truncated"]
    assert start["text"].endswith("\n")
    assert 0 < len(start["text"].encode()) <= limits.EXCERPT_BYTES


@in_each_dialect
async def test_a_job_takes_its_rows_inline_and_gives_its_results_as_text(workspace, send):
    rows = [ADA, {"email": "nonsense"}]
    made = await send("create_job", key="k", rows=rows)
    (await send("create_job", key="k", rows=rows)).replays(made)
    (await send("create_job", key="k", rows=rows[:1])).refused("key reused")
    assert list((await send("create_job", key="none")).refused("bad request")["errors"]) == ["rows"]

    async def is_done():
        return (await send("get_job", id=made.data["id"])).data["state"] == "done"

    await eventually(is_done)
    results = (await send("get_job_results", id=made.data["id"], format="jsonl")).data["text"]
    assert [json.loads(line)["outcome"] for line in results.splitlines()] == ["applied", "failed"]


@in_each_dialect
async def test_a_job_of_a_sensitive_operation_is_held(workspace, way):
    agent = await workspace.sender(way, "leads:write", needs_approval=True)
    id_ = (await agent("create_lead", key="a", **ADA)).ran()["id"]

    held = await agent("create_job", key="b", operation="delete_lead", rows=[{"id": id_}])
    assert held.ran()["approval"]["state"] == "pending"
