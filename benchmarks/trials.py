"""The ways of measuring a row. A trial sets itself up, then yields one sample for each round."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks import people, requests
from benchmarks.contenders import A_LEAD, Rows, Service
from benchmarks.lab import Lab
from benchmarks.product import COMMAND, Onceward, is_ready
from benchmarks.samples import Failure, Rounds, Sample
from benchmarks.wrk import Request, new_series
from onceward.client import AsyncClient, Client
from onceward.local.ports import free_port

Trial = Callable[[Lab], Rounds]
Source = Callable[[Lab], Any]

MINOR = 1 / 3
WARM_UP_SECONDS = 0.25
LIMIT_BATCH_ROWS = 1_000
LIMIT_ROWS = 20_000
STEADY_PARTS = 10


def shared(kind: Callable[[Lab], Service], name: str = "") -> Source:
    return lambda lab: lab.shared(name or kind.__name__, partial(kind, lab))


@dataclass(frozen=True)
class Load:
    """wrk sends one kind of request to one service."""

    service: Source
    request: Callable[[Any], Request]
    adds: Rows | None
    connections: int = 256
    length: float = 1

    def __call__(self, lab: Lab) -> Rounds:
        service: Service = self.service(lab)
        load = partial(service.load, self.request(service), self.connections)
        load(WARM_UP_SECONDS)
        while True:
            yield service.turn(partial(load, lab.options.seconds * self.length), self.adds)


def steady_part(lab: Lab) -> Rounds:
    """A tenth of the steady load. No rest comes between the parts, and no vacuum but its own."""
    onceward: Onceward = shared(Onceward)(lab)
    load = partial(onceward.load, requests.CREATE, 256, lab.options.steady_seconds / STEADY_PARTS)
    sample = onceward.turn(load, None, rest=False)
    counts: list[int] = lab.shared("steady counts", list)
    counts.append(sample.count)
    # Counting the rows would be a rest, so it waits for the end.
    if len(counts) == STEADY_PARTS and onceward.rows() != Rows(sum(counts), sum(counts)):
        raise Failure(f"{sum(counts)} answers stored {onceward.rows()}")
    yield sample


def inserts_alone(lab: Lab) -> Rounds:
    """PostgreSQL copies rows that Onceward wrote into tables like theirs, with no client work."""
    onceward: Onceward = shared(Onceward)(lab)
    tables = ("entries", "states", "unique_values", "receipts", "traces")
    batches = max(min(onceward.rows().leads, LIMIT_ROWS) // LIMIT_BATCH_ROWS, 1)
    with lab.connect(onceward.database) as database:

        def insert() -> Sample:
            count, started = 0, time.perf_counter()
            for batch in range(batches):
                with database.transaction():
                    copied = [
                        database.execute(
                            f"INSERT INTO alone.{table} SELECT (r).* FROM staged_{table} "
                            f"WHERE batch = {batch}"
                        ).rowcount
                        for table in tables
                    ]
                count += copied[0]
            return Sample(count, time.perf_counter() - started)

        database.execute("SET temp_buffers = '256MB'")
        for table in tables:
            database.execute(
                f"""CREATE TEMP TABLE staged_{table} AS
                SELECT (row_number() OVER () - 1) / {LIMIT_BATCH_ROWS} AS batch, r
                FROM {table} r LIMIT {batches * LIMIT_BATCH_ROWS};
                CREATE INDEX ON staged_{table} (batch); ANALYZE staged_{table}"""
            )
        while True:
            database.execute("CREATE SCHEMA alone")
            for table in tables:
                database.execute(f"CREATE TABLE alone.{table} (LIKE {table} INCLUDING ALL)")
            lab.make_way_for("PostgreSQL")
            sample = insert()
            database.execute("DROP SCHEMA alone CASCADE")
            yield sample


def one_by_one(calls: Iterator[Callable[[], object]]) -> Sample:
    latencies = []
    started = time.perf_counter()
    for call in calls:
        before = time.perf_counter()
        call()
        latencies.append(time.perf_counter() - before)
    if not latencies:
        raise Failure("it was over before one request could be timed")
    return Sample(len(latencies), time.perf_counter() - started).with_latencies(latencies)


def leads_for(seconds: float) -> Iterator[dict[str, Any]]:
    deadline = time.monotonic() + seconds
    for lead in people.leads(1_000_000, new_series()):
        yield lead
        if time.monotonic() > deadline:
            return


def sync_client(lab: Lab) -> Rounds:
    onceward: Onceward = shared(Onceward)(lab)
    with Client(onceward.url, onceward.token) as client:

        def write() -> Sample:
            leads = leads_for(lab.options.seconds * MINOR)
            return one_by_one(partial(client.create_lead, **lead) for lead in leads)

        while True:
            yield onceward.turn(write, A_LEAD)


def async_client(lab: Lab) -> Rounds:
    onceward: Onceward = shared(Onceward)(lab)

    async def write() -> Sample:
        latencies: list[float] = []

        async def caller() -> None:
            for lead in leads:
                before = time.perf_counter()
                await client.create_lead(**lead)
                latencies.append(time.perf_counter() - before)

        async with AsyncClient(onceward.url, onceward.token) as client:
            leads, started = leads_for(lab.options.seconds * MINOR), time.perf_counter()
            await asyncio.gather(*(caller() for _ in range(16)))
            return Sample(len(latencies), time.perf_counter() - started).with_latencies(latencies)

    while True:
        yield onceward.turn(lambda: asyncio.run(write()), A_LEAD)


def help_command(lab: Lab) -> Rounds:
    def run() -> None:
        program = lab.program([COMMAND, "--help"], {})
        program.launch()
        program.output()
        program.stop()

    run()  # Compiles the modules.
    while True:
        lab.make_way_for("Onceward")
        yield one_by_one(run for _ in range(5))


def up(lab: Lab, first: bool) -> Rounds:
    """From `onceward up` to its first ready answer, in a new data folder or a used one."""

    def start(folder: object) -> Sample:
        port = free_port()
        command = [COMMAND, "up", "--data-dir", folder, "--port", port]
        program = lab.program(command, {}, lambda _: is_ready(port))
        try:
            return one_by_one(iter([program.start]))
        finally:
            program.stop()

    while True:
        used = lab.shared("data folder", partial(lab.new_folder, "up"))
        yield start(lab.new_folder("up") if first and any(used.iterdir()) else used)
