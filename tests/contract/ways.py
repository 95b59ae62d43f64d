"""The ways to reach the API, as one interface. What they expect is spelled out, not imported."""

import asyncio
import json
import uuid
from dataclasses import dataclass

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from onceward.access import workspaces
from tests.service import _NO_CERTIFICATES, eventually

# The shared service's ingresses.
USUAL, FORGETFUL, IMPATIENT = range(3)

# A cause's status and code in the standard dialect and in the agent one, and its strategy.
ERRORS = {
    "bad request": (400, "invalid_request", 422, "VALIDATION_FAILED", "fix_request"),
    "bad token": (401, "unauthorized", 401, "AUTH_INVALID_KEY", "no_retry"),
    "no feature": (402, "payment_required", 403, "FEATURE_DISABLED", "contact_support"),
    "no scope": (403, "insufficient_scope", 403, "INSUFFICIENT_SCOPE", "no_retry"),
    "unknown": (404, "not_found", 404, "NOT_FOUND", "no_retry"),
    "key in flight": (409, "idempotency_key_in_use", 409, "IDEMPOTENCY_IN_PROGRESS", "backoff"),
    "key reused": (
        422, "idempotency_key_reused_with_different_payload",
        409, "IDEMPOTENCY_CONFLICT", "fix_request",
    ),
    "too large": (413, "payload_too_large", 413, "PAYLOAD_TOO_LARGE", "fix_request"),
    "token limit": (429, "too_many_requests", 429, "TOO_MANY_REQUESTS", "backoff"),
    "workspace limit": (429, "workspace_rate_limited", 429, "WORKSPACE_RATE_LIMITED", "backoff"),
    "bug": (500, "internal_error", 500, "INTERNAL_ERROR", "backoff"),
    "unavailable": (503, "service_unavailable", 503, "SERVICE_UNAVAILABLE", "backoff"),
    "wrong method": (405, "method_not_allowed", 405, "METHOD_NOT_ALLOWED", "no_retry"),
    "wrong origin": (403, "origin_not_allowed", 403, "ORIGIN_NOT_ALLOWED", "no_retry"),
    "exists": (409, "already_exists", 409, "ALREADY_EXISTS", "no_retry"),
    "stale": (412, "version_mismatch", 412, "VERSION_MISMATCH", "fix_request"),
    "pending": (409, "approval_pending", 409, "APPROVAL_PENDING", "backoff"),
    "rejected": (403, "approval_rejected", 403, "APPROVAL_REJECTED", "no_retry"),
}  # fmt: skip


@dataclass(frozen=True)
class Way:
    dialect: str
    transport: str = "rest"

    def __str__(self):
        return f"{self.dialect}-{self.transport}"

    @property
    def agent(self):
        return self.dialect == "agent"

    @property
    def root(self):
        return "/agent" if self.agent else ""

    @property
    def key_argument(self):
        return "idempotency_key" if self.agent else "requestKey"

    @property
    def limit_header(self):
        return "X-RateLimit" if self.agent else "RateLimit"


DIALECTS = ["standard", "agent"]
REST = [Way(dialect) for dialect in DIALECTS]
MCP = [Way(dialect, revision) for dialect in DIALECTS for revision in ("handshake", "2026-07-28")]


@dataclass
class Outcome:
    way: Way
    text: str
    failed: bool
    request_id: str
    replayed: bool
    original: str | None
    retry_after: int | None
    status: int | None = None
    """MCP has none."""

    @classmethod
    def of(cls, way, response):
        headers = response.headers
        assert headers["content-type"] == "application/json"
        return cls(
            way,
            response.text,
            response.is_error,
            headers["x-request-id"],
            headers.get("Idempotent-Replayed") == "true",
            headers.get("Original-Request-Id"),
            int(headers["Retry-After"]) if "Retry-After" in headers else None,
            response.status_code,
        )

    @property
    def data(self):
        body = json.loads(self.text)
        assert not self.failed, body
        assert body.get("error") is (False if self.way.agent else None)
        return body["data"]

    def ran(self):
        assert (self.replayed, self.original) == (False, None)
        return self.data

    def replays(self, first):
        assert (self.replayed, self.original) == (True, first.request_id), self.text
        assert self.request_id != first.request_id
        assert None in (self.status, first.status) or self.status == first.status
        assert self.text.replace(self.request_id, first.request_id) == first.text

    def refused(self, cause):
        """Check the whole envelope against the table, and return its details."""
        *forms, strategy = ERRORS[cause]
        status, code = forms[2:] if self.way.agent else forms[:2]
        body = json.loads(self.text)
        assert self.failed, body
        assert self.status in (None, status), body
        if self.way.agent:
            error = body
            rest = {"error": True, "retry_strategy": strategy, "request_id": self.request_id}
        else:
            error, rest = body.pop("error"), {"requestId": self.request_id}
            assert body == {}
        details = error.pop("details", None)
        assert error.pop("message")
        assert error == {"code": code, **rest}
        assert (self.retry_after or 0) >= 1 if strategy == "backoff" else self.retry_after is None
        return details


