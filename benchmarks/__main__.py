"""Measures Onceward beside its peers, and prints one table."""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from benchmarks import chart, report, results, runner
from benchmarks.lab import Lab
from benchmarks.options import Options
from benchmarks.processes import ROOT
from benchmarks.results import Results, Section
from benchmarks.scenarios import SCENARIOS, Scenario

PAGE = ROOT / "docs" / "performance.md"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    names = [scenario.name for scenario in SCENARIOS]
    add("--only", nargs="+", choices=names, metavar="NAME", help=f"of: {', '.join(names)}")
    add("--smoke", action="store_true", help="tiny sizes, to see that all runs; saves nothing")
    add("--report", action="store_true", help="run nothing, and report the saved results")
    add("--publish", action="store_true", help="put the saved results into docs/performance.md")
    add("--out", type=Path, default=ROOT / ".bench", help="where results are saved (.bench)")
    add("--scratch", type=Path, help="where the stores go: on a real disk, with 20 GB free")
    for size in fields(Options):
        meaning = f"{size.metadata['help']} ({size.default:,})"
        add(f"--{size.name.replace('_', '-')}", type=type(size.default), metavar="N", help=meaning)
    arguments = parser.parse_args()
    if arguments.smoke and arguments.publish:
        parser.error("a smoke run's figures mean nothing, and are not published")
    if any(
        getattr(arguments, size.name) is not None and getattr(arguments, size.name) <= 0
        for size in fields(Options)
    ):
        parser.error("rounds, seconds and sizes must be above zero")
    if not arguments.report and not shutil.which("wrk"):
        parser.error("wrk is missing: `apt install wrk`, or `brew install wrk`")
    return arguments


def options(arguments: argparse.Namespace) -> Options:
    sizes = {size.name: size.metadata["smoke"] for size in fields(Options) if arguments.smoke}
    given = {size.name: getattr(arguments, size.name) for size in fields(Options)}
    return Options(**sizes | {name: value for name, value in given.items() if value})


def chosen(arguments: argparse.Namespace) -> list[Scenario]:
    if arguments.only:
        return [scenario for scenario in SCENARIOS if scenario.name in arguments.only]
    return [scenario for scenario in SCENARIOS if scenario.by_default]


def measure(arguments: argparse.Namespace, saved: Results) -> Results:
    measured: Results = {}
    setting, group = results.setting(), ""
    with ExitStack() as servers:
        scratch = tempfile.TemporaryDirectory(prefix="onceward-bench-", dir=arguments.scratch)
        lab = Lab(Path(servers.enter_context(scratch)), options(arguments), servers)
        for scenario in chosen(arguments):
            print(f"Running {scenario.name}", flush=True)
            started = time.monotonic()
            if scenario.group != group:
                lab.clear()
                group = scenario.group
            section = Section(lab.options, setting, runner.run(scenario, lab))
            measured[scenario.name] = section
            print(report.figures({scenario.name: section}))
            print(f"{scenario.name} took {time.monotonic() - started:.0f} s\n", flush=True)
            if not arguments.smoke:
                save(saved | measured, arguments.out)
    return measured


def save(everything: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    results.save(everything, folder / "results.json")
    (folder / "results.md").write_text(report.markdown(everything))
    (folder / "results.svg").write_text(chart.svg(everything))


def main() -> int:
    arguments = parse()
    saved = {} if arguments.smoke else results.load(arguments.out / "results.json")
    if arguments.report and not saved:
        sys.exit(f"{arguments.out} holds no results; run without --report first")
    shown = saved if arguments.report else measure(arguments, saved)
    print(report.markdown(shown) if len(shown) > 1 else report.targets(shown))
    if arguments.publish:
        report.publish(saved | shown, PAGE)
        PAGE.with_suffix(".svg").write_text(chart.svg(saved | shown))
    failed = [(name, row) for name in shown for row in shown[name].rows if row.failure]
    for name, row in failed:
        print(f"FAILED {name}: {row.what} ({row.who}): {row.failure}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
