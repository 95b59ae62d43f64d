"""Loading what pure code turns out to need.

A rule cannot wait for the database. So a `Lookup` answers "nothing there" for a key that is not
loaded, and notes the key. One query then checks all such guesses, and the rules run again only
if one was wrong. A batch of new records is decided in a single pass.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic, Protocol, TypeVar

from onceward.events.sql import Database, Rows, Statement, together

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Source(Protocol[K, V]):  # type: ignore[misc]  # Invariant on purpose, as dict is.
    def select(self, wanted: Sequence[tuple[int, K]]) -> Statement:
        """Find keys of workspaces. Each row begins with its key's place in `wanted`, from 1."""

    def read(self, key: K, /, *columns: Any, **_: Any) -> V: ...


class Lookup(dict[K, V | None], Generic[K, V]):
    __slots__ = ("guessed", "source", "workspace")

    def __init__(self, source: Source[K, V], workspace: int) -> None:
        self.source = source
        self.workspace = workspace
        self.guessed: list[K] = []

    def __missing__(self, key: K) -> None:
        self.guessed.append(key)
        self[key] = None

    def want(self, key: K) -> None:
        """Have the next `load` fetch a key that is sure to be needed."""
        self[key]


async def load(
    database: Database, lookups: Iterable[Lookup[Any, Any]], *also: Statement
) -> tuple[bool, list[Rows]]:
    """Check every guess in one round trip. Return whether any was wrong, and the rows of `also`."""
    guesses: dict[Source[Any, Any], list[tuple[Lookup[Any, Any], Any]]] = {}
    for lookup in lookups:
        if lookup.guessed:
            guesses.setdefault(lookup.source, []).extend((lookup, key) for key in lookup.guessed)
            lookup.guessed = []
    selects = [
        source.select([(lookup.workspace, key) for lookup, key in asked])
        for source, asked in guesses.items()
    ]
    results = await together(database, *selects, *also)
    for (source, asked), rows in zip(guesses.items(), results, strict=False):
        for place, *columns in rows:
            lookup, key = asked[place - 1]
            lookup[key] = source.read(key, *columns)
    return any(results[: len(selects)]), results[len(selects) :]
