"""The raw samples of a run, saved as JSON so that one scenario can be run again on its own."""

import platform
import statistics
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
import psutil

from benchmarks.options import Options
from benchmarks.processes import ROOT
from benchmarks.rivals import restate_server
from benchmarks.samples import Failure, Sample
from onceward.local.programs import nats_program, postgres_program

PACKAGES = ("asyncpg", "uvicorn", "fastapi", "restate-sdk", "granian", "eventsourcing")


class Result(msgspec.Struct):
    """One row."""

    what: str
    who: str
    samples: list[Sample] = []
    failure: str = ""

    def median(self, figure: str) -> float | None:
        values = [getattr(sample, figure) for sample in self.samples]
        return None if self.failure or not values or None in values else statistics.median(values)

    def peak_mb(self) -> dict[str, float]:
        names = {name: None for sample in self.samples for name in sample.peak_mb}
        return {name: max(s.peak_mb.get(name, 0) for s in self.samples) for name in names}


class Section(msgspec.Struct):
    """One scenario, as it was last run."""

    options: Options
    setting: str
    rows: list[Result]

    def row(self, what: str, who: str) -> Result | None:
        return next((row for row in self.rows if (row.what, row.who) == (what, who)), None)


Results = dict[str, Section]


def load(path: Path) -> Results:
    return msgspec.json.decode(path.read_bytes(), type=Results) if path.exists() else {}


def save(results: Results, path: Path) -> None:
    path.write_bytes(msgspec.json.encode(results) + b"\n")


def setting() -> str:
    """The day, the hardware and the versions, in a sentence each."""
    commit = _first_line("git", "-C", ROOT, "describe", "--always", "--dirty") or "unknown"
    software = [
        f"Python {platform.python_version()}",
        "PostgreSQL " + _first_line(postgres_program("postgres"), "--version").split()[2],
        _first_line(nats_program(), "--version").replace(": v", " "),
        *_restate_version(),
        *(f"{name} {version(name)}" for name in PACKAGES),
    ]
    memory_gb = psutil.virtual_memory().total / 2**30
    return (
        f"Measured on {datetime.now(UTC):%Y-%m-%d} at commit {commit}, on {psutil.cpu_count()} "
        f"cores of {_processor()} with {memory_gb:.0f} GB under {platform.system()}, shared by "
        f"the servers and the load. {', '.join(software)}."
    )


def _restate_version() -> list[str]:
    try:
        return [_first_line(restate_server(), "--version")]
    except Failure:
        return []


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    for line in described.read_text().splitlines() if described.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def _first_line(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout.partition("\n")[0]
