"""What travels over NATS: sealed frames of requests one way, and of replies the other."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from onceward.access.callers import Caller
from onceward.events import limits
from onceward.events.keyring import Sealer
from onceward.events.refusals import Answer
from onceward.projections.receipts import Key
from onceward.windows import Quota

T = TypeVar("T")

# Small enough that the ingress fills the next frame while a worker decides this one.
FRAME_ITEMS = 128


class Request(Struct, array_like=True, gc=False):
    """An admitted write."""

    id: str
    caller: Caller
    operation: str
    command: bytes
    fingerprint: bytes
    record_id: str = ""
    versions: list[int] | None = None
    """From If-Match."""
    keys: list[Key] = []
    """A key that expires comes first, and any other is permanent."""
    keeps_refusals: bool = False
    base_url: str = ""
    traceparent: str = ""

    @property
    def ticket(self) -> bytes:
        """What its ticket is filed under."""
        return self.keys[0].digest if self.keys else self.id.encode()


class Reply(Struct, array_like=True, gc=False):
    id: str
    answer: Answer | None
    """None where the ticket was gone: the log knows whether the write ever ran."""
    replay_of: str = ""
    quota: Quota | None = None
    write_ms: float = 0


class Frame(Struct, Generic[T], array_like=True):
    inbox: str
    items: list[T]


class Framing(Generic[T]):
    """Packs and opens frames of one kind. A frame of another kind does not open."""

    def __init__(self, sealer: Sealer, item: type[T]) -> None:
        self._sealer = sealer
        self._label = f"{item.__name__}/1".encode()
        self._encode = msgspec.msgpack.Encoder().encode
        self._decode = msgspec.msgpack.Decoder(Frame[item]).decode  # type: ignore[valid-type]

    def pack(self, items: Iterable[T], inbox: str = "") -> Iterator[tuple[list[T], bytes]]:
        """Yield as few frames as hold the items, each with the items that are in it."""
        items = list(items)
        plain = self._encode(Frame(inbox, items))
        if len(items) > 1 and (len(plain) > limits.FRAME_BYTES or len(items) > FRAME_ITEMS):
            half = len(items) // 2
            yield from self.pack(items[:half], inbox)
            yield from self.pack(items[half:], inbox)
        elif items:
            yield items, self._sealer.seal(plain, self._label)

    def open(self, sealed: bytes) -> Frame[T]:
        return self._decode(self._sealer.open(sealed, self._label))
