"""The targets, each as a figure drawn from the results and the bound that it must keep."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.results import Result, Results
from benchmarks.scenarios import AGGREGATES, FASTAPI, RESTATE, STRUCTS, TUNED, US
from benchmarks.trials import STEADY_PARTS

Figure = Callable[[Results], float | None]


@dataclass(frozen=True)
class Target:
    what: str
    figure: Figure
    at_least: float | None = None
    at_most: float | None = None
    unit: str = " times"

    def is_met(self, value: float) -> bool:
        return (self.at_least or 0) <= value <= (self.at_most or value)


def _row(results: Results, scenario: str, what: str, who: str = US) -> Result | None:
    row = results[scenario].row(what, who) if scenario in results else None
    return row if row and row.samples and not row.failure else None


def median(figure: str, scenario: str, what: str, who: str = US) -> Figure:
    return lambda results: (
        row.median(figure) if (row := _row(results, scenario, what, who)) else None
    )


def rate(scenario: str, what: str, who: str = US) -> Figure:
    return median("rate", scenario, what, who)


def ratio(ours: Figure, theirs: Figure) -> Figure:
    return lambda results: (a := ours(results)) and (b := theirs(results)) and a / b


def against(who: str, scenario: str, what: str, figure: str = "rate") -> Figure:
    return ratio(median(figure, scenario, what), median(figure, scenario, what, who))


def between(scenario: str, what: str, other: str, figure: str = "rate") -> Figure:
    return ratio(median(figure, scenario, what), median(figure, scenario, other))


def memory(scenario: str, what: str) -> Figure:
    return lambda results: (
        max(row.peak_mb().values()) if (row := _row(results, scenario, what)) else None
    )


def peak_rate(results: Results) -> float | None:
    return max(rate("overload", f"{n:,} connections")(results) or 0 for n in (256, 1_024)) or None


def memory_growth(results: Results) -> float | None:
    """The most that any process's peak rose above its peak in the first tenth."""
    rows = [_row(results, "steady", f"tenth {n + 1}") for n in range(STEADY_PARTS)]
    peaks = [row.peak_mb() for row in rows if row]
    if len(peaks) < STEADY_PARTS:
        return None
    return max(later[name] / first for later in peaks[1:] for name, first in peaks[0].items())


VERIFY = "verify, or read and fold"

TARGETS = [
    Target(f"New leads a second, to {RESTATE}'s", against(RESTATE, "creates", "new lead"), 4),
    Target(f"New leads a second, to {FASTAPI}'s", against(FASTAPI, "creates", "new lead"), 4),
    Target(f"New leads a second, to {TUNED}'s", against(TUNED, "creates", "new lead"), 2),
    Target(
        "Largest process under that load", memory("creates", "new lead"), at_most=200, unit=" MB"
    ),
    Target(f"Replays a second, to {RESTATE}'s", against(RESTATE, "replays", "replay"), 1),
    Target(
        f"A lone write's median latency, to {RESTATE}'s",
        against(RESTATE, "latency", "1 connection", "p50_ms"),
        at_most=2 / 3,
    ),
    Target(
        "Spends on one pass, to new leads",
        between("workloads", "spend on one pass", "new lead"),
        0.8,
    ),
    Target("Many workspaces, to one", between("workloads", "many workspaces", "new lead"), 0.8),
    Target(
        "New leads at four times capacity, to the peak",
        ratio(rate("overload", "4,096 connections"), peak_rate),
        0.8,
    ),
    Target(
        "The large store, to an empty one",
        between("large-writes", "large store", "empty store"),
        0.8,
    ),
    *(
        Target(f"Import, to saves in {who}", against(who, "imports", "import"), 3)
        for who in (AGGREGATES, STRUCTS)
    ),
    Target(
        "The large import, to the smaller",
        ratio(rate("large-import", "import"), rate("imports", "import")),
        0.7,
    ),
    Target(
        "Largest process in the large import",
        memory("large-import", "import"),
        at_most=300,
        unit=" MB",
    ),
    Target(
        "A live write's p99 during an import",
        median("p99_ms", "during-import", "new lead"),
        at_most=150,
        unit=" ms",
    ),
    *(
        Target(f"Verify, to read and fold in {who}", against(who, "verify", VERIFY), 2)
        for who in (AGGREGATES, STRUCTS)
    ),
    Target("Largest process in verify", memory("verify", VERIFY), at_most=300, unit=" MB"),
    Target(
        "Rebuild, to the import",
        ratio(rate("rebuild", "rebuild"), rate("large-import", "import")),
        1,
    ),
    Target("Largest process in rebuild", memory("rebuild", "rebuild"), at_most=300, unit=" MB"),
    *(
        Target(
            f"Latency of {read} on the large store, to the small",
            between("large-reads", f"{read}, large store", f"{read}, small store", "p50_ms"),
            at_most=2,
        )
        for read in ("trace", "history", "asOf")
    ),
    Target(
        "`onceward --help`", median("p50_ms", "start", "onceward --help"), at_most=200, unit=" ms"
    ),
    Target(
        "Steady load: the last tenth's rate, to the second's",
        between("steady", f"tenth {STEADY_PARTS}", "tenth 2"),
        0.8,
    ),
    # A peak is the largest of many readings, so it creeps up a little even when nothing leaks.
    Target("Steady load: peak memory, to the first tenth's", memory_growth, at_most=1.05),
]
