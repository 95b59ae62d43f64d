"""Receipts: the encrypted first answer to each key."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TypeAlias

import msgspec
from msgspec import Struct

from onceward.events.entries import KEY_DIGEST_BYTES, Entry
from onceward.events.keyring import Keyring
from onceward.events.refusals import Answer, KeyReused, RecordErased
from onceward.events.sql import Connection, Statement, for_each

ERASED = b""
"""What remains of an erased receipt: the key stays taken, and the answer is gone."""

_SELECT = """
    SELECT place, sealed, expires
    FROM unnest($1::int[], $2::bytea[]) WITH ORDINALITY AS w(workspace, key, place),
    LATERAL (
        SELECT sealed, expires FROM receipts
        WHERE (workspace, key) = (w.workspace, w.key)
          AND coalesce(expires > clock_timestamp(), true) LIMIT 1
    ) AS found
"""
_UPSERT = """
    INSERT INTO receipts (workspace, key, sealed, expires)
    SELECT * FROM unnest($1::int[], $2::bytea[], $3::bytea[], $4::timestamptz[])
    ON CONFLICT (workspace, key) DO UPDATE SET sealed = excluded.sealed, expires = excluded.expires
"""

Stored: TypeAlias = tuple[bytes, datetime | None]
"""A sealed receipt, and when it expires."""
Require: TypeAlias = Callable[[Sequence[str], Sequence[str]], None]
"""Refuses unless the caller has these features and these scopes."""


class Key(Struct, array_like=True, gc=False):
    """A caller's key as the engine knows it, with the fingerprint of the request that bears it."""

    digest: bytes
    fingerprint: bytes
    lifetime_seconds: float | None = None
    """None for a permanent key."""


class Receipt(Struct, array_like=True, gc=False):
    """Stored as a MessagePack array, so a new field goes last and has a default."""

    fingerprint: bytes
    request_id: str
    answer: Answer
    scopes: Sequence[str]
    """What the write needed beyond its operation's own scope and feature."""
    features: Sequence[str]


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Receipt).decode


class Receipts:
    def __init__(self, keyring: Keyring) -> None:
        self._sealer = keyring.receipts

    def seal(self, digest: bytes, receipt: Receipt) -> bytes:
        return self._sealer.seal(_encode(receipt), digest)

    def open(self, digest: bytes, sealed: bytes) -> Receipt:
        """A receipt that cannot be read raises `BrokenSeal`: it is no reason to run again."""
        if sealed == ERASED:
            raise RecordErased
        return _decode(self._sealer.open(sealed, digest))

    def replay(self, key: Key, sealed: bytes, require: Require) -> Receipt:
        """Refuse another request under the same key, and a caller who has since lost a right."""
        receipt = self.open(key.digest, sealed)
        if receipt.fingerprint != key.fingerprint:
            raise KeyReused
        require(receipt.features, receipt.scopes)
        return receipt

    def select(self, wanted: Sequence[tuple[int, bytes]]) -> Statement:
        return for_each(_SELECT, wanted)

    def read(self, key: bytes, sealed: bytes, expires: datetime | None) -> Stored:
        return sealed, expires

    def store(self, changes: Mapping[int, Mapping[bytes, Stored]]) -> Statement:
        rows = ((w, key, *stored) for w, made in changes.items() for key, stored in made.items())
        return for_each(_UPSERT, rows)


def keys_of(entry: Entry) -> Iterator[tuple[bytes, datetime | None]]:
    """Yield the digest and the expiry of each key that an entry's write was stored under."""
    digests = bytes.fromhex(entry.keys)
    expires = datetime.fromisoformat(entry.expires) if entry.expires else None
    for start in range(0, len(digests), KEY_DIGEST_BYTES):
        yield digests[start : start + KEY_DIGEST_BYTES], None if start else expires


async def erase(connection: Connection, workspace: int, entries: Iterable[Entry]) -> None:
    """Blank these entries' receipts. A key that expired and was used again is another's now."""
    if keys := [(workspace, *key) for entry in entries for key in keys_of(entry)]:
        await connection.executemany(
            """UPDATE receipts SET sealed = ''
               WHERE workspace = $1 AND key = $2 AND expires IS NOT DISTINCT FROM $3""",
            keys,
        )