class RestSender:
    def __init__(self, way, http, endpoints):
        self.way, self.http, self._endpoints = way, http, endpoints

    async def __call__(self, operation, /, key=None, if_match=None, **fields):
        endpoint = self._endpoints[operation]
        path = endpoint.path.format(**{name: fields.pop(name) for name in endpoint.parameters})
        headers = {"Idempotency-Key": key, "If-Match": if_match and f'"{if_match}"'}
        response = await self.http.request(
            endpoint.method,
            f"{self.way.root}/v1{path}",
            headers={name: value for name, value in headers.items() if value},
            **{"params" if endpoint.method == "GET" else "json": fields},
        )
        return Outcome.of(self.way, response)


class McpSender:
    """The SDK's own client, which also checks each result against its tool's output schema."""

    def __init__(self, way, http, client):
        self.way, self.http, self.client = way, http, client

    async def __call__(self, operation, /, key=None, if_match=None, **fields):
        more = {self.way.key_argument: key, "ifMatch": if_match}
        result = await self.client.call_tool(
            operation, fields | {name: value for name, value in more.items() if value}
        )
        [content] = result.content
        assert json.loads(content.text) == result.structured_content
        names = ("requestId", "idempotentReplayed", "originalRequestId", "retryAfterSeconds")
        id_, replayed, original, wait = (result.meta.get(f"com.shortcutco/{n}") for n in names)
        return Outcome(
            self.way, content.text, result.is_error, id_, replayed is True, original, wait
        )


class Workspace:
    """A workspace of one test's own, in the shared service."""

    def __init__(self, service):
        self.service, self.name = service, uuid.uuid4().hex
        self._holders, self._closing = [], asyncio.Event()

    async def sender(self, way, *scopes, twin_of=None, ingress=USUAL, **options):
        """Connect with a new token, or else with that of another sender."""
        if twin_of:
            http = await self.service.client_with(twin_of.http.token, "", ingress)
        else:
            http = await self.service.client(
                *scopes, workspace=self.name, prefix="", ingress=ingress, **options
            )
        if way.transport == "rest":
            return RestSender(way, http, self.service.registry.endpoints)
        connected = asyncio.Future()
        self._holders.append(holder := asyncio.create_task(self._hold(way, http, connected)))
        [done], _ = await asyncio.wait([connected, holder], return_when="FIRST_COMPLETED")
        return McpSender(way, http, done.result())

    async def _hold(self, way, http, connected):
        # The client has to be entered and left in one task, which a fixture's halves are not.
        url = str(http.base_url.join(f"{way.root}/mcp"))
        headers = {"Authorization": f"Bearer {http.token}"}
        mode = "legacy" if way.transport == "handshake" else "auto"
        async with (
            httpx2.AsyncClient(
                headers=headers, verify=_NO_CERTIFICATES, trust_env=False, timeout=30
            ) as carrier,
            Client(streamable_http_client(url, http_client=carrier), mode=mode) as client,
        ):
            assert (client.protocol_version == "2026-07-28") == (mode == "auto")
            connected.set_result(client)
            await self._closing.wait()

    async def close(self):
        self._closing.set()
        await asyncio.gather(*self._holders)

    async def change(self, **settings):
        await workspaces.change(self.service.runtime, self.name, **settings)

    async def count(self, event_type):
        return len(await self.service.entries(event_type, self.name))

    def head_held(self):
        return self.service.head_held(self.name)

    async def in_flight(self, sending):
        """Start a write under a held head, and return its task once it has its ticket."""
        task = asyncio.create_task(sending)
        await eventually(self.service.tickets)
        return task
