"""An instance's own PostgreSQL and NATS."""

from pathlib import Path
from urllib.parse import urlsplit

from onceward.errors import Problem
from onceward.local.instance import STATE_FILE, Instance
from onceward.local.nats import Nats
from onceward.local.ports import free_port, is_free
from onceward.local.postgres import Postgres


def open_instance(folder: Path) -> Instance:
    """Load the instance, or begin one. Half of an old one is never mistaken for a new one."""
    has_state = (folder / STATE_FILE).exists()
    instance = Instance.load(folder) if has_state else Instance()
    database = postgres_of(folder, instance).data
    mend = "put it back, or restore a backup into another folder"
    if database.exists() and not has_state:
        raise Problem(f"{folder / STATE_FILE} is missing; {mend}")
    if instance.welcomed and not database.exists():
        raise Problem(f"{database} is missing; {mend}")
    return instance


def postgres_of(folder: Path, instance: Instance) -> Postgres:
    port = _port(instance.database_url)
    return Postgres(folder / Postgres.name, port=port, password=instance.postgres_password)


def nats_of(folder: Path, instance: Instance) -> Nats:
    return Nats(folder / Nats.name, port=_port(instance.nats_url), password=instance.nats_password)


def _port(last_url: str) -> int:
    """The last run's port where it is still free, so that a saved connection keeps working."""
    last = urlsplit(last_url).port
    return last if last and is_free(last) else free_port()
