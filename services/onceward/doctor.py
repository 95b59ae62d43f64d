"""Checking an installation without changing it, and saying how to mend each fault."""

import asyncio
from typing import NamedTuple

import asyncpg
import nats.errors
from nats.aio.client import Client
from nats.js import JetStreamContext
from nats.js.errors import NotFoundError

from onceward import seats
from onceward.errors import Problem
from onceward.events import keyring, schema
from onceward.events.sql import OUTAGES, Connection
from onceward.link import connection_options
from onceward.local.programs import OLDEST_NATS, OLDEST_POSTGRES
from onceward.settings import Settings
from onceward.stream import Stream, installation_of

_ANSWER_SECONDS = 5
_DATABASE_ERRORS = (*OUTAGES, asyncpg.PostgresError)


class Finding(NamedTuple):
    check: str
    found: str
    mend: str = ""

    @property
    def ok(self) -> bool:
        return not self.mend


async def examine(settings: Settings) -> list[Finding]:
    """A check that depends on one which failed is left out."""
    findings: list[Finding] = []
    installation = None
    try:
        connection = await asyncpg.connect(
            settings.database_url.get_secret_value(),
            timeout=_ANSWER_SECONDS,
            command_timeout=_ANSWER_SECONDS,
            statement_cache_size=0,
        )
        try:
            findings += [_postgres(connection), await _durability(connection)]
            findings.append(await _schema(connection))
            if findings[-1].ok:
                installation = await installation_of(connection)
                findings.append(await _secret(connection, settings))
                findings += [await _projections(connection), await _workers(connection)]
        finally:
            connection.terminate()
    except (*_DATABASE_ERRORS, ValueError) as error:
        mend = "start PostgreSQL, or correct ONCEWARD_DATABASE_URL"
        findings.append(Finding("postgres", _describe(error), mend))
    return findings + await _nats(settings, installation)


def _postgres(connection: Connection) -> Finding:
    major = connection.get_server_version().major
    mend = f"upgrade to PostgreSQL {OLDEST_POSTGRES} or later" if major < OLDEST_POSTGRES else ""
    return Finding("postgres", f"version {major}", mend)


async def _durability(connection: Connection) -> Finding:
    # synchronous_commit is not among these, since each write sets it for itself.
    rows = await connection.fetch(
        "SELECT name, setting FROM pg_settings WHERE name IN ('fsync', 'full_page_writes')"
    )
    if off := [name for name, setting in rows if setting != "on"]:
        changes = "".join(f"ALTER SYSTEM SET {name} = on; " for name in off)
        found = f"{' and '.join(off)} off, so a power cut can lose commits"
        return Finding("durability", found, f"run {changes}SELECT pg_reload_conf();")
    if await connection.fetchval("SELECT pg_is_in_recovery()"):
        return Finding("durability", "a standby", "point ONCEWARD_DATABASE_URL at the primary")
    standbys = await connection.fetchval("SHOW synchronous_standby_names")
    return Finding("durability", f"fsync on, {'with' if standbys else 'no'} synchronous standby")


async def _schema(connection: Connection) -> Finding:
    if (encoding := await connection.fetchval("SHOW server_encoding")) != "UTF8":
        return Finding("schema", f"encoding {encoding}", "create a database with ENCODING 'UTF8'")
    try:
        version = await schema.version(connection)
    except schema.SchemaTooNew:
        return Finding("schema", f"newer than version {schema.LATEST}", "upgrade Onceward")
    mend = "run `onceward migrate`" if version < schema.LATEST else ""
    return Finding("schema", f"version {version} of {schema.LATEST}", mend)


async def _secret(connection: Connection, settings: Settings) -> Finding:
    if await _unwraps(connection, settings.secret_key.get_secret_value()):
        return Finding("secret", "unwraps this database's keys")
    old = settings.old_secret_key
    if old and await _unwraps(connection, old.get_secret_value()):
        found = "only ONCEWARD_OLD_SECRET_KEY unwraps the keys"
        return Finding("secret", found, "run `onceward migrate` to finish the rotation")
    mend = "set ONCEWARD_SECRET_KEY to the secret that this database was last run with"
    return Finding("secret", "does not unwrap this database's keys", mend)


async def _unwraps(connection: Connection, secret: str) -> bool:
    await connection.execute("BEGIN")
    try:
        await keyring.load(connection, secret)
    except keyring.WrongSecret:
        return False
    finally:
        await connection.execute("ROLLBACK")  # loading makes the keys where there are none
    return True


async def _projections(connection: Connection) -> Finding:
    rows = await connection.fetch(
        "SELECT name FROM workspaces JOIN heads ON workspace = id WHERE NOT projected ORDER BY name"
    )
    if not rows:
        return Finding("projections", "level with the log")
    commands = ", ".join(f"`onceward projections rebuild --workspace {name}`" for (name,) in rows)
    return Finding("projections", "behind the log, so writes get 503", f"run {commands}")


async def _workers(connection: Connection) -> Finding:
    count = len(await seats.held(connection))
    return Finding("workers", f"{count} running", "" if count else "start `onceward worker`")


async def _nats(settings: Settings, installation: str | None) -> list[Finding]:
    errors: list[Exception] = []

    async def note(error: Exception) -> None:
        errors.append(error)

    client = Client()
    try:
        options = connection_options(settings)
        options.update(allow_reconnect=False, max_reconnect_attempts=1, error_cb=note)
        async with asyncio.timeout(_ANSWER_SECONDS):
            await client.connect(**options)
    except (Problem, OSError, ValueError, nats.errors.Error) as error:
        found = _describe(errors[-1] if errors else error)
        await client.close()
        return [Finding("nats", found, "start nats-server, or correct ONCEWARD_NATS_URL")]
    try:
        server = client.connected_server_version
        version = (server.major, server.minor, server.patch)
        mend = f"upgrade to nats-server {_dotted(OLDEST_NATS)} or later"
        return [
            Finding("nats", f"version {_dotted(version)}", mend if version < OLDEST_NATS else ""),
            *await _stream(client.jetstream(timeout=_ANSWER_SECONDS), settings, installation),
        ]
    finally:
        await client.close()


async def _stream(
    jetstream: JetStreamContext, settings: Settings, installation: str | None
) -> list[Finding]:
    try:
        await jetstream.account_info()
        if installation is None:
            return []
        stream = Stream(installation, settings)
        info = await jetstream.stream_info(stream.name)
    except NotFoundError:
        return [Finding("stream", "missing", "start `onceward worker`, which makes it")]
    except nats.errors.Error:
        mend = "run nats-server with --jetstream; in a cluster, start most of its nodes"
        return [Finding("stream", "JetStream does not answer", mend)]
    if wrong := stream.differences(info.config):
        mend = "restart a worker, which corrects it; give all the same ONCEWARD_STREAM_REPLICAS"
        return [Finding("stream", f"wrong {', '.join(sorted(wrong))}", mend)]
    found = f"{info.state.messages} frames waiting, replicas: {info.config.num_replicas}"
    return [Finding("stream", found)]


def _describe(error: Exception) -> str:
    return str(error) or "no answer"


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
