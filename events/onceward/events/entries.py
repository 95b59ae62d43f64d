"""An entry of the log: one event, who caused it, and the part of it that can be erased."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
import orjson
from msgspec import Struct

if TYPE_CHECKING:  # The verifier needs entries, and starts sooner without pydantic.
    from onceward.events.catalog import Catalog
    from onceward.events.models import Event

KEY_DIGEST_BYTES = 16


class Entry(Struct, omit_defaults=True, rename="camel", gc=False):
    """Every field is held exactly as it is hashed and exported. Digests are in hex."""

    position: int
    time: str
    type: str
    version: int
    hash: str
    record_id: str = ""
    request_id: str = ""
    token: str = ""
    operation: str = ""
    job: str = ""
    row: int = 0
    approval: str = ""
    keys: str = ""
    """The digests of the write's keys, end to end, on its first entry."""
    expires: str = ""
    """When the first key expires, unless it is permanent. Any further key is permanent."""
    data: str = ""
    """The event's fields that are not personal, as JSON."""
    personal: str = ""
    note: str = ""
    salt: str = ""
    erased_digest: str = ""
    """Stands in for `personal`, `note` and `salt` once they are erased."""


class Origin(Struct, frozen=True, gc=False):
    """Who and what caused a write. An operator's command has no request and no token."""

    operation: str
    request_id: str = ""
    token: str = ""
    job: str = ""
    row: int = 0
    approval: str = ""


class Note(Struct, omit_defaults=True, gc=False):
    """What a rebuild needs, beyond a write's events, to make its receipts again."""

    fingerprints: list[str] = []
    scopes: list[str] = []
    features: list[str] = []
    status: int = 0
    answer: str = ""
    """Kept, with its status, only where the answer is not simply the first event's record."""


read_note = msgspec.json.Decoder(Note).decode


@lru_cache(maxsize=16)  # All the workspaces of a turn share one time.
def format_time(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def payloads(event: "Event") -> tuple[str, str]:
    """Split an event into the JSON that stays for ever and the JSON that can be erased."""
    personal = event.personal_fields
    if not personal:
        return event.to_json().decode(), ""
    if len(personal) == len(vars(event)) - 1:  # All but `record_id`, which is in the header.
        return "", event.to_json().decode()
    return event.model_dump_json(exclude=personal), event.model_dump_json(include=personal)


def event_of(entry: Entry, catalog: "Catalog") -> "Event":
    """Read an entry's event in its current version. Erased fields take their defaults."""
    if (cls := catalog.events.get(entry.type)) is None:
        raise LookupError(f"no loaded domain declares {entry.type}: check ONCEWARD_DOMAINS")
    text: str | bytes = entry.data or entry.personal or "{}"
    if (entry.data and entry.personal) or entry.version != cls.event_version:
        data = orjson.loads(text) | orjson.loads(entry.personal or "{}")
        if entry.version != cls.event_version:
            data = cls.upgrade(data, entry.version)
        text = orjson.dumps(data)
    event = cls.model_validate_json(text)
    vars(event)["record_id"] = entry.record_id
    return event
