"""The JetStream work queue: its names, its settings, and putting it back when it is lost."""

import hashlib
import logging
from typing import Any

from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError

from onceward.events.sql import Database
from onceward.settings import Settings

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 2.0
STREAM_FULL = 10077

_STREAM_BYTES = 128 * 1024 * 1024
# With the cap on a frame's size, this bounds a worker's memory.
_UNACKED_FRAMES = 48
_ACK_SECONDS = 3.0
# An ingress keeps sending what it still wants, so a frame this old is only in the way.
_FRAME_SECONDS = 10
# A leader hears from each live follower about once a second.
_PEER_NANOSECONDS = 3 * 10**9

# A restore changes the oid or the system identifier. A physical standby has its primary's.
_PLACE = """
    SELECT id, format('%s/%s', system_identifier, d.oid)
    FROM installation, pg_control_system(), pg_database d WHERE datname = current_database()
"""


async def installation_of(database: Database) -> str | None:
    """Name an installation so that a restored copy, which has its id and keys, is another."""
    if (row := await database.fetchrow(_PLACE)) is None:
        return None
    id_, place = row
    return f"{id_}-{hashlib.sha256(place.encode()).hexdigest()[:8]}"


class Stream:
    """Names carry `installation_of` the database, so that several can share one NATS."""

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
            await jetstream.add_stream(name=self.name, **self._config())

    async def conform(self, jetstream: JetStreamContext) -> None:
        """Bring a stream that was made with other settings into line with these."""
        await self.provide(jetstream)
        stored, wanted = (await jetstream.stream_info(self.name)).config, self._config()
        wrong = self.differences(stored)
        if not wrong:
            return
        logger.warning("correcting the stream's %s", ", ".join(sorted(wrong)))
        try:
            if wrong & {"retention", "storage"}:  # These cannot be changed in place.
                await jetstream.delete_stream(self.name)
                await self.provide(jetstream)
            else:
                await jetstream.update_stream(stored, **wanted)
        except APIError as error:
            logger.warning("the stream stays as it is: %s", error.description)

    async def has_quorum(self, jetstream: JetStreamContext) -> bool:
        """The last node of a cluster may answer for the stream, though it can store nothing."""
        await self.provide(jetstream)
        info = await jetstream.stream_info(self.name)
        replicas = info.config.num_replicas or 1
        if replicas == 1:
            return True
        if not (info.cluster and info.cluster.leader):
            return False
        heard = [0 < (peer.active or 0) < _PEER_NANOSECONDS for peer in info.cluster.replicas or ()]
        return 1 + sum(heard) > replicas / 2

    def differences(self, stored: api.StreamConfig) -> set[str]:
        """Name the settings in which a stream differs from the one that is wanted."""
        return {name for name, value in self._config().items() if getattr(stored, name) != value}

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

    def _config(self) -> dict[str, Any]:
        return {
            "subjects": [self.commands("*")],
            "retention": api.RetentionPolicy.WORK_QUEUE,
            # Nothing acknowledged rests on it, and no frame is of use past its deadline.
            "storage": api.StorageType.MEMORY,
            "discard": api.DiscardPolicy.NEW,
            "max_bytes": _STREAM_BYTES,
            "max_age": _FRAME_SECONDS,
            "duplicate_window": 1,
            "num_replicas": self._settings.stream_replicas,
        }
