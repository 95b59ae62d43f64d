"""The results as Markdown, which reads well in a terminal too."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.results import Result, Results, Section
from benchmarks.scenarios import SCENARIOS, US, Scenario
from benchmarks.targets import TARGETS

HEADINGS = (
    *("", "", "a second", "rounds' range", "Onceward to it", "p50 ms", "p99 ms"),
    *("CPU µs each", "bytes each", "peak MB"),
)
BEGIN, END = "<!-- results -->", "<!-- end of results -->"


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{1 if abs(value) >= 10 else 2}f}"


def table(rows: Sequence[Sequence[str]], figures: range) -> str:
    """A table whose first row is its heading, with the columns in `figures` set to the right."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * (width - 1) + "-:"[n in figures] for n, width in enumerate(widths)]
    lines = [
        [
            cell.rjust(widths[n]) if n in figures else cell.ljust(widths[n])
            for n, cell in enumerate(row)
        ]
        for row in (rows[0], rule, *rows[1:])
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def title(scenario: Scenario, section: Section) -> str:
    return scenario.title.format(**asdict(section.options))


def cells(row: Result, section: Section) -> list[str]:
    rate = row.median("rate")
    if rate is None:
        return [row.what, row.who, "failed", *[""] * (len(HEADINGS) - 3)]
    ours = section.row(row.what, US)
    our_rate = ours.median("rate") if ours and ours is not row else None
    rates = [sample.rate for sample in row.samples]
    return [
        row.what,
        row.who,
        number(rate),
        f"{number(min(rates))} to {number(max(rates))}" if len(rates) > 1 else "",
        number(our_rate and our_rate / rate),
        *(number(row.median(name)) for name in ("p50_ms", "p99_ms", "cpu_us", "bytes_each")),
        ", ".join(f"{name} {size:.0f}" for name, size in row.peak_mb().items()),
    ]


def figures(results: Results) -> str:
    rows: list[Sequence[str]] = [HEADINGS]
    for scenario in SCENARIOS:
        if section := results.get(scenario.name):
            rows.append([f"**{title(scenario, section)}**", *[""] * (len(HEADINGS) - 1)])
            rows += [cells(row, section) for row in section.rows]
    return table(rows, range(2, 9))


def targets(results: Results) -> str:
    rows = [["", "target", "measured", ""]]
    for target in TARGETS:
        if (value := target.figure(results)) is not None:
            side = "at least" if target.at_least else "at most"
            bound = f"{side} {target.at_least or target.at_most:.3g}{target.unit}"
            verdict = "met" if target.is_met(value) else "**missed**"
            rows.append([target.what, bound, number(value), verdict])
    unmeasured = len(TARGETS) - len(rows) + 1
    return table(rows, range(2, 3)) + (
        f"\n\nNot measured: {unmeasured} targets." * (unmeasured > 0)
    )


def settings(results: Results) -> str:
    names: dict[str, list[str]] = {}
    for name, section in results.items():
        options = section.options
        rounds = f"Rounds of a load: {options.rounds}, the main ones {options.seconds:g} s long."
        names.setdefault(f"{section.setting} {rounds}", []).append(f"`{name}`")
    if len(names) == 1:
        return next(iter(names))
    return "\n".join(f"- {', '.join(group)}: {setting}" for setting, group in names.items())


def markdown(results: Results) -> str:
    parts = [
        "### Targets",
        targets(results),
        "### Every figure",
        figures(results),
        settings(results),
    ]
    return "\n\n".join(parts) + "\n"


def publish(results: Results, page: Path) -> None:
    """Replaces what stands between the page's two markers."""
    chart = f"![Rates of Onceward and its peers]({page.stem}.svg)"
    block = f"{BEGIN}\n{chart}\n\n{markdown(results)}{END}"
    text, found = re.subn(f"{BEGIN}.*{END}", lambda _: block, page.read_text(), flags=re.DOTALL)
    if not found:
        raise SystemExit(f"{page} lacks the lines {BEGIN} and {END}")
    page.write_text(text)
