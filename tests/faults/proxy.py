"""A loopback TCP proxy that can hold a COMMIT, cut a connection, or go silent."""

import asyncio
from contextlib import suppress

from onceward.local.ports import LOOPBACK, free_port

_COMMIT = b"Q\0\0\0\x0bCOMMIT\0"
# TCP tells a server of a vanished client in the end. Sooner here, or it would run out of slots.
_ORPHAN_SECONDS = 5


class Proxy:
    def __init__(self, target):
        self.target = target
        self.port = free_port()
        self.flows = set()
        self.dark = False
        self.trap = None
        self._server = None

    def url(self, direct):
        return direct.replace(f":{self.target}", f":{self.port}")

    async def __aenter__(self):
        await self.open()
        return self

    async def __aexit__(self, *_):
        await self.close()

    async def open(self):
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(lambda: Flow(self), LOOPBACK, self.port)

    async def close(self):
        """Look like a server that is down."""
        self._server.close()
        for flow in list(self.flows):
            flow.cut()
        await asyncio.gather(*(flow.connecting for flow in self.flows))

    def go_dark(self):
        """Drop every byte, and tell neither end. No connection that is caught ever recovers."""
        self.dark = True
        for flow in self.flows:
            flow.silent = True

    def heal(self):
        self.dark = False

    async def next_commit(self):
        """Return the next connection that sends COMMIT, with that message held back."""
        self.trap = asyncio.get_running_loop().create_future()
        return await self.trap


class Flow(asyncio.Protocol):
    """One connection, from the client's side."""

    def __init__(self, proxy):
        self._proxy = proxy
        self.silent = proxy.dark
        self.server = None
        self._held = []

    def connection_made(self, transport):
        self.client = transport
        self._proxy.flows.add(self)
        self.connecting = asyncio.create_task(self._connect())

    async def _connect(self):
        connect = asyncio.get_running_loop().create_connection
        with suppress(OSError):
            self.server, _ = await connect(lambda: _Return(self), LOOPBACK, self._proxy.target)
            self.release()
        if self.server is None or self.client.is_closing():
            self.cut()

    def data_received(self, data):
        trap = self._proxy.trap
        if self.silent:
            return
        if trap and not trap.done() and _COMMIT in data:
            self._held = []
            trap.set_result(self)
        if self._held is not None:
            self._held.append(data)
        elif not self.server.is_closing():
            self.server.write(data)

    def connection_lost(self, error):
        asyncio.get_running_loop().call_later(_ORPHAN_SECONDS if self.silent else 0, self.cut)

    def release(self):
        """Pass on what was held back."""
        held, self._held = self._held, None
        if held and not self.server.is_closing():
            self.server.write(b"".join(held))

    def cut(self):
        """Close both ends. What was passed on still arrives, and its answer does not."""
        self.client.close()
        if self.server:
            self.server.close()
        if self.connecting.done() or self.connecting is asyncio.current_task():
            self._proxy.flows.discard(self)


class _Return(asyncio.Protocol):
    def __init__(self, flow):
        self._flow = flow

    def data_received(self, data):
        if not (self._flow.silent or self._flow.client.is_closing()):
            self._flow.client.write(data)

    def connection_lost(self, error):
        if not self._flow.silent:
            self._flow.cut()
