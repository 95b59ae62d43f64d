"""Starts the programs under test, and meters their CPU and memory."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from benchmarks.samples import Failure
from onceward.local.part import Part

ROOT = Path(__file__).parent.parent
MEMORY_INTERVAL_SECONDS = 0.1
# Many times what the longest command, the large import, should take.
COMMAND_SECONDS = 1_800


class Program(Part):
    """Any command, as a child that cannot outlive the benchmark."""

    def __init__(
        self,
        folder: Path,
        command: Sequence[object],
        environment: Mapping[str, str],
        ready: Callable[["Program"], bool] = lambda _: True,
    ) -> None:
        super().__init__(folder)
        self.name = "program"
        self.command = [str(word) for word in command]
        self.environment = environment
        self.ready = ready

    def is_ready(self) -> bool:
        return self.ready(self)

    def _spawn(self, lock: IO[str]) -> None:
        self._launch(self.command, lock, env=self.environment, cwd=ROOT)

    def output(self) -> str:
        """Waits for the program to end well, and returns what it printed."""
        # `wait(timeout)` polls, up to 50 ms apart, which would spoil the timing of short commands.
        watchdog = threading.Timer(COMMAND_SECONDS, self.process.kill)
        watchdog.start()
        try:
            status = self.process.wait()
        finally:
            watchdog.cancel()
        printed = self.log.read_text()
        if status:
            raise Failure(f"`{' '.join(self.command[1:])}` exited {status}: {printed[-1000:]}")
        return printed


def family(pid: int) -> list[psutil.Process]:
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def cpu_seconds(pids: Iterable[int]) -> float:
    """The CPU time of these processes and their children, living or ended."""
    total = 0.0
    for process in (member for pid in pids for member in family(pid)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def peak_memory(pids: Mapping[str, int]) -> Iterator[dict[str, float]]:
    """Yields a dict that ends up with each name's peak resident MB, in its largest process.

    Names added to `pids` meanwhile are watched too.
    """
    peaks: dict[str, float] = {}
    families: dict[str, list[psutil.Process]] = {}
    ended = threading.Event()

    def look(find_children: bool) -> None:
        for name, pid in list(pids.items()):
            if find_children or name not in families:
                families[name] = family(pid)
            for process in families[name]:
                with suppress(psutil.NoSuchProcess):
                    peaks[name] = max(peaks.get(name, 0), process.memory_info().rss / 1e6)

    def watch() -> None:
        looks = 0
        while not ended.wait(MEMORY_INTERVAL_SECONDS):
            looks += 1
            # Finding children reads the whole process table, so it is done less often.
            look(find_children=looks % 10 == 0)

    look(find_children=True)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
