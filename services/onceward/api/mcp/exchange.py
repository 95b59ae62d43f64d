"""One MCP message on its way through the SDK, which speaks ASGI."""

from typing import Any

from starlette.types import Message

from onceward.api.calls import Call, Response


class Exchange:
    """Feeds the SDK a body that is already read, and holds back its reply."""

    def __init__(self, call: Call, body: bytes) -> None:
        self.call = call
        self.response: Response | None = None
        """The gateway's, once the message has been authenticated and counted."""
        self.status = 500
        self.reply = b""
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
            self.reply += message.get("body", b"")
