"""The two wire dialects. Each is some data and an envelope, over one engine."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson

from onceward.events import ids, limits
from onceward.events.keyring import Keyring
from onceward.events.refusals import Answer
from onceward.settings import Settings
from onceward.windows import Quota

_AGENT_KEY = rf"[A-Za-z0-9_-]{{1,{limits.AGENT_KEY_CHARACTERS}}}"
_AGENT_ERRORS = {
    "invalid_request": (422, "VALIDATION_FAILED"),
    "unauthorized": (401, "AUTH_INVALID_KEY"),
    "payment_required": (403, "FEATURE_DISABLED"),
    "idempotency_key_in_use": (409, "IDEMPOTENCY_IN_PROGRESS"),
    "idempotency_key_reused_with_different_payload": (409, "IDEMPOTENCY_CONFLICT"),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Dialect:
    name: str
    prefix: str
    mcp_path: str
    key_pattern: re.Pattern[str]
    key_rule: str
    key_schema: dict[str, Any]
    key_argument: str
    tools_need_a_key: bool
    key_per_operation: bool
    key_lifetime: Callable[[Settings], float]
    keeps_refusals: bool
    opening: bytes
    quota_headers: tuple[bytes, bytes, bytes]
    reset_is_a_time: bool
    translate: Callable[[int, str, str], tuple[int, str]]
    """From a refusal's status, code and strategy to this dialect's status and code."""
    error_envelope: Callable[[dict[str, Any], str, str], dict[str, Any]]

    def key_digest(self, keyring: Keyring, token: str, operation: str, key: str) -> bytes:
        scope = operation if self.key_per_operation else ""
        return keyring.digest(f"key/{self.name}/{token}/{scope}", key)

    def success(self, data: bytes, beside: bytes = b"") -> bytes:
        return b"%b%b%b}" % (self.opening, data, beside)

    def failure(self, answer: Answer, request_id: str) -> tuple[int, str, int, bytes]:
        """Return a refusal's status, code, seconds to wait (or 0) and body."""
        error = orjson.loads(answer.body)
        strategy, wait = error.pop("strategy"), error.pop("retryAfter", 0)
        status, error["code"] = self.translate(answer.status, error["code"], strategy)
        body = orjson.dumps(self.error_envelope(error, strategy, request_id))
        return status, error["code"], wait, body

    def reported(self, quota: Quota, request_id: str) -> tuple[int, int, int]:
        # From the request's own time, so that a body and its headers agree; and rounded up.
        start = int(ids.time_of(request_id).timestamp()) + 1 if self.reset_is_a_time else 0
        return quota.limit, quota.remaining, start + quota.reset


def _standard_error(status: int, code: str, strategy: str) -> tuple[int, str]:
    # Its clients retry every other 409, so one that waiting won't clear must not be sent as such.
    final = status == 409 and strategy != "backoff" and code != "already_exists"
    return 422 if final else status, code


STANDARD = Dialect(
    name="standard",
    prefix="/v1",
    mcp_path="/mcp",
    key_pattern=re.compile(rf"[^\x00\ud800-\udfff]{{1,{limits.KEY_CHARACTERS}}}"),
    key_rule=f"1 to {limits.KEY_CHARACTERS} characters of UTF-8",
    key_schema={"minLength": 1, "maxLength": limits.KEY_CHARACTERS},
    key_argument="requestKey",
    tools_need_a_key=False,
    key_per_operation=False,
    key_lifetime=lambda settings: settings.key_ttl_seconds,
    keeps_refusals=True,
    opening=b'{"data":',
    quota_headers=(b"ratelimit-limit", b"ratelimit-remaining", b"ratelimit-reset"),
    reset_is_a_time=False,
    translate=_standard_error,
    error_envelope=lambda error, _, request_id: {"error": error | {"requestId": request_id}},
)

AGENT = Dialect(
    name="agent",
    prefix="/agent/v1",
    mcp_path="/agent/mcp",
    key_pattern=re.compile(_AGENT_KEY),
    key_rule=f"1 to {limits.AGENT_KEY_CHARACTERS} letters, digits, dashes or underscores",
    key_schema={"pattern": f"^{_AGENT_KEY}$"},
    key_argument="idempotency_key",
    tools_need_a_key=True,
    key_per_operation=True,
    key_lifetime=lambda settings: settings.agent_key_ttl_seconds,
    keeps_refusals=False,
    opening=b'{"error":false,"data":',
    quota_headers=(b"x-ratelimit-limit", b"x-ratelimit-remaining", b"x-ratelimit-reset"),
    reset_is_a_time=True,
    translate=lambda status, code, _: _AGENT_ERRORS.get(code, (status, code.upper())),
    error_envelope=lambda error, strategy, request_id: {
        "error": True,
        **error,
        "retry_strategy": strategy,
        "request_id": request_id,
    },
)

DIALECTS = (STANDARD, AGENT)


def of_path(path: str) -> Dialect:
    return AGENT if path.startswith("/agent/") else STANDARD
