"""Write under faults, and check that nothing was lost or doubled. See docs/faults.md."""

import argparse
import gc
import secrets
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import uvloop

from tests.faults.launcher import BUGS
from tests.faults.nemesis import FAULTS
from tests.faults.run import Plan, Run

_EXAMPLES = 3


def main():
    parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
    option = parser.add_argument
    option("--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one")
    option("--writes", type=int, default=500_000, help="at least this many acknowledged")
    option("--faults", type=int, default=200, help="at least this many")
    option("--pause-seconds", type=float, default=Plan.pause_seconds, help="between faults")
    option("--only", nargs="+", choices=FAULTS, default=list(FAULTS), metavar="FAULT")
    option("--bug", choices=BUGS, help="break the build, to see the checker fail")
    plan = Plan(**vars(parser.parse_args()))

    folder = Path(tempfile.mkdtemp(prefix="onceward-faults-"))
    print(f"Seed {plan.seed}. The logs are in {folder}, which is removed if the run passes.")
    run = Run(plan, folder, partial(print, flush=True))
    gc.set_threshold(100_000)  # Walking the history again and again would stall the proxies.
    uvloop.run(run.perform())
    print(f"\n{'seed':36}{plan.seed:>10}")
    for name, figure in run.figures().items():
        print(f"{name:36}{figure:>10,}")
    for rule, details in run.broken.items():
        print(f"\nFAILED, {len(details):,} times: {rule}", *details[:_EXAMPLES], sep="\n  ")
    if run.broken:
        sys.exit(f"\nThe history, the logs and the database are in {folder}.")
    shutil.rmtree(folder)
    print("\nPassed.")


main()
