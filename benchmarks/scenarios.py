"""What is measured. A scenario's rows take turns, round after round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from benchmarks import bulk, requests, trials
from benchmarks.contenders import A_LEAD, AN_EVENT, NOTHING, Rows
from benchmarks.product import Onceward
from benchmarks.rivals import Baseline, EmptyHandler, Restate, Tuned
from benchmarks.trials import MINOR, STEADY_PARTS, Load, Trial, shared
from benchmarks.wrk import Request

US, RESTATE, FASTAPI, TUNED = "Onceward", "Restate", "FastAPI", "Tuned ASGI"
AGGREGATES, STRUCTS = "eventsourcing", "eventsourcing with msgspec"
SERVICES = {US: Onceward, RESTATE: Restate, FASTAPI: Baseline, TUNED: Tuned}
LIBRARY_STYLES = {AGGREGATES: "aggregates", STRUCTS: "structs"}


@dataclass(frozen=True)
class Row:
    what: str
    who: str
    trial: Trial


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    rows: Sequence[Row]
    # Neighbouring scenarios of one group share their running contenders and their stores.
    group: str = "live"
    # The option that gives the number of rounds. Without one, there is a single round.
    rounds: str | None = "rounds"
    by_default: bool = True


def everyone(what: str, request: Callable[[Any], Request], adds: Rows, **how: Any) -> list[Row]:
    return [
        Row(what, who, Load(shared(kind), request, adds, **how)) for who, kind in SERVICES.items()
    ]


def ours(what: str, request: Callable[[Any], Request], adds: Rows, **how: Any) -> Row:
    return Row(what, US, Load(shared(Onceward), request, adds, **how))


def libraries(what: str, trial: Callable[..., Any]) -> list[Row]:
    return [Row(what, who, partial(trial, style=style)) for who, style in LIBRARY_STYLES.items()]


def small_and_large(what: str, request: Callable[[Any], Request]) -> list[Row]:
    # Rows go uncounted: on the large store, counting would take longer than the round.
    load = Load(bulk.small_store, request, None, connections=1, length=MINOR / 2)
    large = replace(load, service=bulk.large_store)
    return [Row(f"{what}, small store", US, load), Row(f"{what}, large store", US, large)]


SCENARIOS = [
    Scenario(
        "creates",
        "New leads, 256 connections",
        [
            *everyone("new lead", requests.create, A_LEAD),
            Row(
                "limit",
                "Empty ASGI handler",
                Load(shared(EmptyHandler), requests.create, NOTHING, length=MINOR),
            ),
            Row("limit", "PostgreSQL inserts alone", trials.inserts_alone),
        ],
    ),
    Scenario(
        "latency",
        "New leads, few connections",
        [
            *everyone("1 connection", requests.create, A_LEAD, connections=1, length=MINOR),
            *everyone("16 connections", requests.create, A_LEAD, connections=16, length=MINOR),
        ],
    ),
    Scenario(
        "replays",
        "Replays, 256 connections",
        everyone("replay", requests.replay, NOTHING, length=2 * MINOR),
    ),
    Scenario(
        "operations",
        "Other requests, 256 connections",
        [
            *everyone("update", requests.update, AN_EVENT, length=MINOR),
            *everyone("refused duplicate", requests.duplicate, NOTHING, length=MINOR),
            *everyone("read", requests.read, NOTHING, length=MINOR),
        ],
    ),
    Scenario(
        "bodies",
        "New leads of 50 KB, 16 connections",
        everyone("50 KB lead", requests.create_large, A_LEAD, connections=16, length=MINOR),
    ),
    Scenario(
        "workloads",
        "One hot pass and many workspaces, 256 connections",
        [
            ours("new lead", requests.create, A_LEAD, length=2 * MINOR),
            ours("spend on one pass", requests.spend_on_one_pass, AN_EVENT, length=2 * MINOR),
            ours("many workspaces", requests.create_in_many_workspaces, A_LEAD, length=2 * MINOR),
        ],
        group="interfaces",
    ),
    Scenario(
        "interfaces",
        "Each interface, 256 connections unless stated",
        [
            ours("new lead, agent dialect", requests.create_as_agent, A_LEAD, length=MINOR),
            ours("new lead, MCP", requests.create_over_mcp, A_LEAD, length=MINOR),
            ours("read, MCP", requests.read_over_mcp, NOTHING, length=MINOR),
            Row("new lead, Python client, 1 call at a time", US, trials.sync_client),
            Row("new lead, Python client, 16 at a time", US, trials.async_client),
            ours(
                "100 leads, 16 connections",
                requests.page_of_leads,
                NOTHING,
                connections=16,
                length=MINOR,
            ),
            ours(
                "100 events, 16 connections",
                requests.page_of_events,
                NOTHING,
                connections=16,
                length=MINOR,
            ),
        ],
        group="interfaces",
    ),
    Scenario(
        "overload",
        "New leads past capacity, which is 1,024 at once for a workspace",
        [
            ours(f"{n:,} connections", requests.flood, A_LEAD, connections=n, length=2)
            for n in (256, 1_024, 4_096)
        ],
        group="overload",
    ),
    Scenario(
        "start",
        "Starting",
        [
            Row("onceward --help", US, trials.help_command),
            Row("onceward up, first time", US, partial(trials.up, first=True)),
            Row("onceward up, again", US, partial(trials.up, first=False)),
        ],
        group="start",
        rounds=None,
    ),
    Scenario(
        "imports",
        "Importing {import_rows:,} CSV rows, from file to committed",
        [
            Row("import", US, partial(bulk.import_file, size="import_rows")),
            *libraries("import", bulk.library_save),
        ],
        group="imports",
        rounds="bulk_rounds",
    ),
    Scenario(
        "during-import",
        "A lone live write during an unpaced import",
        [Row("new lead", US, bulk.write_during_import)],
        group="imports",
        rounds=None,
    ),
    Scenario(
        "files",
        "Files of {format_rows:,} rows",
        [
            Row("import csv", US, partial(bulk.fill_store, size="format_rows")),
            *(
                Row(
                    f"import {kind}", US, partial(bulk.import_file, size="format_rows", suffix=kind)
                )
                for kind in ("tsv", "jsonl", "json", "xlsx")
            ),
            Row("export leads", US, bulk.export_leads),
            Row("export the log", US, bulk.export_log),
            Row("import again, all duplicates", US, bulk.import_again),
            Row("undo", US, bulk.undo),
        ],
        group="files",
        rounds=None,
    ),
    Scenario(
        "large-import",
        "Importing {large_rows:,} CSV rows, which makes the large store",
        [Row("import", US, partial(bulk.fill_store, size="large_rows"))],
        group="large",
        rounds=None,
    ),
    Scenario(
        "large-reads",
        "Lone reads of {small_rows:,} events and of {large_rows:,}",
        [
            *small_and_large("trace", requests.trace),
            *small_and_large("history", requests.history),
            *small_and_large("asOf", requests.as_of),
        ],
        group="large",
    ),
    Scenario(
        "large-writes",
        "New leads on an empty store and on {large_rows:,} events, 256 connections",
        [
            ours("empty store", requests.create, A_LEAD),
            Row("large store", US, Load(bulk.large_store, requests.create, A_LEAD)),
        ],
        group="large",
    ),
    Scenario(
        "verify",
        "Verifying the large store",
        [
            Row("verify, or read and fold", US, bulk.verify),
            *libraries("verify, or read and fold", bulk.library_fold),
        ],
        group="large",
        rounds=None,
    ),
    Scenario(
        "rebuild",
        "Rebuilding the large store's projections",
        [Row("rebuild", US, bulk.rebuild)],
        group="large",
        rounds=None,
    ),
    Scenario(
        "steady",
        "New leads for {steady_seconds:g} seconds, 256 connections",
        [Row(f"tenth {n + 1}", US, trials.steady_part) for n in range(STEADY_PARTS)],
        group="steady",
        rounds=None,
        by_default=False,
    ),
]
