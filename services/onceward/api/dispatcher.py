"""Sending admitted requests to the workers, and seeing each through to an outcome."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import msgspec
import nats.errors
from msgspec import Struct
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import APIError, NoStreamResponseError

from onceward import seats, tickets
from onceward.background import Tasks, repeating
from onceward.batcher import Batcher
from onceward.events import ids, log
from onceward.events.keyring import BrokenSeal
from onceward.events.refusals import ServiceUnavailable
from onceward.events.sql import OUTAGES
from onceward.frames import FRAME_ITEMS, Framing, Reply, Request
from onceward.link import Link, connection_options
from onceward.projections.answers import answer_of
from onceward.runtime import Runtime
from onceward.stream import REQUEST_SECONDS, STREAM_FULL

logger = logging.getLogger(__name__)

# A request's ticket is taken once, so sending it again is harmless. It makes up for a lost frame,
# a lost reply and a dead worker alike.
_RESEND_SECONDS = 1.5
_SWEEP_SECONDS = 0.1


class _Pending(Struct, gc=False):
    request: Request
    reply: asyncio.Future[Reply]
    resend_at: float
    deadline: float


class Dispatcher:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._loop = asyncio.get_running_loop()
        self._stream = runtime.stream
        self._inbox = self._stream.replies(ids.new_id())
        self._requests = Framing(runtime.keyring.frames, Request)
        self._replies = Framing(runtime.keyring.frames, Reply)
        self._withdrawals = Batcher(partial(tickets.withdraw, runtime.pool), FRAME_ITEMS)
        self._pending: dict[str, _Pending] = {}
        self._outbox: list[Request] = []
        self._tasks = Tasks()
        connect = partial(nats.connect, **connection_options(runtime.settings))
        self._link = Link(connect, lambda: self.nats.subscribe(self._inbox, cb=self._receive))
        self.seats: list[int] = []

    @property
    def nats(self) -> Client:
        return self._link.client

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Connects in the background, since reads and replays need no NATS."""
        async with (
            self._link.running(),
            repeating(self._sweep, _SWEEP_SECONDS),
            repeating(self._find_workers, seats.RENEW_SECONDS),
        ):
            try:
                yield
            finally:
                await self._tasks.finish()

    async def can_send(self) -> bool:
        """Whether JetStream would take a frame, for which a connection is not enough."""
        if not self.nats.is_connected:
            return False
        try:
            return await self._stream.has_quorum(self.nats.jetstream(timeout=REQUEST_SECONDS))
        except (OSError, nats.errors.Error):
            return False

    def send(self, request: Request) -> asyncio.Future[Reply]:
        """The reply has no answer if none came in time. Then call `find_outcome`."""
        now, reply = self._loop.time(), self._loop.create_future()
        deadline = now + self._runtime.settings.write_deadline_seconds
        self._pending[request.id] = _Pending(request, reply, now + _RESEND_SECONDS, deadline)
        self._post(request)
        return reply

    async def find_outcome(self, request: Request, reply: Reply) -> Reply:
        """Make sure that a request can no longer run, and find out whether it did."""
        runtime, workspace = self._runtime, request.caller.workspace.id
        try:
            withdrawn = await self._withdrawals.submit(request)
            entries = [] if withdrawn else await log.of_request(runtime.pool, workspace, request.id)
            if entries:
                return Reply(
                    request.id, await answer_of(runtime.pool, runtime.catalog, workspace, entries)
                )
        except OUTAGES:
            message = "The database was lost while this write was under way. Retry with its key."
            raise ServiceUnavailable(message, outcome="unknown") from None
        if reply.answer:
            return reply
        message = "No worker took this write in time. It did not run and never will. Retry it."
        raise ServiceUnavailable(message, outcome="not_run")

    def _post(self, request: Request) -> None:
        if not self._outbox:
            self._loop.call_soon(self._flush)
        self._outbox.append(request)

    def _flush(self) -> None:
        by_seat: dict[int, list[Request]] = {}
        for request in self._outbox:
            seat = seats.seat_of(request.caller.workspace.id, self.seats)
            by_seat.setdefault(seat, []).append(request)
        self._outbox = []
        # While disconnected, nats-py would keep frames and send them when they are long dead.
        if self.nats.is_connected:
            for seat, requests in by_seat.items():
                for framed, sealed in self._requests.pack(requests, self._inbox):
                    self._tasks.start(self._publish(seat, framed, sealed))

    async def _publish(self, seat: int, requests: list[Request], sealed: bytes) -> None:
        jetstream = self.nats.jetstream(timeout=REQUEST_SECONDS)
        with suppress(OSError, nats.errors.Error):  # The sweep sends them again.
            try:
                await jetstream.publish(self._stream.commands(seat), sealed)
            except NoStreamResponseError:
                await self._stream.provide(jetstream)
                await jetstream.publish(self._stream.commands(seat), sealed)
            except APIError as error:
                if error.err_code == STREAM_FULL:
                    for request in requests:
                        self._resolve(Reply(request.id, None))

    async def _receive(self, message: Msg) -> None:
        try:
            frame = self._replies.open(message.data)
        except (BrokenSeal, msgspec.DecodeError):
            logger.warning("dropped a reply that this installation did not seal")
            return
        for reply in frame.items:
            self._resolve(reply)

    def _resolve(self, reply: Reply) -> None:
        pending = self._pending.pop(reply.id, None)
        if pending and not pending.reply.done():
            pending.reply.set_result(reply)

    async def _sweep(self) -> None:
        now = self._loop.time()
        due = [p for p in self._pending.values() if now >= p.resend_at or now >= p.deadline]
        for pending in due:
            if now >= pending.deadline or not self.nats.is_connected:
                self._resolve(Reply(pending.request.id, None))
            else:
                pending.resend_at = now + _RESEND_SECONDS
                self._post(pending.request)

    async def _find_workers(self) -> None:
        before, self.seats = self.seats, await seats.held(self._runtime.pool)
        if before != self.seats:
            for pending in self._pending.values():
                if seats.seat_of(pending.request.caller.workspace.id, before) not in self.seats:
                    pending.resend_at = 0  # Nobody is where it was sent.
