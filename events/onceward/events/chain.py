"""The hash chain. docs/audit.md gives the same recipe for those who verify on their own."""

import struct
from hashlib import sha256

from onceward.events.entries import Entry

RECIPE = "onceward/1"
GENESIS = "0" * 64

_LENGTHS = struct.Struct(">18I").pack
_ERASABLE_LENGTHS = struct.Struct(">3I").pack


def erasable_digest(entry: Entry) -> str:
    """The salt goes with the payload, so what remains cannot be used to test a guess."""
    if entry.erased_digest:
        return entry.erased_digest
    salt, personal, note = entry.salt.encode(), entry.personal.encode(), entry.note.encode()
    lengths = _ERASABLE_LENGTHS(len(salt), len(personal), len(note))
    return sha256(b"".join((lengths, salt, personal, note))).hexdigest()


def link(previous: str, workspace: str, entry: Entry) -> str:
    """Return the hash of the entry that follows `previous` in the named workspace's log."""
    fields = (
        RECIPE,
        previous,
        workspace,
        str(entry.position),
        entry.time,
        entry.type,
        str(entry.version),
        entry.record_id,
        entry.request_id,
        entry.token,
        entry.operation,
        entry.job,
        str(entry.row),
        entry.approval,
        entry.keys,
        entry.expires,
        erasable_digest(entry),
        entry.data,
    )
    text = "".join(fields)
    # In ASCII a length in characters is one in bytes, which saves encoding each field.
    lengths = map(len, fields) if text.isascii() else (len(field.encode()) for field in fields)
    return sha256(_LENGTHS(*lengths) + text.encode()).hexdigest()
