"""A server on a real socket that answers from a script, for faults that Onceward cannot stage."""

import asyncio
import json
from contextlib import suppress
from types import SimpleNamespace

HANG_UP = b""
SILENCE = None


def answer(status, body, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"content_length": len(content), **headers}
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode() + content


def success(data=None, **beside):
    return answer(200, {"data": data or {}, **beside})


def refusal(status, code, **headers):
    return answer(status, {"error": {"code": code, "message": "No."}}, **headers)


def broken_off(begun):
    return answer(200, begun, content_length=len(begun) + 1, connection="close")


class ScriptedServer:
    """Its last answer is repeated."""

    def __init__(self):
        self.script, self.requests, self.connections = [], [], {}

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for writer in self.connections.values():
            writer.close()
        await asyncio.gather(*self.connections)

    @property
    def keys(self):
        return [request.headers.get("idempotency-key") for request in self.requests]

    async def _serve(self, reader, writer):
        self.connections[asyncio.current_task()] = writer
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                self.requests.append(await _read(reader))
                reply = self.script[min(len(self.requests), len(self.script)) - 1]
                if reply is SILENCE:
                    continue
                writer.write(reply)
                if reply == HANG_UP or b"connection: close" in reply:
                    break
        writer.close()


async def _read(reader):
    line, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value for name, value in (each.split(": ", 1) for each in lines)}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    return SimpleNamespace(line=line.removesuffix(" HTTP/1.1"), headers=headers, body=body)
