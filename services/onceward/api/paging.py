"""Lists come in pages: what asks for one, and what holds one."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import orjson
from msgspec import Struct
from pydantic import Field

from onceward.events import limits
from onceward.events.models import Command, Model

M = TypeVar("M", bound=Model)


class Paged(Command):
    cursor: str | None = Field(None, max_length=200)
    """The `nextCursor` of the page before."""
    limit: int = Field(100, ge=1, le=limits.PAGE_RECORDS)


class Page(Struct):
    """The JSON of each item, and where to go on from."""

    items: Sequence[bytes]
    next: str | int | None
    next_name: str = "nextCursor"

    @classmethod
    def of(cls, found: Sequence[M], limit: int, cursor: Callable[[M], str]) -> "Page":
        """Make a page from a search for one more than `limit`."""
        more = len(found) > limit
        return cls(
            [item.to_json() for item in found[:limit]], cursor(found[limit - 1]) if more else None
        )

    def parts(self) -> tuple[bytes, bytes]:
        """Return the data, and the member that stands beside it in an envelope."""
        beside = b',"%b":%b' % (self.next_name.encode(), orjson.dumps(self.next))
        return b"[%b]" % b",".join(self.items), beside
