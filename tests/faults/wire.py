"""An HTTP connection that costs little, so that the machine's time goes to the service."""

import asyncio

import httptools

from onceward.local.ports import LOOPBACK

# Longer than a write's deadline and the settling after it. Past this a request has hung.
ANSWER_SECONDS = 25


class Connection:
    def __init__(self, port):
        self._port = port
        self._protocol = None

    async def open(self):
        """Return False if nothing listens. No request has been sent then."""
        if self._protocol is None or self._protocol.transport.is_closing():
            connect = asyncio.get_running_loop().create_connection
            try:
                _, self._protocol = await connect(_Protocol, LOOPBACK, self._port)
            except OSError:
                return False
        return True

    async def post(self, path, headers, body):
        """Return the status, the headers and the body; or None if the connection broke."""
        head = f"POST {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Length: {len(body)}\r\n"
        answer = self._protocol.expect()
        self._protocol.transport.write(f"{head}{headers}\r\n".encode() + body)
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return await answer
        except TimeoutError:
            self.close()
            raise

    def close(self):
        if self._protocol:
            self._protocol.transport.abort()


class _Protocol(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        self._parser = httptools.HttpResponseParser(self)
        self._answer = None

    def expect(self):
        self._headers, self._body = {}, b""
        self._answer = asyncio.get_running_loop().create_future()
        return self._answer

    def data_received(self, data):
        self._parser.feed_data(data)

    def connection_lost(self, error):
        self._give(None)

    def on_header(self, name, value):
        self._headers[name] = value

    def on_body(self, body):
        self._body += body

    def on_message_complete(self):
        if not self._parser.should_keep_alive():
            self.transport.close()
        self._give((self._parser.get_status_code(), self._headers, self._body))

    def _give(self, answer):
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)
