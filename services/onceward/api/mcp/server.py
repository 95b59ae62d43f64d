"""The SDK's server for one dialect. Its handlers do nothing but ask the gateway."""

from importlib.metadata import version
from typing import Any

import orjson
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from mcp.types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
)

from onceward.api.calls import Download
from onceward.api.dialects import Dialect
from onceward.api.gateway import Gateway
from onceward.api.mcp import excerpts, tools
from onceward.api.mcp.exchange import Exchange

_INSTRUCTIONS = """\
Each write is applied once for its `{key}`. Make up a new one, such as a UUID, for each new \
write. If a write times out, or its error says to wait or to retry, call it again with the same \
arguments and the same `{key}`: if it did run, you get its first answer and nothing runs twice. \
`get_key` tells what became of a key, and runs nothing."""

_NAME_CHARACTERS = 100


def manager(gateway: Gateway, dialect: Dialect) -> StreamableHTTPSessionManager:
    handlers = _Handlers(gateway, dialect)
    server: Server[Any] = Server(
        "onceward",
        version=version("onceward"),
        instructions=_INSTRUCTIONS.format(key=dialect.key_argument),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        # No argument is mirrored in a header. Without this, each call would also list the tools.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.clear()  # The gateway traces calls, so the SDK's spans would be a second set.
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)


class _Handlers:
    def __init__(self, gateway: Gateway, dialect: Dialect) -> None:
        self._gateway = gateway
        self._tools = tools.Tools(gateway.runtime.registry.endpoints.values(), dialect)
        self._prefix = gateway.runtime.settings.mcp_meta_prefix.rstrip("/")

    async def list_tools(self, context: ServerRequestContext[Any], _: object) -> ListToolsResult:
        exchange = Exchange.of(context.request)
        exchange.response = await self._gateway.serve(exchange.call)
        caller = exchange.call.caller if exchange.response.status == 200 else None
        exchange.bulk = {"tools": self._tools.shown_to(caller) if caller else []}
        return ListToolsResult(tools=[])

    async def call_tool(
        self, context: ServerRequestContext[Any], params: CallToolRequestParams
    ) -> CallToolResult:
        exchange = Exchange.of(context.request)
        call = exchange.call
        if not (endpoint := self._tools.endpoints.get(params.name)):
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {params.name[:_NAME_CHARACTERS]}")
        tools.fill(call, endpoint, dict(params.arguments or {}))
        response = exchange.response = await self._gateway.serve(call)
        if isinstance(response.body, Download):
            response = await excerpts.response_of(call, response.body)
        assert isinstance(response.body, bytes)
        meta = {
            "requestId": call.id,
            "idempotentReplayed": bool(call.replay_of),
            "originalRequestId": call.replay_of,
            "retryAfterSeconds": response.retry_after,
        }
        exchange.bulk = {
            "content": [{"type": "text", "text": response.body.decode()}],
            "structuredContent": orjson.Fragment(response.body),
        }
        return CallToolResult(
            content=[],
            is_error=response.status >= 400,
            _meta={f"{self._prefix}/{name}": value for name, value in meta.items() if value},
        )
