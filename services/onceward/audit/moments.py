"""A point in a log's past, as people write it: a position, or a time."""

import re
from datetime import UTC, datetime
from typing import TypeAlias

from onceward.events.entries import Entry

Moment: TypeAlias = int | datetime

_POSITION = re.compile(r"[0-9]{1,18}")
# A URL turns an unescaped + into a space.
_LOST_PLUS = re.compile(r"(?<=:[0-9]{2})(\.[0-9]+)? (?=[0-9]{2}(:?[0-9]{2})?$)")
_TIME = "a time with its offset, such as 2027-01-31T17:00:00Z or 2027-01-31T10:00:00-07:00"


def parse_time(given: object) -> datetime:
    """Read an ISO time. One with no offset is refused: it names another instant in each zone."""
    try:
        time = datetime.fromisoformat(_LOST_PLUS.sub(r"\1+", str(given).strip().upper()))
        if time.tzinfo:
            return time.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"Should be {_TIME}")


def parse(given: object) -> Moment:
    if _POSITION.fullmatch(text := str(given).strip()):
        return int(text)
    try:
        return parse_time(text)
    except ValueError:
        raise ValueError(f"Should be a position in the log, or {_TIME}") from None


def includes(moment: Moment, entry: Entry) -> bool:
    """Say whether an entry had been written by then."""
    if isinstance(moment, int):
        return entry.position <= moment
    return datetime.fromisoformat(entry.time) <= moment
