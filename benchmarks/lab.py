"""What a run shares: one PostgreSQL, one NATS, a scratch folder, and the contenders on them."""

import itertools
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import psycopg

from benchmarks import people
from benchmarks.options import Options
from benchmarks.processes import Program, cpu_seconds
from benchmarks.samples import Failure
from onceward.local.nats import Nats
from onceward.local.ports import free_port
from onceward.local.postgres import DATABASE, Postgres

T = TypeVar("T")

# The machine counts as quiet when all our processes use less than this share of one core.
QUIET_CORES = 0.25
QUIET_WINDOW_SECONDS = 0.15
QUIET_WAIT_SECONDS = 10

# The tables that autovacuum would visit next, by its default thresholds.
DUE_TABLES = """
    SELECT relid::regclass::text,
        n_dead_tup > 50 + 0.2 * reltuples OR n_ins_since_vacuum > 1000 + 0.2 * reltuples,
        n_mod_since_analyze > 50 + 0.1 * reltuples
    FROM pg_stat_user_tables JOIN pg_class ON oid = relid"""


class Lab:
    def __init__(self, folder: Path, options: Options, servers: ExitStack) -> None:
        self.folder, self.options = folder, options
        password = secrets.token_hex(16)
        self.postgres = Postgres(folder / "postgres", port=free_port(), password=password)
        servers.enter_context(self.postgres)
        self.nats = Nats(folder / "nats", port=free_port(), password=password)
        servers.enter_context(self.nats)
        self.cleanup = servers.enter_context(ExitStack())
        self._shared: dict[str, Any] = {}
        self._numbers = itertools.count(1)

    def shared(self, name: str, make: Callable[[], T]) -> T:
        """One for all the rows that ask for it, until `clear`. A failure is not tried again."""
        if name not in self._shared:
            self._shared[name] = Failure(f"an earlier row failed to make {name}")
            self._shared[name] = make()
        if isinstance(self._shared[name], Failure):
            raise self._shared[name]
        made: T = self._shared[name]
        return made

    def clear(self) -> None:
        """Stops every contender and drops its data."""
        self.cleanup.close()
        self._shared.clear()

    def new_folder(self, name: str) -> Path:
        folder = self.folder / f"{name}-{next(self._numbers)}"
        folder.mkdir()
        self.cleanup.callback(shutil.rmtree, folder)
        return folder

    def new_database(self) -> str:
        name = f"bench_{next(self._numbers)}"
        self.sql(DATABASE, f"CREATE DATABASE {name}")
        self.cleanup.callback(self.sql, DATABASE, f"DROP DATABASE {name} WITH (FORCE)")
        return name

    def program(
        self,
        command: Sequence[object],
        settings: Mapping[str, str],
        ready: Callable[[Program], bool] = lambda _: True,
    ) -> Program:
        # Settings of the user's own Onceward or Restate must not reach the ones under test.
        ours = ("ONCEWARD_", "RESTATE_", "OTEL_")
        inherited = {name: text for name, text in os.environ.items() if not name.startswith(ours)}
        return Program(self.new_folder("program"), command, {**inherited, **settings}, ready)

    def leads_file(self, count: int, suffix: str = "csv") -> Path:
        path = self.folder / f"leads-{count}.{suffix}"
        if not path.exists():
            people.write_file(path, count)
        return path

    @contextmanager
    def connect(self, database: str) -> Iterator[psycopg.Connection[Any]]:
        with psycopg.connect(self.postgres.url(database), autocommit=True) as connection:
            yield connection

    def sql(self, database: str, query: str, *arguments: object) -> list[Any]:
        with self.connect(database) as connection:
            cursor = connection.execute(query, arguments or None)
            return cursor.fetchall() if cursor.description else []

    def vacuum(self, database: str) -> None:
        """Does now what autovacuum would otherwise do during another contender's turn."""
        with self.connect(database) as connection:
            for table, vacuum, analyze in connection.execute(DUE_TABLES).fetchall():
                if vacuum:
                    connection.execute(f"VACUUM {table}")
                if analyze:
                    connection.execute(f"ANALYZE {table}")

    def make_way_for(self, product: str) -> None:
        """Lets the last turn's background work end before the next is timed."""
        self.sql(DATABASE, "CHECKPOINT")
        os.sync()
        deadline = time.monotonic() + QUIET_WAIT_SECONDS
        while self._cores_in_use() > QUIET_CORES:
            if time.monotonic() > deadline:
                print(f"  (background work was still going on when {product}'s turn began)")
                return

    def _cores_in_use(self) -> float:
        def children() -> float:
            return cpu_seconds([os.getpid()]) - time.process_time()

        before = children()
        time.sleep(QUIET_WINDOW_SECONDS)
        return (children() - before) / QUIET_WINDOW_SECONDS
