"""`onceward up`: PostgreSQL, NATS, a worker and the API, run from one data folder."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

from onceward import process
from onceward.access import tokens, workspaces
from onceward.errors import Problem
from onceward.local import welcome
from onceward.local.instance import SERVER_VARIABLES, Instance, new_secret, owning
from onceward.local.locks import wait_until
from onceward.local.part import START_SECONDS
from onceward.local.ports import LOOPBACK, is_free
from onceward.local.programs import nats_program, postgres_program
from onceward.local.servers import nats_of, open_instance, postgres_of
from onceward.local.service import Api, Worker
from onceward.local.supervisor import supervise, until_signalled
from onceward.runtime import Runtime

WORKSPACE = "default"

_IGNORED_VARIABLES = (*SERVER_VARIABLES, "ONCEWARD_OLD_SECRET_KEY")


def up(folder: Path, port: int, *, rotate_secret: bool) -> None:
    """Run until signalled. Parts stop in reverse, so the API drains while the rest still work."""
    postgres_program("postgres")
    nats_program()
    if ignored := [name for name in _IGNORED_VARIABLES if os.environ.get(name)]:
        print(f"Ignoring {', '.join(ignored)}: `onceward up` has its own.", file=sys.stderr)

    with until_signalled(), owning(folder), ExitStack() as running:
        _claim_port(folder, port)
        instance = open_instance(folder)
        postgres, nats = postgres_of(folder, instance), nats_of(folder, instance)
        instance.database_url, instance.nats_url = postgres.url(), nats.url
        instance.url = f"http://{LOOPBACK}:{port}"
        instance.domains = os.environ.get("ONCEWARD_DOMAINS", "")
        instance.save(folder)

        running.enter_context(postgres)
        running.enter_context(nats)
        _prepare(folder, instance)
        if rotate_secret:
            _begin_rotation(folder, instance)
            _prepare(folder, instance)

        worker, api = Worker(folder), Api(folder, port=port)
        running.enter_context(worker)
        running.callback(api.stop)
        api.launch()
        _wait_until_ready(worker, api)
        _welcome(folder, instance)
        supervise([postgres, nats, worker, api])


def _claim_port(folder: Path, port: int) -> None:
    Api(folder, port=port).stop_leftovers()
    if not is_free(port):
        raise Problem(f"port {port} is in use or reserved; choose another with --port")


def _wait_until_ready(worker: Worker, api: Api) -> None:
    wait_until(lambda: not (worker.running and api.running) or api.is_ready(), START_SECONDS)
    if not worker.running:
        raise worker.failure()
    if not api.is_ready():
        raise api.failure()


def _prepare(folder: Path, instance: Instance) -> None:
    """Migrate, finish a rotation that has begun, and see to the command line's token."""
    _adopt(instance)
    process.run(lambda runtime: _equip_command_line(runtime, instance), migrate=True)
    if instance.old_secret_key:
        print("The secret was rotated.", file=sys.stderr)
    instance.old_secret_key = ""
    instance.save(folder)
    _adopt(instance)


def _begin_rotation(folder: Path, instance: Instance) -> None:
    """Both secrets are on disk before the database changes, so a crash loses neither."""
    instance.old_secret_key, instance.secret_key = instance.secret_key, new_secret()
    instance.save(folder)


def _adopt(instance: Instance) -> None:
    """Make the instance's settings those of this process, and so of its children."""
    for name in _IGNORED_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(instance.server_variables())


async def _equip_command_line(runtime: Runtime, instance: Instance) -> None:
    """Keep its token live and with every scope, those of a domain just added included."""
    if WORKSPACE not in await workspaces.every(runtime.pool):
        await workspaces.create(runtime, WORKSPACE, "bulk")
    live = {t.id: t for t in await tokens.every(runtime.pool, WORKSPACE) if not t.revoked_at}
    if instance.token_id not in live:
        instance.token_id, instance.token = await _create_token(runtime, "command line")
    elif not runtime.registry.scopes.issubset(live[instance.token_id].scopes):
        await tokens.set_scopes(runtime, instance.token_id, [tokens.EVERY_SCOPE])


def _welcome(folder: Path, instance: Instance) -> None:
    token = None
    if not instance.welcomed:
        _, token = process.run(lambda runtime: _create_token(runtime, "first token"))
    print(welcome.text(folder, instance.url, WORKSPACE, token), flush=True)
    instance.welcomed = True
    instance.save(folder)


async def _create_token(runtime: Runtime, name: str) -> tuple[str, str]:
    return await tokens.create(runtime, WORKSPACE, [tokens.EVERY_SCOPE], name=name)
