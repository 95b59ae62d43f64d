"""The API and the worker as child processes."""

import contextlib
import json
import os
import sys
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import IO

from onceward.errors import Problem
from onceward.local.part import Part
from onceward.local.ports import LOOPBACK

# -P keeps the working folder off the path, where a stray nats.py would replace the library.
_ONCEWARD = [sys.executable, "-P", "-m", "onceward.cli"]


class Service(Part):
    """A command that runs until it is stopped, and logs to its parent's standard error."""

    def failure(self) -> Problem:
        return Problem(f"the {self.name} did not start; its messages are above")

    def _output(self) -> contextlib.AbstractContextManager[IO[str]]:
        return contextlib.nullcontext(sys.stderr)


class Worker(Service):
    name = "worker"

    def is_ready(self) -> bool:
        return True  # it has no port, so the API speaks for it

    def _spawn(self, lock: IO[str]) -> None:
        environment = dict(os.environ)
        if port := environment.get("ONCEWARD_METRICS_PORT"):  # the API listens on that one
            environment["ONCEWARD_METRICS_PORT"] = str(int(port) + 1)
        self._launch([*_ONCEWARD, "worker"], lock, env=environment)


class Api(Service):
    name = "api"

    def __init__(self, folder: Path, *, port: int) -> None:
        super().__init__(folder, port=port)
        self.port = port

    def is_ready(self) -> bool:
        """Whether a write would be served now: the API is ready, and knows of a worker."""
        with contextlib.closing(HTTPConnection(LOOPBACK, self.port, timeout=5)) as connection:
            try:
                connection.request("GET", "/readyz")
                answer = connection.getresponse()
                return answer.status == 200 and json.load(answer)["workers"] > 0
            except (OSError, HTTPException):
                return False

    def _spawn(self, lock: IO[str]) -> None:
        # There is no other ingress to send callers to, so it need not wait for them to leave.
        environment = {"ONCEWARD_DRAIN_SECONDS": "0", **os.environ}
        self._launch([*_ONCEWARD, "api", "--port", str(self.port)], lock, env=environment)
