"""Numbered SQL migrations. Each commits together with its version row."""

from importlib.resources import files

from onceward.events.sql import Connection, Database

MIGRATIONS = {
    int(file.name.partition("_")[0]): file
    for file in (files("onceward.events") / "migrations").iterdir()
    if file.name.endswith(".sql")
}
LATEST = max(MIGRATIONS)


class SchemaTooNew(Exception):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"the database's schema is version {found}, and this Onceward knows only up to "
            f"{LATEST}; upgrade Onceward"
        )


async def version(database: Database) -> int:
    """Return the schema's version: 0 for an empty database."""
    if not await database.fetchval("SELECT to_regclass('migrations') IS NOT NULL"):
        return 0
    found: int = await database.fetchval("SELECT coalesce(max(version), 0) FROM migrations")
    if found > LATEST:
        raise SchemaTooNew(found)
    return found


async def migrate(connection: Connection) -> list[int]:
    """Apply what is missing and return its numbers. Any number of processes may try at once."""
    async with connection.transaction():
        await connection.execute("""
            SELECT pg_advisory_xact_lock(hashtext('onceward.migrate'));
            CREATE TABLE IF NOT EXISTS migrations (
                version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())
        """)
        current = await version(connection)
        missing = sorted(number for number in MIGRATIONS if number > current)
        for number in missing:
            await connection.execute(MIGRATIONS[number].read_text(encoding="utf-8"))
            await connection.execute("INSERT INTO migrations VALUES ($1)", number)
    return missing
