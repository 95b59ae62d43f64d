"""The sizes of a run. Each is an option of the command."""

from dataclasses import dataclass, field
from typing import Any


def option(default: float, smoke: float, meaning: str) -> Any:
    return field(default=default, metadata={"smoke": smoke, "help": meaning})


@dataclass(frozen=True)
class Options:
    rounds: int = option(5, 1, "rounds of each timed load")
    seconds: float = option(3.0, 0.6, "length of a main round; a minor one takes a third of it")
    bulk_rounds: int = option(2, 1, "rounds of the import beside eventsourcing")
    import_rows: int = option(200_000, 5_000, "rows of that import")
    format_rows: int = option(50_000, 500, "rows of the import in each format, export and undo")
    small_rows: int = option(10_000, 500, "rows of the small store")
    large_rows: int = option(2_000_000, 4_000, "rows of the large store")
    records: int = option(2_000, 300, "records that updates, reads and replays go round")
    workspaces: int = option(1_000, 20, "workspaces of the many-workspace load")
    steady_seconds: float = option(600.0, 5.0, "length of the steady load")
    restate_partitions: int = option(2, 2, "partitions of Restate, best at about one a core")
