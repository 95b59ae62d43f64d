"""A child process that starts cleanly however its last run ended, and dies with its parent."""

import contextlib
import os
import shutil
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Self

from onceward.errors import Problem
from onceward.local.locks import open_private, try_lock, wait_until
from onceward.local.ports import is_free

START_SECONDS = 600  # PostgreSQL may have gigabytes of WAL to replay after a crash
STOP_SECONDS = 30  # longer than a write's deadline, so that a drain can finish
_LOG_TAIL_BYTES = 2000
_LOG_BYTES = 10_000_000

# Reads a pipe that only the parent holds, so it wakes even when the parent gets SIGKILL.
_GUARD = 'read -r _; kill -s "$1" "$2"; kill -s CONT "$2"'


class Part(ABC):
    """One process, with its lock and its log in `folder`.

    The process inherits the lock, and its own children from it. So the lock is free exactly when
    all of them are gone, which a process id alone can't tell: ids are reused.
    """

    name: str
    stop_signal = signal.SIGTERM
    process: subprocess.Popen[bytes]

    def __init__(self, folder: Path, *, port: int | None = None) -> None:
        self.folder = folder.absolute()
        self._port = port
        self._guard: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def _spawn(self, lock: IO[str]) -> None:
        """Prepare the folder and call `_launch`."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    @property
    def log(self) -> Path:
        return self.folder / f"{self.name}.log"

    @property
    def running(self) -> bool:
        return self._guard is not None and self.process.poll() is None

    def start(self) -> None:
        """Start the process and wait until it is ready."""
        self.launch()
        try:
            wait_until(lambda: not self.running or self.is_ready(), START_SECONDS)
            if not (self.running and self.is_ready()):
                raise self.failure()
        except BaseException:
            self.stop()
            raise

    def launch(self) -> None:
        """Start the process, in place of any earlier one, without waiting for it."""
        self.stop()
        with self._lock() as lock:
            if self._port and not is_free(self._port):
                raise Problem(f"{self.name} can't listen on port {self._port}: it is in use")
            self._spawn(lock)

    def stop(self) -> None:
        if self._guard is None:
            return
        self.process.send_signal(self.stop_signal)
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        with self._guard as guard:
            guard.kill()
        self._guard = None

    def stop_leftovers(self) -> None:
        """End what a parent that was killed left running in this folder."""
        with self._lock():
            pass

    def trim_log(self) -> None:
        """Set a long log aside. It is copied and emptied, since the process holds it open."""
        if self.log.exists() and self.log.stat().st_size > _LOG_BYTES:
            shutil.copy(self.log, self.log.with_suffix(".old.log"))
            os.truncate(self.log, 0)

    def failure(self) -> Problem:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - _LOG_TAIL_BYTES))
            tail = log.read().decode(errors="replace").strip()
        return Problem(f"{self.name} did not start; the end of {self.log} says:\n{tail}")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @contextlib.contextmanager
    def _lock(self) -> Iterator[IO[str]]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open_private(self.folder / f"{self.name}.lock") as lock:
            for ending in (self.stop_signal, signal.SIGKILL):
                if try_lock(lock):
                    break
                if leftover := last_pid(lock):
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(leftover, ending)
                        os.killpg(leftover, signal.SIGCONT)
                wait_until(lambda: try_lock(lock), STOP_SECONDS)
            if not try_lock(lock):
                raise Problem(f"an earlier {self.name} still holds {lock.name}; end it first")
            yield lock

    def _output(self) -> contextlib.AbstractContextManager[IO[str]]:
        return open_private(self.log)

    def _launch(
        self, command: list[str], lock: IO[str], pass_fds: tuple[int, ...] = (), **options: Any
    ) -> None:
        with self._output() as output:
            # In a session of its own, Ctrl-C reaches the parent alone, which stops parts in order.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                pass_fds=(lock.fileno(), *pass_fds),
                **options,
            )
        ending = self.stop_signal.name.removeprefix("SIG")
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, f"{self.name}-guard", ending, str(self.process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        lock.truncate(0)
        lock.write(str(self.process.pid))
        lock.flush()


def last_pid(lock: IO[str]) -> int | None:
    """The process that was last started under this lock."""
    lock.seek(0)
    text = lock.read()
    return int(text) if text.isdigit() else None
