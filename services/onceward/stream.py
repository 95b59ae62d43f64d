"""The JetStream work queue: its names, its settings, and putting it back when it is lost."""

import logging
from typing import Any

from nats.js import JetStreamContext, api
from nats.js.errors import NotFoundError

from onceward.errors import Problem
from onceward.settings import Settings

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 2.0
STREAM_FULL = 10077

_STREAM_BYTES = 128 * 1024 * 1024
# With the cap on a frame's size, this bounds a worker's memory.
_UNACKED_FRAMES = 48
_ACK_SECONDS = 3.0


class Stream:
    """Names carry the installation's id, so that several can share one NATS."""

    def __init__(self, installation: str, settings: Settings) -> None:
        self.name = f"onceward-{installation}"
        self._root = f"onceward.{installation}"
        self._settings = settings

    def commands(self, seat: int | str) -> str:
        return f"{self._root}.commands.{seat}"

    def deliveries(self, seat: int) -> str:
        return f"{self._root}.deliveries.{seat}"

    def replies(self, ingress: str) -> str:
        return f"{self._root}.replies.{ingress}"

    def consumer(self, seat: int) -> str:
        return f"seat-{seat}"

    async def provide(self, jetstream: JetStreamContext) -> None:
        """Create the stream if it is missing."""
        try:
            await jetstream.stream_info(self.name)
        except NotFoundError:
            # In memory, since nothing acknowledged rests on it and no frame outlives its deadline.
            await jetstream.add_stream(
                name=self.name,
                subjects=[self.commands("*")],
                retention=api.RetentionPolicy.WORK_QUEUE,
                storage=api.StorageType.MEMORY,
                discard=api.DiscardPolicy.NEW,
                max_bytes=_STREAM_BYTES,
                max_age=self._settings.write_deadline_seconds + _ACK_SECONDS,
                duplicate_window=1,
                num_replicas=self._settings.stream_replicas,
            )

    async def provide_consumer(self, jetstream: JetStreamContext, seat: int) -> None:
        """Create a seat's consumer, and the stream, if they are missing."""
        name = self.consumer(seat)
        try:
            await jetstream.consumer_info(self.name, name)
        except NotFoundError:
            await self.provide(jetstream)
            # It pushes to a fixed subject, so a worker's subscription outlives the consumer.
            await jetstream.add_consumer(
                self.name,
                durable_name=name,
                filter_subject=self.commands(seat),
                deliver_subject=self.deliveries(seat),
                deliver_group=name,
                ack_policy=api.AckPolicy.EXPLICIT,
                ack_wait=_ACK_SECONDS,
                max_ack_pending=_UNACKED_FRAMES,
            )


def connection_options(settings: Settings) -> dict[str, Any]:
    """Options for nats-py that never give up on the server, and notice a dead link in seconds."""
    if settings.nats_url is None:
        raise Problem("ONCEWARD_NATS_URL is not set; set it to a URL such as nats://127.0.0.1:4222")
    reported = ""

    async def report(error: Exception) -> None:
        nonlocal reported
        if reported != (reported := repr(error)):
            logger.warning("NATS: %s", reported)

    return {
        "servers": settings.nats_url.get_secret_value().split(","),
        "max_reconnect_attempts": -1,
        "reconnect_time_wait": 0.25,
        "ping_interval": 2,
        "max_outstanding_pings": 3,
        "error_cb": report,
    }
