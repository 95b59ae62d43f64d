"""A program under test, and its turn: metered, checked, and cleaned up after."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from benchmarks import wrk
from benchmarks.lab import Lab
from benchmarks.processes import Program, cpu_seconds, peak_memory
from benchmarks.samples import Failure, Sample
from benchmarks.wrk import Request


class Rows(NamedTuple):
    leads: int
    events: int


NOTHING, AN_EVENT, A_LEAD = Rows(0, 0), Rows(0, 1), Rows(1, 1)


class Contender:
    database: str | None = None

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.pids: dict[str, int] = {}
        self.programs: list[Program] = []
        self.servers = [lab.postgres.process.pid]

    def rows(self) -> Rows:
        raise NotImplementedError

    def stored_bytes(self) -> int:
        if not self.database:
            return 0
        return int(self.lab.sql(self.database, "SELECT pg_database_size(%s)", self.database)[0][0])

    def turn(self, work: Callable[[], Sample], adds: Rows | None, rest: bool = True) -> Sample:
        """Meters `work`, and checks that each thing that it counted stored exactly `adds`."""
        rows, size = (self.rows(), self.stored_bytes()) if adds else (NOTHING, 0)
        if rest:
            self.lab.make_way_for(type(self).__name__)
        metered = [*self.pids.values(), *self.servers]
        cpu = cpu_seconds(metered)
        with peak_memory(self.pids) as peaks:
            sample = work()
        sample.cpu_seconds = (sample.cpu_seconds or 0) + cpu_seconds(metered) - cpu
        sample.peak_mb = peaks
        if rest and self.database:
            self.lab.vacuum(self.database)
        if adds:
            found = Rows(*(after - before for after, before in zip(self.rows(), rows, strict=True)))
            if found != (expected := Rows(*(each * sample.count for each in adds))):
                raise Failure(f"{sample.count} answers should have stored {expected}, not {found}")
            if adds.events:
                sample.stored_bytes = self.stored_bytes() - size
        return sample

    def run(self, command: Sequence[object], settings: Mapping[str, str]) -> str:
        """Runs a command to its end. In a turn, its memory is metered too."""
        program = self.lab.program(command, settings)
        program.launch()
        self.pids["command"] = program.process.pid
        try:
            return program.output()
        finally:
            del self.pids["command"]
            program.stop()

    def start(self, **programs: Program) -> None:
        for name, program in programs.items():
            self.lab.cleanup.enter_context(program)
            self.pids[name] = program.process.pid
            self.programs.append(program)

    def stop(self) -> None:
        for program in reversed(self.programs):
            program.stop()


class Service(Contender):
    """A contender that takes leads over HTTP."""

    port: int
    token: str

    def route(self, request: Request) -> Request:
        """The same request, in this service's own terms."""
        return request

    def load(self, request: Request, connections: int, seconds: float) -> Sample:
        return wrk.load(self.port, self.token, self.route(request), connections, seconds)

    def seed(self, request: Request, count: int) -> list[wrk.Created]:
        return wrk.seed(self.port, self.token, self.route(request), count)
