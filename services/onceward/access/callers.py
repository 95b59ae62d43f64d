"""A token and its workspace, as they stood at one revision."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

import orjson
from msgspec import Struct

from onceward.events.operations import Window
from onceward.events.refusals import InsufficientScope, PaymentRequired
from onceward.events.sql import Database
from onceward.windows import Limit

Plan: TypeAlias = Literal["standard", "bulk"]

AUDIT_SCOPE = "audit:read"
"""Reads the log, and other tokens' requests and keys. It belongs to no domain."""

_SELECT = """
    SELECT t.{column}, t.id, t.name, t.revision, t.scopes, t.needs_approval,
           w.id, w.name, w.plan, w.region, w.disabled, w.suspended, w.limits, h.projected
    FROM tokens t JOIN workspaces w ON w.id = t.workspace JOIN heads h ON h.workspace = w.id
    WHERE t.{column} = ANY ($1) AND t.revoked_at IS NULL
      AND coalesce(t.expires_at > clock_timestamp(), true)
"""


class Workspace(Struct, array_like=True, frozen=True, gc=False):
    id: int
    name: str
    plan: Plan
    region: str
    disabled: list[str]
    suspended: bool
    limits: dict[str, int]
    projected: bool

    def limit(self, window: Window, subject: str | int = "") -> Limit:
        """Return the window of this workspace, or of `subject` in it."""
        default = window.bulk if self.plan == "bulk" else window.standard
        return Limit(f"{window.name}/{subject or self.id}", self.limits.get(window.name, default))


class Caller(Struct, array_like=True, frozen=True, gc=False):
    token: str
    name: str
    revision: int
    scopes: frozenset[str]
    needs_approval: bool
    workspace: Workspace

    def require(self, features: Iterable[str] = (), scopes: Iterable[str] = ()) -> None:
        """Refuse unless the plan has these features and the token these scopes. "" is no need."""
        if self.workspace.suspended:
            raise PaymentRequired("This workspace is suspended.")
        for feature in features:
            if feature in self.workspace.disabled:
                raise PaymentRequired(f"This workspace's plan lacks {feature}.", feature=feature)
        for scope in scopes:
            if scope and scope not in self.scopes:
                raise InsufficientScope(f"This needs the scope {scope}.", scope=scope)


def digest_of(token: str) -> bytes:
    # A token is 256 random bits, so a plain hash is enough.
    return hashlib.sha256(token.encode()).digest()


async def by_digest(database: Database, digests: Sequence[bytes]) -> list[Caller | None]:
    return await _find(database, "digest", digests)


async def by_id(database: Database, token_id: str) -> Caller | None:
    """Return the token as it stands now, unless it is revoked or has expired."""
    return (await _find(database, "id", [token_id]))[0]


async def _find(database: Database, column: str, values: Sequence[object]) -> list[Caller | None]:
    found = {}
    for row in await database.fetch(_SELECT.format(column=column), values):
        value, id_, name, revision, scopes, needs_approval, *about = row
        about[-2] = orjson.loads(about[-2])
        workspace = Workspace(*about)
        found[value] = Caller(id_, name, revision, frozenset(scopes), needs_approval, workspace)
    return [found.get(value) for value in values]
