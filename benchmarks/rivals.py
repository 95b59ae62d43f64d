"""Starts each of the peers in benchmarks/peers, and counts what it stored."""

import os
import secrets
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx

from benchmarks.contenders import Contender, Rows, Service
from benchmarks.lab import Lab
from benchmarks.peers.leads import digest
from benchmarks.processes import Program
from benchmarks.samples import Failure, Sample
from benchmarks.wrk import Request
from onceward.local.ports import LOOPBACK, free_port, is_listening
from onceward.local.postgres import USER

SCHEMA = Path(__file__).parent / "peers" / "schema.sql"


def uvicorn(lab: Lab, module: str, port: int, settings: dict[str, str]) -> Program:
    command = [sys.executable, "-m", "benchmarks.peers.serve", module, port]
    return lab.program(command, settings, lambda self: "startup complete" in self.log.read_text())


class EmptyHandler(Service):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.port, self.token, self.servers = free_port(), "none", []
        self.start(uvicorn=uvicorn(lab, "empty", self.port, {}))

    def rows(self) -> Rows:
        return Rows(0, 0)


class HandWritten(Service):
    module: str
    database: str

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.port, self.token, self.database = free_port(), secrets.token_hex(), lab.new_database()
        lab.sql(self.database, SCHEMA.read_text())
        add_token = "INSERT INTO tokens (digest, workspace) VALUES (%s, 1)"
        lab.sql(self.database, add_token, digest(self.token.encode()))
        settings = {"DATABASE_URL": lab.postgres.url(self.database)}
        self.start(**{f"uvicorn {n}": uvicorn(lab, self.module, self.port, settings) for n in "12"})

    def rows(self) -> Rows:
        count = "SELECT (SELECT count(*) FROM leads), (SELECT count(*) FROM events)"
        return Rows(*self.lab.sql(self.database, count)[0])


class Baseline(HandWritten):
    module = "baseline"


class Tuned(HandWritten):
    module = "tuned"


def restate_server() -> Path:
    """The server that scripts/bench installed: the binary itself, not npm's wrapper round it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onceward-bench"
    for server in cache.glob("node_modules/@restatedev/restate-server-*/bin/restate-server"):
        return server
    raise Failure("Restate is not installed; scripts/bench installs it, with npm")


class Restate(Service):
    # Only its ingress, its admin API and its node port listen, each on loopback.
    CONFIG = """
        base-dir = "{folder}"
        listen-mode = "tcp"
        bind-ip = "{host}"
        advertised-host = "{host}"
        bind-port = {node}
        disable-telemetry = true
        disable-prometheus = true
        log-filter = "warn"
        default-num-partitions = {partitions}
        admin = {{ bind-port = {admin}, disable-web-ui = true }}
        ingress = {{ bind-port = {ingress} }}
    """
    # `version` is the last field of a lead, and rises by one with each write.
    COUNT = """
        SELECT count(*) AS leads, coalesce(sum(
            rtrim(split_part(value_utf8, '"version":', 2), '}')::bigint), 0) AS events
        FROM state WHERE service_name = 'Lead'"""

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.port, self.admin, service = free_port(), free_port(), free_port()
        self.token, self.servers = secrets.token_hex(), []
        self.folder = lab.new_folder("restate")
        config = self.folder / "restate.toml"
        ports = {"node": free_port(), "admin": self.admin, "ingress": self.port}
        partitions = lab.options.restate_partitions
        config.write_text(
            self.CONFIG.format(folder=self.folder, host=LOOPBACK, partitions=partitions, **ports)
        )
        granian = [
            *(sys.executable, "-m", "granian", "benchmarks.peers.restate_service:app"),
            *("--interface=asginl", "--http=2", "--loop=uvloop", "--no-ws", "--workers=2"),
            *("--backpressure=1024", f"--host={LOOPBACK}", f"--port={service}"),
        ]
        self.start(
            granian=lab.program(granian, {"TOKEN": self.token}, lambda _: is_listening(service)),
            restate=lab.program([restate_server(), "-c", config], {}, lambda _: self._is_up()),
        )
        self._ask("/deployments", {"uri": f"http://{LOOPBACK}:{service}"})

    def route(self, request: Request) -> Request:
        routes = {"POST": "${email}/create", "PATCH": "${item}/update", "GET": "${item}/get"}
        path = f"/Lead/{routes[request.method]}"
        status = 200 if request.status == 201 else request.status
        return replace(request, method="POST", path=path, status=status)

    def rows(self) -> Rows:
        return Rows(**self._ask("/query", {"query": self.COUNT})["rows"][0])

    def stored_bytes(self) -> int:
        total = 0
        for file in self.folder.rglob("*"):
            with suppress(FileNotFoundError):  # Compaction removes files as we go.
                total += file.stat().st_size
        return total

    def _is_up(self) -> bool:
        with suppress(httpx.TransportError, Failure):
            return is_listening(self.admin) and self.rows().leads == 0
        return False

    def _ask(self, path: str, body: dict[str, str]) -> Any:
        url, accept = f"http://{LOOPBACK}:{self.admin}{path}", {"accept": "application/json"}
        answer = httpx.post(url, json=body, headers=accept, timeout=60, trust_env=False)
        if answer.is_error:
            raise Failure(f"Restate's {path} answered {answer.status_code}: {answer.text}")
        return answer.json()


class Library(Contender):
    """`eventsourcing`, on the same PostgreSQL."""

    database: str

    def __init__(self, lab: Lab, style: str) -> None:
        super().__init__(lab)
        self.style, self.database = style, lab.new_database()
        self.settings = {
            "PERSISTENCE_MODULE": "eventsourcing.postgres",
            "POSTGRES_DBNAME": self.database,
            "POSTGRES_HOST": LOOPBACK,
            "POSTGRES_PORT": str(lab.postgres.port),
            "POSTGRES_USER": USER,
            "POSTGRES_PASSWORD": lab.postgres.password,
            "POSTGRES_ENABLE_DB_FUNCTIONS": "y",  # One round trip for each save.
        }
        self.do("fold")  # Makes its table.

    def do(self, *action: object) -> Sample:
        command = [sys.executable, "-m", "benchmarks.peers.library", self.style, *action]
        count, seconds, cpu = self.run(command, self.settings).split()[-3:]
        return Sample(int(count), float(seconds), cpu_seconds=float(cpu))

    def multiply(self, copies: int) -> None:
        """Copies each saved event under new ids, far sooner than the library could save them."""
        self.lab.sql(
            self.database,
            f"""INSERT INTO {self.style}_events (originator_id, originator_version, topic, state)
            SELECT lpad(to_hex(row_number() OVER ()), 32, '0')::uuid, 1, topic, state
            FROM generate_series(1, {copies}), {self.style}_events""",
        )
        self.lab.sql(self.database, "VACUUM ANALYZE")

    def rows(self) -> Rows:
        [(count,)] = self.lab.sql(self.database, f"SELECT count(*) FROM {self.style}_events")
        return Rows(count, count)
