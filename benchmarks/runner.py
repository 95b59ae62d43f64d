"""Runs a scenario: its rows take turns, and one that fails is dropped while the rest go on."""

from contextlib import ExitStack, closing

from benchmarks.lab import Lab
from benchmarks.results import Result
from benchmarks.scenarios import Scenario


def run(scenario: Scenario, lab: Lab) -> list[Result]:
    rounds = getattr(lab.options, scenario.rounds) if scenario.rounds else 1
    results = [Result(row.what, row.who) for row in scenario.rows]
    with ExitStack() as stack:
        trials = [stack.enter_context(closing(row.trial(lab))) for row in scenario.rows]
        turns = list(zip(results, trials, strict=True))
        for _ in range(rounds):
            for result, trial in turns:
                if result.failure:
                    continue
                try:
                    result.samples.append(next(trial))
                except Exception as error:
                    result.failure = f"{type(error).__name__}: {error}"
                    print(f"  FAILED {result.what} ({result.who}): {result.failure}")
            # Back and forth, so that a machine that drifts favours no one.
            turns.reverse()
    return results
