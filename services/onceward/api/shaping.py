"""Checking a call's shape and key, and making the request that a worker will decide."""

import re

from onceward import inputs, keys
from onceward.access.callers import Caller
from onceward.api.calls import Call
from onceward.events.models import Command
from onceward.events.operations import Endpoint, Write
from onceward.events.refusals import InvalidRequest
from onceward.frames import Request
from onceward.projections.receipts import Key
from onceward.runtime import Runtime

_ETAG = re.compile(r'\s*(?:W/)?("?)([0-9]{1,15})\1\s*')


def command_of(call: Call, endpoint: Endpoint) -> tuple[Command, bytes]:
    """Gather a command's fields from the body, the query and the path, and validate them."""
    model = endpoint.command
    fields = inputs.canonical(
        model, inputs.parse(call.body) if isinstance(call.body, bytes) else call.body
    )
    if call.query:
        query = inputs.canonical(model, inputs.from_query(model, call.query))
        if query and isinstance(endpoint, Write) and not endpoint.takes_query:
            raise InvalidRequest.at(min(query)[:100], "This operation takes nothing in its query")
        inputs.merge(fields, query)
    if call.parameters:
        names_a_record = isinstance(endpoint, Write) and endpoint.record
        in_path = [
            pair for pair in call.parameters.items() if not (names_a_record and pair[0] == "id")
        ]
        inputs.merge(fields, inputs.canonical(model, inputs.from_text(model, in_path)))
    return inputs.validate(model, fields)


def request_of(call: Call, caller: Caller, operation: Write, runtime: Runtime) -> Request:
    command, text = command_of(call, operation)
    record_id = call.parameters.get("id", "")
    if not record_id.isprintable():
        raise InvalidRequest.at("id", "Should be a record's id")
    versions = _versions(call.if_match)
    fingerprint = keys.fingerprint_of(runtime.keyring, operation, record_id, versions, text)
    request = Request(call.id, caller, operation.name, text, fingerprint, record_id, versions)
    held = caller.needs_approval
    request.base_url = runtime.settings.base_url if held else ""

    dialect = call.dialect
    if call.key is not None and not dialect.key_pattern.fullmatch(call.key):
        raise InvalidRequest.at(call.key_name, f"Should be {dialect.key_rule}")
    permanent = keys.permanent_digest(runtime.keyring, operation, command, call.key, call.key_name)
    # A request that is only held must not claim its permanent key, so it needs a passing one too.
    key_is_permanent = operation.permanent_key is True
    if call.key is not None and (not key_is_permanent or (held and operation.sensitive)):
        key = call.key.lower() if key_is_permanent else call.key
        digest = dialect.key_digest(runtime.keyring, caller.token, operation.name, key)
        request.keys.append(Key(digest, fingerprint, dialect.key_lifetime(runtime.settings)))
        request.keeps_refusals = dialect.keeps_refusals and not key_is_permanent
    if permanent:
        request.keys.append(Key(permanent, fingerprint))
    return request


def _versions(if_match: str | None) -> list[int] | None:
    if if_match is None or if_match.strip() == "*":
        return None
    tags = [_ETAG.fullmatch(tag) for tag in if_match.split(",")]
    if not all(tags):
        raise InvalidRequest.at("If-Match", 'Should be a version, such as "3"')
    return sorted({int(tag[2]) for tag in tags if tag})
