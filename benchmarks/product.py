"""Onceward, run as its users run it: `migrate`, one `api`, one `worker`, and the command."""

import asyncio
import resource
import secrets
import sys
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from pydantic import SecretStr

from benchmarks.contenders import Rows, Service
from benchmarks.lab import Lab
from benchmarks.samples import Failure, Sample
from onceward import registry, runtime
from onceward.access import tokens, workspaces
from onceward.local.ports import LOOPBACK, free_port, is_listening
from onceward.settings import Settings

COMMAND = Path(sys.executable).with_name("onceward")
WORKSPACE = "bench"
COUNT = """
    SELECT (SELECT count(*) FROM states WHERE kind = 'lead'),
        (SELECT count(*) FROM entries WHERE type LIKE ANY ('{lead.%,pass.%}'))"""
_probe = httpx.Client(trust_env=False)


def is_ready(port: int) -> bool:
    with suppress(httpx.HTTPError):
        url = f"http://{LOOPBACK}:{port}/readyz"
        return is_listening(port) and _probe.get(url).raise_for_status().json()["workers"] > 0
    return False


class Onceward(Service):
    database: str

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.port, self.database = free_port(), lab.new_database()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.servers.append(lab.nats.process.pid)
        self.settings = {
            "ONCEWARD_DATABASE_URL": lab.postgres.url(self.database),
            "ONCEWARD_NATS_URL": lab.nats.url,
            "ONCEWARD_SECRET_KEY": secrets.token_hex(),
            "ONCEWARD_URL": self.url,
            "ONCEWARD_DRAIN_SECONDS": "0",  # Only shortens its stop.
        }
        self.command("migrate")
        [self.token] = self.add_workspaces([WORKSPACE])
        self.settings["ONCEWARD_TOKEN"] = self.token
        api = [COMMAND, "api", "--port", self.port]
        self.start(
            worker=lab.program([COMMAND, "worker"], self.settings),
            api=lab.program(api, self.settings, lambda _: is_ready(self.port)),
        )
        authorization = {"Authorization": f"Bearer {self.token}"}
        self.http = lab.cleanup.enter_context(
            httpx.Client(
                base_url=f"{self.url}/v1", headers=authorization, timeout=60, trust_env=False
            )
        )

    def rows(self) -> Rows:
        return Rows(*self.lab.sql(self.database, COUNT)[0])

    def command(self, *arguments: object) -> str:
        return self.run([COMMAND, *arguments], self.settings)

    def timed(self, count: int, *arguments: object) -> Sample:
        """Times a command that handles `count` things, from its start to its exit."""
        cpu, started = _ended_children_cpu(), time.perf_counter()
        self.command(*arguments)
        seconds = time.perf_counter() - started
        return Sample(count, seconds, cpu_seconds=_ended_children_cpu() - cpu)

    def get(self, path: str) -> Any:
        return _data(self.http.get(path))

    def post(self, path: str, body: object = None) -> Any:
        key = {"Idempotency-Key": str(uuid.uuid4())}
        return _data(self.http.post(path, json=body, headers=key))

    def upload(self, file: Path) -> Any:
        with file.open("rb") as content:
            return _data(self.http.post("/jobs?operation=create_lead", content=content))

    def add_workspaces(self, names: Iterable[str]) -> list[str]:
        """Makes workspaces on plan `bulk`, and returns a token for each."""
        settings = Settings(
            database_url=SecretStr(self.settings["ONCEWARD_DATABASE_URL"]),
            secret_key=SecretStr(self.settings["ONCEWARD_SECRET_KEY"]),
        )

        async def add(running: runtime.Runtime, name: str) -> str:
            await workspaces.create(running, name, "bulk")
            return (await tokens.create(running, name, [tokens.EVERY_SCOPE]))[1]

        async def add_all() -> list[str]:
            async with runtime.start(settings, registry.load("")) as running:
                return [await add(running, name) for name in names]

        return asyncio.run(add_all())

    def sample_events(self) -> list[dict[str, Any]]:
        """About a thousand new-lead events, from all along the log."""
        total = self.rows().events
        starts = range(0, total, max(total // 200, 5))
        pages = (self.get(f"/events?after={after}&limit=5") for after in starts)
        return [event for page in pages for event in page if event["type"] == "lead.created"]


def _data(answer: httpx.Response) -> Any:
    if answer.is_error:
        raise Failure(f"{answer.request.url.path} answered {answer.status_code}: {answer.text}")
    return answer.json()["data"]


def _ended_children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
