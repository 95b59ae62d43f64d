"""Keeping parts alive until a signal says to stop."""

import contextlib
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from typing import NoReturn

from onceward.errors import Problem
from onceward.local.part import Part

_LOOK_SECONDS = 0.1
_RESTART_SECONDS = 2  # between restarts of one part, so that one which can't start doesn't spin


@contextlib.contextmanager
def until_signalled() -> Iterator[None]:
    """Leave the block on Ctrl-C, SIGTERM or a closed terminal. A repeat can't cut cleanup short."""
    endings = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        endings.append(signal.SIGHUP)

    def stop(*_: object) -> None:
        for ending in endings:
            signal.signal(ending, signal.SIG_IGN)
        raise KeyboardInterrupt

    for ending in endings:
        signal.signal(ending, stop)
    with contextlib.suppress(KeyboardInterrupt):
        yield


def supervise(parts: Sequence[Part]) -> NoReturn:
    not_before = dict.fromkeys(parts, 0.0)
    while True:
        for part in parts:
            part.trim_log()
            if not part.running and time.monotonic() >= not_before[part]:
                _restart(part)
                not_before[part] = time.monotonic() + _RESTART_SECONDS
        time.sleep(_LOOK_SECONDS)


def _restart(part: Part) -> None:
    status = part.process.returncode
    ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    print(f"{part.name} {ending}; starting it again", file=sys.stderr)
    try:
        part.launch()
    except (Problem, OSError) as error:
        print(error, file=sys.stderr)
