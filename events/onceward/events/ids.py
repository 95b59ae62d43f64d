"""Ids that sort by time, so that new rows land together at the end of their indexes."""

import re
import secrets
import time
from datetime import UTC, datetime

ID = re.compile(r"[0-9a-f]{27}")

_millisecond = 0
_serial = 0


def new_id() -> str:
    """Return 11 hex digits of Unix milliseconds, then 16 that count on from a random start."""
    global _millisecond, _serial
    now = time.time_ns() // 1_000_000
    if now != _millisecond:
        _millisecond, _serial = now, now << 64 | secrets.randbits(63)
    _serial += 1
    return f"{_serial:027x}"


def time_of(id_: str) -> datetime:
    return datetime.fromtimestamp(int(id_[:11], 16) / 1000, UTC)


def first_id_at(moment: datetime) -> str:
    return f"{int(moment.timestamp() * 1000) << 64:027x}"
