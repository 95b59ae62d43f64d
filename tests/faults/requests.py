"""Putting a write on the wire, over REST or MCP, and reading what came back."""

from hashlib import blake2b

import orjson

from onceward.jobs.reading import SMALL_FILE_BYTES
from tests.faults.history import JOB_ROWS, SPENDS_PER_PASS, Attempt, Verdict

_REVISION = "2026-07-28"
_META = {
    "io.modelcontextprotocol/protocolVersion": _REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_JSON = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
_JOB_ROWS_PER_MINUTE = 3000
_MAY_BE_REFUSED = {"repeated lead": "already_exists", "spend": "insufficient_balance"}
_IN_FLIGHT = ("idempotency_key_in_use", "idempotency_in_progress")


def email(serial):
    return f"{serial}@example.com"


def command(write):
    """Return the operation, its path and its fields."""
    serial, about = write.serial, write.about
    match write.kind:
        case "lead" | "repeated lead":
            return (
                "create_lead",
                "/leads",
                {"email": about or email(serial), "lastName": f"n{serial}"},
            )
        case "purchase":
            return "record_purchase", "/purchases", {"amount": serial, "currency": "USD"}
        case "pass type":
            return "set_up_pass", "/pass-types", {"name": f"n{serial}", "currency": "USD"}
        case "sale":
            fields = {"passTypeId": about, "amount": serial * SPENDS_PER_PASS}
            return "sell_prepaid_pass", "/passes", fields
        case "spend":
            return "spend_pass_money", f"/passes/{about}/spends", {"amount": serial}
        case "job":
            return "create_job", f"/jobs?name=n{serial}&perMinute={_JOB_ROWS_PER_MINUTE}", None


def encode(write, token, mcp):
    """Return the path, the headers and the body."""
    operation, path, fields = command(write)
    root, headers = "/agent" if write.agent else "", f"Authorization: Bearer {token}\r\n"
    if mcp:
        if write.key:
            fields["idempotency_key" if write.agent else "requestKey"] = write.key
        if write.kind == "spend":
            fields["id"] = write.about
        call = {"name": operation, "arguments": fields, "_meta": _META}
        headers += f"MCP-Protocol-Version: {_REVISION}\r\n"
        headers += f"Mcp-Method: tools/call\r\nMcp-Name: {operation}\r\n{_JSON}"
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return f"{root}/mcp", headers, orjson.dumps(message)
    if write.key:
        headers += f"Idempotency-Key: {write.key}\r\n"
    if write.kind == "job":
        address = "x" * (SMALL_FILE_BYTES // JOB_ROWS) * write.large
        rows = "".join(f"{email(row)},n{row},{address}\n" for row in write.rows)
        return f"{root}/v1{path}", headers, f"email,lastName,address\n{rows}".encode()
    return f"{root}/v1{path}", headers + _JSON, orjson.dumps(fields)


def decode(write, mcp, response):
    if response is None:
        return Attempt(Verdict.NO_ANSWER)
    status, headers, body = response
    attempt = Attempt(Verdict.WRONG, request_id=headers.get(b"x-request-id", b"").decode())
    attempt.replay_of = headers.get(b"original-request-id", b"").decode()
    try:
        if mcp and status == 200:
            result = orjson.loads(body)["result"]
            body = result["content"][0]["text"].encode()
            _read(write, attempt, body)
            fits = result.get("isError", False) == (attempt.verdict is not Verdict.DONE)
        else:
            _read(write, attempt, body)
            fits = status == _status(write, attempt.verdict)
        if not fits:
            attempt.verdict = Verdict.WRONG
    except (LookupError, ValueError):
        attempt.verdict = Verdict.WRONG
    if attempt.verdict is Verdict.WRONG:
        attempt.answer = f"{status} {body.decode(errors='replace')}"
    return attempt


def _status(write, verdict):
    """The one status that goes with a verdict, on a replay too."""
    match verdict:
        case Verdict.DONE:
            return 202 if write.kind == "job" else 201
        case Verdict.REFUSED:
            return 422 if write.kind == "spend" and not write.agent else 409
        case Verdict.IN_FLIGHT:
            return 409
        case Verdict.NOT_RUN | Verdict.UNKNOWN:
            return 503


def _digest(body):
    return blake2b(body, digest_size=8).hexdigest()


def _read(write, attempt, body):
    answer = orjson.loads(body)
    if data := answer.get("data"):
        attempt.verdict, attempt.answer = Verdict.DONE, _digest(body)
        attempt.record_id, attempt.balance = data["id"], data.get("balance")
        return
    error = answer if write.agent else answer["error"]
    code = error["code"].lower()
    if code == _MAY_BE_REFUSED.get(write.kind):
        attempt.verdict, attempt.answer = Verdict.REFUSED, code
        if write.keeps_refusals:  # Every error gives its own request's id, a replay too.
            attempt.answer = _digest(body.replace(attempt.request_id.encode(), b""))
    elif code in _IN_FLIGHT:
        attempt.verdict = Verdict.IN_FLIGHT
    elif code == "service_unavailable":
        outcomes = {"not_run": Verdict.NOT_RUN, "unknown": Verdict.UNKNOWN}
        attempt.verdict = outcomes[error["details"]["outcome"]]
