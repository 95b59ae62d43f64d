"""Backing up and restoring an instance, or the database at ONCEWARD_DATABASE_URL."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import asyncpg

from onceward import runtime, settings
from onceward.errors import Problem
from onceward.events import schema
from onceward.events.sql import OUTAGES
from onceward.local import archive
from onceward.local.archive import Manifest
from onceward.local.instance import STATE_FILE, Instance, data_folder, is_running, owning
from onceward.local.postgres import Postgres
from onceward.local.programs import postgres_program
from onceward.local.servers import open_instance, postgres_of
from onceward.registry import Registry

_DRAFT = "restoring"
_ANALYZE_SECONDS = 3600


def back_up(path: Path, data_dir: Path | None) -> Manifest:
    if path.exists():
        raise Problem(f"{path} exists already; choose another name")
    with _source(data_dir) as (url, secrets):
        database = asyncio.run(_inspect(url))
        if not database.schema_version:
            raise Problem("that database holds nothing of Onceward; check ONCEWARD_DATABASE_URL")
        manifest = Manifest(
            time=datetime.now(UTC), schema_version=database.schema_version, **secrets
        )
        try:
            archive.write(path, manifest, database.program("pg_dump"), url)
        except OSError as error:
            raise Problem(f"can't write {path}: {error.strerror}") from None
    return manifest


def restore(path: Path, data_dir: Path | None) -> Manifest:
    """Nothing is ever overwritten: the database must be empty, or the folder hold no instance."""
    manifest = archive.read_manifest(path)
    if manifest.schema_version > schema.LATEST:
        raise Problem(f"{path} can't be restored: {schema.SchemaTooNew(manifest.schema_version)}")
    if _own_database(data_dir):
        config = settings.load(old_secret_key=manifest.secret_key or None)
        _load(path, config)
        try:
            asyncio.run(_finish(config))
        except Problem as problem:
            raise Problem(f"the data is restored, but {problem}") from None
    else:
        _restore_instance(path, manifest, data_folder(data_dir))
    return manifest


def _own_database(data_dir: Path | None) -> str | None:
    return None if data_dir else os.environ.get("ONCEWARD_DATABASE_URL")


@contextlib.contextmanager
def _source(data_dir: Path | None) -> Iterator[tuple[str, dict[str, str]]]:
    """The database's URL, and the secrets to save with it. A stopped instance's is started."""
    if url := _own_database(data_dir):
        yield url, {}
        return
    folder = data_folder(data_dir)
    instance = Instance.load(folder)
    if instance.old_secret_key:
        raise Problem("the secret is being rotated; let `onceward up` finish, then try again")
    secrets = {name: getattr(instance, name) for name in ("secret_key", "token", "token_id")}
    if is_running(folder):
        yield instance.database_url, secrets
        return
    with owning(folder), postgres_of(folder, instance := open_instance(folder)) as postgres:
        # Other commands now take the instance to be running, so it must name no stale address.
        replace(instance, database_url=postgres.url(), url="").save(folder)
        yield postgres.url(), secrets


def _restore_instance(path: Path, manifest: Manifest, folder: Path) -> None:
    secret = manifest.secret_key or os.environ.get("ONCEWARD_SECRET_KEY")
    if not secret:
        raise Problem(f"{path} holds no secret; set ONCEWARD_SECRET_KEY to its database's")
    instance = Instance(
        secret_key=secret, token=manifest.token, token_id=manifest.token_id, welcomed=True
    )
    with owning(folder):
        if (folder / STATE_FILE).exists() or (folder / Postgres.name).exists():
            raise Problem(
                f"{folder} holds an instance already; choose a new folder with --data-dir"
            )
        # Built aside, so that a restore which fails leaves a folder that can be tried again.
        draft = postgres_of(folder / _DRAFT, instance)
        draft.stop_leftovers()
        shutil.rmtree(draft.folder)
        try:
            with draft:
                config = settings.load(database_url=draft.url(), secret_key=secret)
                _load(path, config)
                asyncio.run(_finish(config))
            instance.save(folder)
            draft.folder.rename(folder / Postgres.name)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
            with contextlib.suppress(OSError):
                draft.folder.parent.rmdir()


def _load(path: Path, config: settings.Settings) -> None:
    url = config.database_url.get_secret_value()
    database = asyncio.run(_inspect(url))
    if database.schema_version:
        raise Problem("that database is in use by Onceward already; restore into an empty one")
    archive.load(path, database.program("pg_restore"), url)


async def _finish(config: settings.Settings) -> None:
    """Migrate an older backup, prove the secret, and gather the statistics that a dump lacks."""
    async with runtime.start(config, Registry(), migrate=True) as started:
        await started.pool.execute("ANALYZE", timeout=_ANALYZE_SECONDS)


class _Database(NamedTuple):
    major: int
    schema_version: int

    def program(self, name: str) -> Path:
        # A newer pg_restore sends settings that an older server does not know.
        return postgres_program(name, self.major)


async def _inspect(url: str) -> _Database:
    try:
        connection = await asyncpg.connect(url, statement_cache_size=0)
    except (*OUTAGES, asyncpg.PostgresError, ValueError) as error:
        raise Problem(f"can't reach PostgreSQL ({error}); check ONCEWARD_DATABASE_URL") from None
    try:
        return _Database(connection.get_server_version().major, await schema.version(connection))
    except schema.SchemaTooNew as error:
        raise Problem(str(error)) from None
    finally:
        await connection.close()
