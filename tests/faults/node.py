"""An ingress or a worker as a real process, with a log of its own."""

import os
import signal
import sys
from pathlib import Path

from onceward.local.part import Part
from onceward.local.ports import free_port
from tests.faults import launcher


class Node(Part):
    def __init__(self, folder, name, settings, bug=None):
        """`name` is `api` or `worker`, with anything after a dash."""
        self.port = free_port()
        super().__init__(folder, port=self.port)
        self.name = name
        self._skew_file = self.folder / f"{name}.skew"
        self.environment = environment(settings | {"port": self.port})
        self.environment |= {launcher.SKEW_FILE: str(self._skew_file), launcher.BUG: bug or ""}

    def is_ready(self):
        return b" is running" in self.log.read_bytes()[self._log_start :]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def skew(self, seconds):
        draft = self._skew_file.with_suffix(".draft")
        draft.write_text(str(seconds))
        draft.replace(self._skew_file)
        self.process.send_signal(signal.SIGUSR1)

    def _spawn(self, lock):
        self._log_start = self.log.stat().st_size if self.log.exists() else 0
        command = [sys.executable, "-P", str(Path(launcher.__file__)), self.name.partition("-")[0]]
        self._launch(command, lock, env=self.environment)


def environment(settings):
    kept = {name: value for name, value in os.environ.items() if "ONCEWARD_" not in name}
    return kept | {f"ONCEWARD_{name.upper()}": str(value) for name, value in settings.items()}
