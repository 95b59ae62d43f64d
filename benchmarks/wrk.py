"""Sends a request over and over with wrk, and fails on any answer but the expected one."""

import json
import random
import resource
import secrets
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import people
from benchmarks.samples import Failure, Sample

SCRIPT = Path(__file__).with_name("load.lua")
# Past this many, load.lua's arithmetic is no longer exact and its people could repeat.
MOST_REQUESTS = 3_000_000
# How long the requests in flight at the end of a round may take.
DRAIN_SECONDS = 20


def new_series() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Request:
    """A template. load.lua fills in each `${name}`; `${item}` goes round `items`, shuffled."""

    method: str
    path: str
    status: int
    body: str = ""
    contains: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    items: Sequence[str] = ("",)
    # Requests of one series have the same people and keys. Without one, each run's are new.
    series: str | None = None
    cycle: int = MOST_REQUESTS
    # Whether a 503 with Retry-After is a right answer too. It is not counted.
    overloads: bool = False


@dataclass(frozen=True)
class Created:
    record_id: str
    request_id: str


def load(port: int, token: str, request: Request, connections: int, seconds: float) -> Sample:
    lines = _run(port, token, request, connections, seconds, MOST_REQUESTS, keep=False)
    answered, _, elapsed = lines["drained"][0]
    sample = Sample(int(answered), float(elapsed))
    if "latencies" in lines:
        return sample.with_latencies([float(text) for text in lines["latencies"][0]])
    sample.p50_ms, sample.p99_ms = map(float, lines["done"][0][:2])
    return sample


def seed(port: int, token: str, request: Request, count: int) -> list[Created]:
    """Sends exactly `count` requests, and returns what they made."""
    lines = _run(port, token, request, connections=64, seconds=120, count=count, keep=True)
    if len(lines["kept"]) != count:
        raise Failure(f"only {len(lines['kept'])} of {count} records were made in time")
    return [Created(*cells) for cells in lines["kept"]]


def _run(
    port: int,
    token: str,
    request: Request,
    connections: int,
    seconds: float,
    count: int,
    keep: bool,
) -> dict[str, list[list[str]]]:
    plan = {
        "head": _head(port, token, request),
        "body": request.body,
        "status": request.status,
        "contains": request.contains,
        "items": random.sample(request.items, len(request.items)),
        "series": request.series or new_series(),
        "run": new_series(),
        "cycle": request.cycle,
        "overloads": request.overloads,
        "connections": connections,
        "seconds": seconds,
        "count": count,
        "keep": keep,
        "first_names": people.FIRST_NAMES,
        "last_names": people.LAST_NAMES,
        "area_codes": people.AREA_CODES,
        "domains": people.DOMAINS,
        "streets": people.STREETS,
    }
    lines: dict[str, list[list[str]]] = {}
    files, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, 2 * connections), most_files))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print("return", _lua(plan), file=file, flush=True)
        command = [
            *("wrk", "-t1", f"-c{connections}", f"-d{int(seconds) + DRAIN_SECONDS}"),
            *(f"--timeout={DRAIN_SECONDS}", f"-s{SCRIPT}", f"http://127.0.0.1:{port}", file.name),
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as wrk:
            for line in wrk.stdout or ():
                kind, *cells = line.split() or [""]
                lines.setdefault(kind, []).append(cells)
                if kind == "drained":
                    wrk.send_signal(signal.SIGINT)
    _check(request, lines)
    return lines


def _check(request: Request, lines: Mapping[str, list[list[str]]]) -> None:
    what = f"{request.method} {request.path}"
    if "wrong" in lines:
        how_many = lines["drained"][0][1] if "drained" in lines else "some"
        first = " ".join(lines["wrong"][0])
        raise Failure(f"{what}: {how_many} answers were not as expected. The first: {first}")
    if "drained" not in lines or int(lines["done"][0][2]):
        raise Failure(f"{what}: connections broke, or requests were never answered")


def _head(port: int, token: str, request: Request) -> str:
    headers = {"Host": f"127.0.0.1:{port}", "Authorization": f"Bearer {token}"}
    if request.body:
        headers |= {"Content-Type": "application/json", "Content-Length": "${length}"}
    lines = [f"{name}: {value}" for name, value in {**headers, **request.headers}.items()]
    return "\r\n".join([f"{request.method} {request.path} HTTP/1.1", *lines, "", ""])


def _lua(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {_lua(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(_lua, value)) + "}"
    return json.dumps(value, ensure_ascii=False)
