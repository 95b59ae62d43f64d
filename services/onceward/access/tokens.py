"""An operator's changes to tokens."""

import secrets
from collections.abc import Collection
from datetime import datetime

from onceward.access import workspaces
from onceward.access.callers import digest_of
from onceward.access.notices import TokenCreated, TokenRevoked, TokenScopesSet
from onceward.approvals.domain import DECIDE_SCOPE
from onceward.errors import Problem
from onceward.events import ids, log
from onceward.events.entries import Origin
from onceward.events.models import Model
from onceward.events.sql import Connection, Database, transaction
from onceward.runtime import Runtime

EVERY_SCOPE = "*"
_NAME_CHARACTERS = 100


class Token(Model):
    id: str
    workspace: str
    name: str
    scopes: list[str]
    needs_approval: bool
    expires_at: datetime | None
    revoked_at: datetime | None


async def create(
    runtime: Runtime,
    workspace: str,
    scopes: Collection[str],
    *,
    name: str = "",
    needs_approval: bool = False,
    expires_at: datetime | None = None,
) -> tuple[str, str]:
    """Return the new token's id and the token itself, of which only a hash is stored."""
    if len(name) > _NAME_CHARACTERS or not name.isprintable():
        raise Problem(f"a token's name is up to {_NAME_CHARACTERS} printable characters")
    id_, token = ids.new_id(), f"ow_{secrets.token_urlsafe(32)}"
    created = TokenCreated(
        record_id=id_,
        name=name or id_,
        scopes=_expand(runtime, scopes, needs_approval),
        needs_approval=needs_approval,
        expires_at=expires_at,
    )
    async with transaction(runtime.pool) as connection:
        owner = await workspaces.find(connection, workspace)
        await log.announce(connection, owner, Origin("create_token"), created)
        await connection.execute(
            """INSERT INTO tokens (id, workspace, digest, name, scopes, needs_approval, expires_at)
               VALUES ($1, $2, $3, $4, $5, $6, $7)""",
            *(id_, owner, digest_of(token), created.name, created.scopes),
            *(needs_approval, expires_at),
        )
    return id_, token


async def set_scopes(runtime: Runtime, id_: str, scopes: Collection[str]) -> list[str]:
    async with transaction(runtime.pool) as connection:
        owner, needs_approval = await _live(connection, id_)
        changed = TokenScopesSet(record_id=id_, scopes=_expand(runtime, scopes, needs_approval))
        await log.announce(connection, owner, Origin("set_token"), changed)
        await connection.execute(
            "UPDATE tokens SET scopes = $2, revision = revision + 1 WHERE id = $1",
            id_,
            changed.scopes,
        )
    return changed.scopes


async def revoke(runtime: Runtime, id_: str) -> None:
    async with transaction(runtime.pool) as connection:
        owner, _ = await _live(connection, id_)
        await log.announce(connection, owner, Origin("revoke_token"), TokenRevoked(record_id=id_))
        await connection.execute(
            "UPDATE tokens SET revoked_at = now(), revision = revision + 1 WHERE id = $1", id_
        )


async def every(database: Database, workspace: str | None = None) -> list[Token]:
    owner = await workspaces.find(database, workspace) if workspace else None
    rows = await database.fetch(
        """SELECT t.id, w.name AS workspace, t.name, scopes, needs_approval, expires_at, revoked_at
           FROM tokens t JOIN workspaces w ON w.id = t.workspace
           WHERE w.id = coalesce($1, w.id) ORDER BY t.id""",
        owner,
    )
    return [Token(**row) for row in rows]


async def _live(connection: Connection, id_: str) -> tuple[int, bool]:
    row = await connection.fetchrow(
        "SELECT workspace, needs_approval FROM tokens WHERE id = $1 AND revoked_at IS NULL", id_
    )
    if row is None:
        raise Problem("no live token has that id; `onceward token list` shows the ids")
    return row[0], row[1]


def _expand(runtime: Runtime, scopes: Collection[str], needs_approval: bool) -> list[str]:
    known = runtime.registry.scopes
    workspaces.require_known("scope", scopes, {*known, EVERY_SCOPE})
    if needs_approval and DECIDE_SCOPE in scopes:
        raise Problem(
            f"a token that needs approval cannot have {DECIDE_SCOPE}; make another for it"
        )
    if EVERY_SCOPE in scopes:
        return sorted(known - {DECIDE_SCOPE} if needs_approval else known)
    return sorted(set(scopes))
