"""The digests under which a request is known again: its fingerprint, and any permanent key."""

import re
from typing import Any

import orjson

from onceward.events.keyring import Keyring
from onceward.events.models import Command
from onceward.events.operations import Write
from onceward.events.refusals import InvalidRequest

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def fingerprint_of(
    keyring: Keyring, operation: Write, record_id: str, versions: list[int] | None, command: bytes
) -> bytes:
    """Covers what was sent and not the validated model, so that a new default changes nothing."""
    head = orjson.dumps([operation.name, record_id, versions])
    return keyring.digest("fingerprint/1", head + command)


def uuid_digest(keyring: Keyring, key: str) -> bytes:
    """Receipts are filed by workspace, so a digest with no token in it belongs to the workspace."""
    return keyring.digest("key/permanent", key.lower())


def permanent_digest(
    keyring: Keyring, operation: Write, command: Command, key: str | None, key_name: str
) -> bytes | None:
    """Return the digest of the key that never expires, where the operation has one."""
    field = operation.permanent_key
    if field is True:
        if key is None or not UUID.fullmatch(key):
            raise InvalidRequest.at(key_name, "This operation needs a UUID as its key")
        return uuid_digest(keyring, key)
    value: Any = getattr(command, field) if field else None
    return None if value is None else keyring.digest(f"key/{operation.name}", str(value))
