"""Sharing workspaces out among the workers that are alive.

Each worker holds a numbered seat, with a queue of its own. This only keeps workers from meeting
on a head: two that serve one workspace, or one seat, are slower and just as correct.
"""

from collections.abc import Sequence

from onceward.events.sql import Database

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


async def take(database: Database, holder: str) -> int:
    """Take the lowest seat that nobody else holds."""
    await leave(database, holder)
    seat = 0
    while not await renew(database, seat, holder):
        seat += 1
    return seat


async def renew(database: Database, seat: int, holder: str) -> bool:
    """Return False if another worker has the seat, as it may once a lease has run out."""
    renewed = await database.fetchval(
        f"""INSERT INTO seats AS s
            VALUES ($1, $2, clock_timestamp() + interval '{_LEASE_SECONDS} seconds')
            ON CONFLICT (seat) DO UPDATE SET holder = $2, held_until = excluded.held_until
            WHERE s.holder = $2 OR s.held_until <= clock_timestamp()
            RETURNING true""",
        seat,
        holder,
    )
    return bool(renewed)


async def leave(database: Database, holder: str) -> None:
    await database.execute("DELETE FROM seats WHERE holder = $1", holder)
