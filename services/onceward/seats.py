"""Sharing workspaces out among the workers that are alive.

Each worker holds a numbered seat, with a queue of its own. This only keeps workers from meeting
on a head: two that serve one workspace, or one seat, are slower and just as correct.
"""

from collections.abc import Sequence

from onceward.events.sql import Database, Pool, transaction

RENEW_SECONDS = 0.5
_LEASE_SECONDS = 2


def seat_of(workspace: int, seats: Sequence[int]) -> int:
    """With no worker alive, commands wait at the seat that the next one will take."""
    return seats[workspace % len(seats)] if seats else 0


async def held(database: Database) -> list[int]:
    rows = await database.fetch(
        "SELECT seat FROM seats WHERE held_until > clock_timestamp() ORDER BY seat"
    )
    return [seat for (seat,) in rows]


async def take(pool: Pool) -> int:
    """Take the lowest free seat."""
    async with transaction(pool) as connection:
        await connection.execute("SELECT pg_advisory_xact_lock(hashtext('onceward.seats'))")
        taken = await held(connection)
        seat = min(set(range(len(taken) + 1)) - set(taken))
        await renew(connection, seat)
    return seat


async def renew(database: Database, seat: int) -> None:
    await database.execute(
        f"""INSERT INTO seats VALUES ($1, clock_timestamp() + interval '{_LEASE_SECONDS} seconds')
            ON CONFLICT (seat) DO UPDATE SET held_until = excluded.held_until""",
        seat,
    )


async def leave(database: Database, seat: int) -> None:
    await database.execute("DELETE FROM seats WHERE seat = $1", seat)
