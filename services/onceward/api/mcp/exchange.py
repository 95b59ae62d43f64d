"""One MCP message on its way through the SDK, which speaks ASGI."""

import json
from typing import Any

import orjson
from starlette.types import Message

from onceward.api.calls import Call, Response


class Exchange:
    """Feeds the SDK a body that is already read, and holds back its reply."""

    def __init__(self, call: Call, body: bytes) -> None:
        self.call = call
        self.response: Response | None = None
        """The gateway's, once the message has been authenticated and counted."""
        self.bulk: dict[str, Any] = {}
        """The result's large members. They go round the SDK, which would copy each three times."""
        self.status = 500
        self.sent = b""
        self._unread: list[Message] = [{"type": "http.request", "body": body}]

    @staticmethod
    def of(request: Any) -> "Exchange":
        exchange: Exchange = request.scope["exchange"]
        return exchange

    async def receive(self) -> Message:
        return self._unread.pop() if self._unread else {"type": "http.disconnect"}

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
        else:
            self.sent += message.get("body", b"")

    def reply(self) -> bytes:
        """Complete what the SDK sent. An error repeats the request's id, as all errors do."""
        if not self.sent:
            return b""
        message = json.loads(self.sent)  # Not orjson, which would round a long number in its id.
        if error := message.get("error"):
            data = error.get("data")
            error["data"] = (data if isinstance(data, dict) else {}) | {"requestId": self.call.id}
        else:
            message["result"] |= self.bulk
        return orjson.dumps(message | {"id": orjson.Fragment(json.dumps(message.get("id")))})
