"""The requests that wrk sends. Each is made for one service, which it may first seed."""

import json
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from benchmarks.contenders import Service
from benchmarks.product import Onceward
from benchmarks.wrk import Created, Request, new_series

PERSON = {
    "firstName": "${first}",
    "lastName": "${last}",
    "email": "${email}",
    "phone": "${phone}",
    "address": "${address}",
}
MCP_REVISION = "2026-07-28"
KEYED = {"Idempotency-Key": "${key}"}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


CREATE = Request("POST", "/v1/leads", 201, compact(PERSON), headers=KEYED)


def seeded(service: Service) -> tuple[Request, list[Created]]:
    """A request that goes round leads that this service already has, and those leads."""

    def seed() -> tuple[Request, list[Created]]:
        request = replace(CREATE, series=new_series(), cycle=service.lab.options.records)
        return request, service.seed(request, request.cycle)

    return service.lab.shared(f"leads on port {service.port}", seed)


def lead_ids(service: Service) -> list[str]:
    return [created.record_id for created in seeded(service)[1]]


def create(_: Service) -> Request:
    return CREATE


def flood(_: Service) -> Request:
    return replace(CREATE, overloads=True)


def create_large(_: Service) -> Request:
    # Half of each note is random, so that it compresses about as well as prose does.
    notes = {
        f"note {n}": "".join(
            f"{uuid.uuid4().hex[:25]} was said on the last call " for _ in range(19)
        )
        for n in range(50)
    }
    return replace(CREATE, body=compact(PERSON | {"customFields": notes}))


def replay(service: Service) -> Request:
    return seeded(service)[0]


def duplicate(service: Service) -> Request:
    """A lead that exists, under a key that is new every time."""
    return replace(replay(service), status=409, headers={"Idempotency-Key": "${fresh}"})


def update(service: Service) -> Request:
    change = compact({"phone": "${phone}", "address": "${address}, unit ${unique}"})
    return Request(
        "PATCH", "/v1/leads/${item}", 200, change, headers=KEYED, items=lead_ids(service)
    )


def read(service: Service) -> Request:
    return Request("GET", "/v1/leads/${item}", 200, items=lead_ids(service))


def create_as_agent(_: Onceward) -> Request:
    return replace(CREATE, path="/agent/v1/leads")


def create_in_many_workspaces(onceward: Onceward) -> Request:
    tokens = onceward.add_workspaces(f"w{n}" for n in range(onceward.lab.options.workspaces))
    return replace(CREATE, headers=KEYED | {"Authorization": "Bearer ${item}"}, items=tokens)


def tool_call(name: str, arguments: dict[str, str]) -> Request:
    meta = {
        "io.modelcontextprotocol/protocolVersion": MCP_REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    call = {"name": name, "arguments": arguments, "_meta": meta}
    return Request(
        "POST",
        "/mcp",
        200,
        compact({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
        contains='"structuredContent":{"data":',  # A failure is a 200 too.
        headers={
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": MCP_REVISION,
            "Mcp-Method": "tools/call",
            "Mcp-Name": name,
        },
    )


def create_over_mcp(_: Onceward) -> Request:
    return tool_call("create_lead", PERSON | {"requestKey": "${key}"})


def read_over_mcp(onceward: Onceward) -> Request:
    return replace(tool_call("get_lead", {"id": "${item}"}), items=lead_ids(onceward))


def spend_on_one_pass(onceward: Onceward) -> Request:
    kind = onceward.post("/pass-types", {"name": f"Hot {new_series()}", "currency": "USD"})
    sold = onceward.post("/passes", {"passTypeId": kind["id"], "amount": 1_000_000_000})
    return Request("POST", f"/v1/passes/{sold['id']}/spends", 201, '{"amount":1}', headers=KEYED)


def page_of_leads(onceward: Onceward) -> Request:
    return Request("GET", "/v1/leads?limit=100", 200, contains="email", items=lead_ids(onceward))


def page_of_events(onceward: Onceward) -> Request:
    positions = [str(after) for after in range(len(lead_ids(onceward)) - 100)]
    path = "/v1/events?after=${item}&limit=100"
    return Request("GET", path, 200, contains="position", items=positions)


def across_the_log(path: str) -> Callable[[Onceward], Request]:
    """Fills `path` from events spread over the whole log, not only its cached end."""

    def request(onceward: Onceward) -> Request:
        events: list[dict[str, Any]] = onceward.lab.shared(
            f"events on port {onceward.port}", onceward.sample_events
        )
        return Request("GET", "/v1${item}", 200, items=[path.format(**event) for event in events])

    return request


trace = across_the_log("/requests/{requestId}")
history = across_the_log("/leads/{recordId}/history")
as_of = across_the_log("/leads/{recordId}?asOf={position}")
