"""Rate windows. They are counted in PostgreSQL, so they are exact across processes."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from onceward.events.operations import Window
from onceward.events.refusals import Refusal, TooManyRequests, WorkspaceRateLimited
from onceward.events.sql import Database, Statement, for_each

TOKEN_REQUESTS = Window("token-requests", standard=600)
TOKEN_WRITES = Window("token-writes", standard=120)
WORKSPACE_REQUESTS = Window("workspace-requests", standard=2_000)
WORKSPACE_WRITES = Window("workspace-writes", standard=300)
ADMISSION = (TOKEN_REQUESTS, TOKEN_WRITES, WORKSPACE_REQUESTS, WORKSPACE_WRITES)

SECONDS = 60
_GROUP_PLACES = 4

_SELECT = """
    SELECT place, greatest(size - window_used(w, at), 0), window_reset(w, at, size)
    FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS asked(id, size, place),
    LATERAL (
        SELECT w, date_part('epoch', clock_timestamp()) FROM windows w WHERE w.id = asked.id LIMIT 1
    ) AS found(w, at)
"""


class Limit(Struct, frozen=True, gc=False):
    """One window of one token, workspace or address, and how many hits it holds."""

    id: str
    size: int

    def refusal(self, seconds: int) -> Refusal:
        name = self.id.partition("/")[0]
        refusal = (
            TooManyRequests if name.startswith(("token-", "address-")) else WorkspaceRateLimited
        )
        message = f"The limit {name} allows {self.size} a minute."
        return refusal(message, retry_after=seconds, window=name, limit=self.size)


class Quota(Struct, array_like=True, gc=False):
    """What is left of a window, and the seconds until more is."""

    limit: int
    remaining: int
    reset: int

    def tighter(self, other: "Quota | None") -> "Quota":
        if other and (other.remaining, -other.reset) < (self.remaining, -self.reset):
            return other
        return self


class Grant(Struct, gc=False):
    """How many of a group's hits fit, and its tightest window as it was before them."""

    hits: int
    tightest: Limit
    room: int
    reset: int

    def quota(self, rank: int) -> Quota:
        """The window as the group's `rank`th request leaves it, counting from 1."""
        return Quota(self.tightest.size, max(self.room - rank, 0), self.reset)

    def refusal(self) -> Refusal:
        return self.tightest.refusal(self.reset)


class Demand:
    """Groups of hits to count in one round trip. A hit counts in all of its windows or in none."""

    def __init__(self) -> None:
        self._workspaces: set[int] = set()
        self._places: dict[str, int] = {}
        self._sizes: list[int] = []
        self._groups: list[Sequence[Limit]] = []
        self._wanted: list[int] = []
        self._members: list[int] = []

    def add(self, workspace: int, limits: Sequence[Limit], hits: int) -> None:
        self._workspaces.add(workspace)
        self._groups.append(limits)
        self._wanted.append(hits)
        for limit in limits:
            if limit.id not in self._places:
                self._sizes.append(limit.size)
                self._places[limit.id] = len(self._sizes)
            self._members.append(self._places[limit.id])
        self._members += [0] * (_GROUP_PLACES - len(limits))

    def arguments(self) -> tuple[Any, ...]:
        ids = list(self._places)
        return sorted(self._workspaces), ids, self._sizes, self._wanted, self._members

    def grants(self, granted: list[int], rooms: list[int], resets: list[int]) -> list[Grant]:
        grants = []
        for limits, hits in zip(self._groups, granted, strict=True):
            places = [self._places[limit.id] - 1 for limit in limits]
            room, wait, n = min((rooms[p], -resets[p], n) for n, p in enumerate(places))
            grants.append(Grant(hits, limits[n], room, -wait))
            for place in places:
                rooms[place] -= hits
        return grants

    async def take(self, database: Database) -> list[Grant]:
        sql = "SELECT * FROM take_hits($1, $2, $3, $4, $5)"
        [row] = await database.fetch(sql, *self.arguments())
        return self.grants(*row)


class Windows:
    """A domain's own windows, which are read and counted under the workspace's head lock."""

    def select(self, wanted: Sequence[tuple[int, Limit]]) -> Statement:
        return for_each(_SELECT, ((limit.id, limit.size) for _, limit in wanted))

    def read(self, key: Limit, room: int, reset: int) -> Quota:
        return Quota(key.size, room, reset)

    def store(self, hits: Mapping[str, int]) -> Statement:
        return for_each("SELECT count_hits($1::text[], $2::bigint[]) IS NULL", hits.items())
