"""Runs `onceward` with a clock that can be skewed and, if asked, with a bug put in."""

import asyncio
import os
import signal
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

SKEW_FILE = "FAULTS_SKEW_FILE"
BUG = "FAULTS_BUG"


def skew_clock(file):
    """On each SIGUSR1, move the wall clock to as many seconds off as the file says."""
    true_ns, offset_ns = time.time_ns, 0

    def read(*_):
        nonlocal offset_ns
        offset_ns = int(file.read_text()) * 10**9

    signal.signal(signal.SIGUSR1, read)
    time.time_ns = lambda: true_ns() + offset_ns
    time.time = lambda: time.time_ns() / 10**9


def no_receipt_check():
    """Receipts are stored, but neither admit nor the worker finds them."""
    from onceward.frames import Request
    from onceward.turns.ledger import Ledger

    Request.ticket = property(lambda request: request.id.encode())
    Ledger.recall = lambda *_: None


def reply_before_commit():
    """A turn ends at once, and its COMMIT follows in the background."""
    from onceward.turns import turn

    real, commits = turn.transaction, set()

    @asynccontextmanager
    async def transaction(pool):
        async with AsyncExitStack() as stack:
            yield await stack.enter_async_context(real(pool))
            commits.add(commit := asyncio.create_task(stack.pop_all().aclose()))
            commit.add_done_callback(commits.discard)

    turn.transaction = transaction


BUGS = {bug.__name__: bug for bug in (no_receipt_check, reply_before_commit)}

if __name__ == "__main__":
    skew_clock(Path(os.environ[SKEW_FILE]))
    if name := os.environ.get(BUG):
        BUGS[name]()

    from onceward.cli.main import main

    main()
