"""Taking frames from JetStream. For each: commit, then reply, then ack."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
import nats.errors
from faststream import AckPolicy, StreamMessage
from faststream.nats import NatsBroker
from faststream.nats.security import NatsCredentials, NatsSecurity
from nats.aio.client import Client
from nats.aio.msg import Msg

from onceward import database, seats
from onceward.background import Tasks, repeating
from onceward.batcher import Batcher
from onceward.events import ids
from onceward.events.keyring import BrokenSeal
from onceward.events.sql import OUTAGES
from onceward.frames import Frame, Framing, Reply, Request
from onceward.jobs.pacer import Pacer
from onceward.link import Link, connection_options
from onceward.runtime import Runtime
from onceward.stream import REQUEST_SECONDS
from onceward.worker import writer
from onceward.worker.writer import Attempt

logger = logging.getLogger(__name__)

# Large enough to spread a commit's cost, and small enough that the ingress has answers to send
# while the next turn runs.
_TURN_COMMANDS = 100
_BUSY_PAUSE_SECONDS = 0.005
_OUTAGE_PAUSE_SECONDS = 0.2
# Each holds a connection for as long as it runs, and live writes must still get one.
_PROCEDURES_AT_ONCE = 2
# After giving up its seat, a worker serves on until every ingress has noticed.
_LINGER_SECONDS = 2 * seats.RENEW_SECONDS

Commit = Callable[[list[Attempt]], Awaitable[dict[str, Reply]]]


class Worker:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.seat = 0
        self.seats: list[int] = []
        self.turns = asyncio.Lock()
        """Live batches and bulk ones take this in the order that they ask, so neither starves."""
        self._pacer = Pacer(runtime, self.turns, self._serves)
        self._stream = runtime.stream
        self._requests = Framing(runtime.keyring.frames, Request)
        self._replies = Framing(runtime.keyring.frames, Reply)
        self._batcher = Batcher(self._write_together, _TURN_COMMANDS, len)
        self._procedures = asyncio.Semaphore(_PROCEDURES_AT_ONCE)
        self._frames = Tasks()
        self._in_outage = False
        self._holder = ids.new_id()
        self._options = _broker_options(connection_options(runtime.settings))
        self._link = Link(self._connect, self._sit_down)

    @asynccontextmanager
    async def running(self, *, drain: bool) -> AsyncIterator[None]:
        async with self._link.running():
            try:
                async with self._pacer.running():  # Jobs need no NATS, so they do not wait for it.
                    await self._link.subscribed.wait()
                    async with repeating(self._keep_seat, seats.RENEW_SECONDS):
                        yield
                with suppress(*OUTAGES):
                    await seats.leave(self.runtime.pool, self._holder)
                if drain:
                    await asyncio.sleep(_LINGER_SECONDS)
                    await self._frames.finish(self.runtime.settings.write_deadline_seconds)
            finally:
                await self._frames.finish()

    async def _connect(self) -> Client:
        self._broker = NatsBroker(**self._options, logger=None, apply_types=False, serializer=None)
        return await self._broker.connect()

    async def _sit_down(self) -> None:
        await self._stream.conform(self._link.client.jetstream(timeout=REQUEST_SECONDS))
        self.seat = await seats.take(self.runtime.pool, self._holder)
        self.seats = await seats.held(self.runtime.pool)
        self._broker.subscriber(
            self._stream.deliveries(self.seat),
            queue=self._stream.consumer(self.seat),
            decoder=_raw_message,
            ack_policy=AckPolicy.MANUAL,
            no_reply=True,
        )(self._receive)
        await self._broker.start()

    def _serves(self, workspace: int) -> bool:
        return seats.seat_of(workspace, self.seats) == self.seat

    async def _keep_seat(self) -> None:
        """Renew the seat only while its consumer is there, so that a deaf worker loses it."""
        await self._link.subscribed.wait()
        pool, jetstream = self.runtime.pool, self._link.client.jetstream(timeout=REQUEST_SECONDS)
        await self._stream.provide_consumer(jetstream, self.seat)
        if not await seats.renew(pool, self.seat, self._holder):
            logger.warning("another worker has taken seat %d, so this one moves", self.seat)
            await self._link.drop()
        self.seats = await seats.held(pool)
        await database.end_stalled(pool)

    async def _publish(self, subject: str, payload: bytes) -> None:
        """Whatever is lost here, the ingress sends its request again and finds it in the log."""
        with suppress(OSError, nats.errors.Error):
            await self._link.client.publish(subject, payload)

    async def _receive(self, message: Msg) -> None:
        self._frames.start(self._handle(message))

    async def _handle(self, message: Msg) -> None:
        try:
            frame = self._requests.open(message.data)
        except (BrokenSeal, msgspec.DecodeError):
            logger.warning("dropped a frame that this installation did not seal")
        else:
            await self._serve(frame)
        # Not `message.ack()`: FastStream marks what a plain subscription gets as acked already.
        await self._publish(message.reply, Msg.Ack.Ack)

    async def _serve(self, frame: Frame[Request]) -> None:
        attempts = writer.prepare(self.runtime, frame.items)
        async with asyncio.TaskGroup() as beside:
            for attempt in attempts:
                if not attempt.trial:
                    beside.create_task(self._see_through(frame.inbox, [attempt], self._write_alone))
            together = [attempt for attempt in attempts if attempt.trial]
            await self._see_through(frame.inbox, together, self._batcher.submit)

    async def _see_through(self, inbox: str, attempts: list[Attempt], commit: Commit) -> None:
        """Try until each request is decided, or its ticket must have expired."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self.runtime.settings.write_deadline_seconds
        while attempts and loop.time() < deadline:
            try:
                replies = await commit(attempts)
            except OUTAGES as error:
                # If it did commit, the tickets are gone and the next try says so.
                if not self._in_outage:
                    logger.warning("a turn was cut short: %r", error)
                self._in_outage = True
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
                continue
            self._in_outage = False
            own = (replies.get(attempt.request.id) for attempt in attempts)
            for _, sealed in self._replies.pack(filter(None, own)):
                await self._publish(inbox, sealed)
            if attempts := [a for a in attempts if a.request.id not in replies]:
                await asyncio.sleep(_BUSY_PAUSE_SECONDS)

    async def _write_together(self, frames: list[list[Attempt]]) -> list[dict[str, Reply]]:
        async with self.turns:
            replies = await writer.write(self.runtime, [a for frame in frames for a in frame])
        return [replies] * len(frames)

    async def _write_alone(self, attempts: list[Attempt]) -> dict[str, Reply]:
        async with self._procedures:
            replies = await writer.write(self.runtime, attempts)
        self._pacer.wake()  # It may have made, resumed or rescheduled a job.
        return replies


def _broker_options(options: dict[str, Any]) -> dict[str, Any]:
    """FastStream takes nats-py's options, but for these two."""
    tls, file = options.pop("tls"), options.pop("user_credentials")
    security = NatsCredentials(file, ssl_context=tls) if file else NatsSecurity(ssl_context=tls)
    return options | {"security": security}


async def _raw_message(message: StreamMessage[Msg]) -> Any:
    return message.raw_message


@asynccontextmanager
async def serving(runtime: Runtime, *, drain: bool = True) -> AsyncIterator[Worker]:
    """Run a worker while the block runs. With `drain`, it then finishes what was sent to it."""
    worker = Worker(runtime)
    async with worker.running(drain=drain):
        yield worker
