"""An operator's changes to workspaces."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import get_args

import orjson
import phonenumbers

from onceward.access.callers import Plan
from onceward.access.notices import WorkspaceSet
from onceward.errors import Problem
from onceward.events import log
from onceward.events.entries import Origin
from onceward.events.sql import Connection, Database, transaction
from onceward.runtime import Runtime

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")
_LARGEST_LIMIT = 2**31 - 1
_SETTINGS = "plan, region, limits, disabled, suspended"


async def create(runtime: Runtime, name: str, plan: str = "standard") -> WorkspaceSet:
    if not _NAME.fullmatch(name):
        raise Problem("a workspace's name is 1 to 63 letters, digits, dots, dashes or underscores")
    require_known("plan", [plan], get_args(Plan))
    async with transaction(runtime.pool) as connection:
        id_ = await connection.fetchval(
            """INSERT INTO workspaces (name, plan) VALUES ($1, $2)
               ON CONFLICT DO NOTHING RETURNING id""",
            name,
            plan,
        )
        if id_ is None:
            raise Problem(f"the workspace {name} exists already")
        await connection.execute("INSERT INTO heads (workspace) VALUES ($1)", id_)
        settings = await _settings(connection, id_)
        await log.announce(connection, id_, Origin("create_workspace"), settings)
    return settings


async def change(
    runtime: Runtime,
    name: str,
    *,
    plan: str | None = None,
    region: str | None = None,
    limits: Mapping[str, int | None] = {},
    disable: Collection[str] = (),
    enable: Collection[str] = (),
    suspended: bool | None = None,
) -> WorkspaceSet:
    """Change what is given. A limit of None goes back to the plan's."""
    region = region and region.upper()
    if region and region not in phonenumbers.SUPPORTED_REGIONS:
        raise Problem(f"{region!r} is not a region; give a country's two letters, such as DE")
    if any(size is not None and not 1 <= size <= _LARGEST_LIMIT for size in limits.values()):
        raise Problem(f"a limit is a whole number from 1 to {_LARGEST_LIMIT}")
    require_known("plan", [plan] if plan else [], get_args(Plan))
    require_known("window", limits, runtime.registry.windows)
    require_known("feature", [*disable, *enable], runtime.registry.features)
    async with transaction(runtime.pool) as connection:
        id_ = await find(connection, name)
        await log.lock(connection, [id_], wait=True)
        old = await _settings(connection, id_)
        new = WorkspaceSet(
            plan=plan or old.plan,
            region=region or old.region,
            limits={window: size for window, size in {**old.limits, **limits}.items() if size},
            disabled=sorted({*old.disabled, *disable} - {*enable}),
            suspended=old.suspended if suspended is None else suspended,
        )
        if new != old:
            await connection.execute(
                f"UPDATE workspaces SET ({_SETTINGS}) = ($2, $3, $4, $5, $6) WHERE id = $1",
                *(id_, new.plan, new.region, orjson.dumps(new.limits).decode()),
                *(new.disabled, new.suspended),
            )
            await outdate_tokens(connection, id_)
            await log.announce(connection, id_, Origin("set_workspace"), new)
    return new


async def every(database: Database) -> dict[str, WorkspaceSet]:
    rows = await database.fetch(f"SELECT name, {_SETTINGS} FROM workspaces ORDER BY name")
    return {row["name"]: _read(dict(row)) for row in rows}


async def find(database: Database, name: str) -> int:
    id_: int | None = await database.fetchval("SELECT id FROM workspaces WHERE name = $1", name)
    if id_ is None:
        raise Problem(f"there is no workspace {name!r}; `onceward workspace list` shows them")
    return id_


async def outdate_tokens(connection: Connection, workspace: int) -> None:
    """Make every ingress read the workspace again before it admits another request."""
    await connection.execute(
        "UPDATE tokens SET revision = revision + 1 WHERE workspace = $1", workspace
    )


def require_known(what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise Problem(f"{name!r} is not a {what}; choose from {', '.join(sorted(known))}")


async def _settings(connection: Connection, id_: int) -> WorkspaceSet:
    [row] = await connection.fetch(f"SELECT {_SETTINGS} FROM workspaces WHERE id = $1", id_)
    return _read(dict(row))


def _read(row: dict[str, str]) -> WorkspaceSet:
    return WorkspaceSet.model_validate(row | {"limits": orjson.loads(row["limits"])})
