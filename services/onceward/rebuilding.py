"""Rebuilding a workspace's projections, or only checking them, while writes go on.

The log is replayed into scratch tables. Those are then swapped in one range of keys at a time,
each under the head lock with the replay caught up, so no write waits long. A range that is right
stays right, since later writes and the replay make the same changes to it.
"""

import asyncio
from collections.abc import Callable

from onceward.access import workspaces
from onceward.errors import Problem
from onceward.events import log
from onceward.events.models import Model
from onceward.events.sql import OUTAGES, transaction
from onceward.projections import comparing, reports, scratch
from onceward.projections.replay import Replay
from onceward.runtime import Runtime

_EXAMPLES = 20
# Longer than a worker waits before it tries a busy head again.
_YIELD_SECONDS = 0.007

Advance = Callable[[str, int, int | None], None]
"""Is told the stage, how far it has come, and its length where that is known."""


class Findings(Model):
    entries: int
    differences: int
    examples: list[str]


async def run(
    runtime: Runtime, name: str, mend: bool, advance: Advance = lambda *_: None
) -> Findings:
    workspace = await workspaces.find(runtime.pool, name)
    try:
        async with scratch.create(runtime.pool) as tables:
            return await _run(runtime, workspace, tables, mend, advance)
    except (*OUTAGES, scratch.ScratchLost) as error:
        raise Problem(f"PostgreSQL was lost on the way ({error!r}); run this again") from None
    except LookupError as error:
        raise Problem(f"the log cannot be replayed: {error}") from None


async def _run(
    runtime: Runtime, workspace: int, tables: scratch.Scratch, mend: bool, advance: Advance
) -> Findings:
    pool = runtime.pool
    replay = Replay(pool, runtime.catalog, runtime.keyring, workspace, tables)
    [(length, start)] = await pool.fetch(
        "SELECT position, now() FROM heads WHERE workspace = $1", workspace
    )
    await replay.catch_up(start, lambda position: advance("Replaying", position, length))

    count = 0
    examples: list[str] = []
    for table in comparing.tables(runtime.receipts):
        comparison = comparing.Comparison(table, workspace, tables.schema)
        while not comparison.done:
            await replay.catch_up(start)
            async with transaction(pool) as connection:
                [head] = await log.lock(connection, [workspace], wait=True)
                if replay.position < head.position:
                    await replay.catch_up(start)
                if replay.position != head.position:
                    raise LookupError(
                        f"it ends at {replay.position}, and its head at {head.position}"
                    )
                await tables.require_whole(connection)
                differences = await comparison.next_range(connection, head.now, mend)
            count += len(differences)
            examples += differences[: _EXAMPLES - len(examples)]
            advance(f"Comparing {table.name}", comparison.rows, None)
            await asyncio.sleep(_YIELD_SECONDS)

    if mend:
        async with transaction(pool) as connection:
            await connection.execute(
                "UPDATE heads SET projected = true WHERE workspace = $1", workspace
            )
            await workspaces.outdate_tokens(connection, workspace)

    # Last, since writes do not wait for reports.
    differences = await reports.differences(pool, runtime.catalog, workspace)
    count += len(differences)
    examples += differences[: _EXAMPLES - len(examples)]
    if mend:
        await reports.rebuild(pool, runtime.catalog, workspace)
    return Findings(entries=replay.position, differences=count, examples=examples)
