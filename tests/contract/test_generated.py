"""Requests that schemathesis makes from each OpenAPI document, both valid and not."""

import asyncio
import uuid

import hypothesis
import pytest
import requests
import schemathesis
from hypothesis import strategies
from schemathesis.checks import CHECKS, load_all_checks

from tests.contract.ways import REST

pytestmark = pytest.mark.asyncio(loop_scope="session")

EXAMPLES = 12
RULES = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


async def records(workspace, send):
    """Make a record of each kind, since a generated id only ever finds the 404."""

    async def made(operation, **fields):
        return (await send(operation, key=str(uuid.uuid4()), **fields)).ran()["id"]

    lead = await made("create_lead", email="ada@example.com")
    pass_type = await made("set_up_pass", name="Gift", currency="USD")
    pass_ = await made("sell_prepaid_pass", passTypeId=pass_type, amount=500)
    held = await workspace.sender(send.way, "leads:write", needs_approval=True)
    job = await send.http.post(f"{send.way.root}/v1/jobs", content="email\ngrace@example.com\n")
    return {
        "jobs": job.json()["data"]["id"],
        "leads": lead,
        "customers": await made("convert_lead", id=await made("create_lead", phone="4065550100")),
        "pass-types": pass_type,
        "passes": pass_,
        "spends": await made("spend_pass_money", id=pass_, amount=1),
        "purchases": await made("record_purchase", amount=1, currency="USD"),
        "approvals": (await held("delete_lead", id=lead)).ran()["approval"]["id"],
    }


def try_operation(operation, session, base_url, ids, statuses):
    modes = schemathesis.GenerationMode
    cases = strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])
    real_id = ids.get(operation.path.split("/")[1])

    @hypothesis.settings(max_examples=EXAMPLES, suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(cases, strategies.integers(0, 2))
    def run(case, stranger):
        if real_id and stranger < 2 and "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = real_id
        if case.query:
            case.query.pop("wait", None)  # It would wait.
        checks = CHECKS.get_by_names(RULES)
        statuses.append(case.call_and_validate(base_url, session, checks=checks).status_code)

    run()


def try_all(document, base_url, token, ids):
    load_all_checks()
    operations = [
        result.ok() for result in schemathesis.openapi.from_dict(document).get_all_operations()
    ]
    # Those that take a record away go last.
    operations.sort(key=lambda op: op.method == "delete" or op.path.endswith(("erase", "convert")))
    statuses = []
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {token}"
        for operation in operations:
            try_operation(operation, session, base_url, ids, statuses)
    return statuses


@pytest.mark.parametrize("way", REST, ids=str)
async def test_no_generated_request_gets_a_500_or_an_undocumented_answer(workspace, send):
    prefix = f"{send.way.root}/v1"
    document = (await send.http.get(f"{prefix}/openapi.json")).json()
    del document["paths"]["/notes"]  # Its bug is on purpose.
    document["components"].pop("securitySchemes")  # Or half of the cases would only test the token.
    for methods in document["paths"].values():
        for operation in methods.values():
            del operation["security"]
    ids = await records(workspace, send)

    url = workspace.service.url + prefix
    statuses = await asyncio.to_thread(try_all, document, url, send.http.token, ids)

    assert {200, 201, 404, 422} <= set(statuses)
    assert sum(status < 300 for status in statuses) > len(statuses) / 5
