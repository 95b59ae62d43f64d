"""Clients that write as fast as they are answered, and retry as the contract tells them to."""

import asyncio
import heapq
import itertools
import random
import time
import uuid
from collections import deque

from tests.faults import requests
from tests.faults.history import Attempt, Verdict, Write
from tests.faults.wire import Connection

_CONNECTIONS = 32
"""From each workspace to each ingress."""
_MIX = {"lead": 33, "purchase": 33, "spend": 30, "sale": 2, "repeated lead": 2}
_KINDS = [kind for kind, share in _MIX.items() for _ in range(share)]
_NEED_NO_KEY = ("lead", "purchase", "repeated lead")
_KEYLESS_SHARE = 0.2
_AGENT_SHARE = 0.3
_MCP_SHARE = 0.03
_TWICE_AT_ONCE_SHARE = 0.03
_AGAIN_LATER_SHARE = 0.05
_AGAIN_WITHIN_SECONDS = 15
_JOB_EVERY_SECONDS = 10
# Each costs the start of a process.
_LARGE_JOB_EVERY = 6
_RETRY_SECONDS = 1
_PAUSE_SECONDS = 0.2
_WAITING_WRITES = 3_000


class Clients:
    def __init__(self, tokens, ports, seed):
        self.writes = []
        self.acknowledged = 0
        self.acknowledged_at = 0
        self.starting = True
        """Once this is unset, the writes that were begun are seen through and no other is."""
        self.next_serial = 1_000_000
        self.jobs = itertools.count()
        self._started = time.monotonic()
        self._ports = ports
        self._workspaces = [_Workspace(self, name, token, seed) for name, token in tokens.items()]

    @property
    def second(self):
        return time.monotonic() - self._started

    async def run(self):
        async with asyncio.TaskGroup() as group:
            for workspace, port in itertools.product(self._workspaces, self._ports):
                for _ in range(_CONNECTIONS):
                    group.create_task(workspace.write_through(Connection(port)))

    def finish(self):
        self.starting = False
        for workspace in self._workspaces:
            workspace.hurry()


class _Workspace:
    def __init__(self, clients, name, token, seed):
        self._clients, self._name, self._token = clients, name, token
        self._random = random.Random(f"{seed} {name}")
        self._waiting = []
        self._order = itertools.count()
        self._sending = 0
        self._job_at = 0
        self._about = {kind: deque(maxlen=8) for kind in ("sale", "spend", "repeated lead")}
        self._send_later(self._begin("pass type"), 0)

    async def write_through(self, connection):
        try:
            while self._clients.starting or self._waiting or self._sending:
                write = await connection.open() and self._next()
                if not (write and await self._send(write, connection)):
                    await asyncio.sleep(_PAUSE_SECONDS)
        finally:
            connection.close()

    def hurry(self):
        self._waiting = sorted((0, order, write) for _, order, write in self._waiting)

    def _next(self):
        clients, chance = self._clients, self._random.random
        if self._waiting and self._waiting[0][0] <= clients.second:
            return heapq.heappop(self._waiting)[-1]
        if not clients.starting or len(self._waiting) > _WAITING_WRITES:
            return None
        kind = self._random.choice(_KINDS)
        if clients.second >= self._job_at:
            kind, self._job_at = "job", clients.second + 2 * chance() * _JOB_EVERY_SECONDS
        write = self._begin(kind if self._about.get(kind, True) else "lead")
        if write.key and chance() < _TWICE_AT_ONCE_SHARE:
            self._send_later(write, 0)
        return write

    def _begin(self, kind):
        clients, chance = self._clients, self._random.random
        write = Write(clients.next_serial, self._name, kind, chance() < _AGENT_SHARE)
        if kind not in _NEED_NO_KEY or chance() >= _KEYLESS_SHARE:
            write.key = str(uuid.UUID(int=self._random.getrandbits(128), version=4))
        if kind in self._about:
            write.about = self._random.choice(self._about[kind])
        write.large = kind == "job" and next(clients.jobs) % _LARGE_JOB_EVERY == 0
        clients.next_serial += 1 + len(write.rows)
        clients.writes.append(write)
        return write

    async def _send(self, write, connection):
        """Make one attempt, and say whether the service is worth asking again at once."""
        may_use_mcp = write.kind != "job" and (write.key or not write.agent)
        mcp = bool(may_use_mcp) and self._random.random() < _MCP_SHARE
        self._sending += 1
        try:
            response = await connection.post(*requests.encode(write, self._token, mcp))
            attempt = requests.decode(write, mcp, response)
        except TimeoutError:
            attempt = Attempt(Verdict.HUNG)
        self._sending -= 1
        attempt.second, attempt.mcp = round(self._clients.second, 3), mcp
        if attempt.verdict is Verdict.DONE and not write.told(Verdict.DONE):
            self._acknowledge(write, attempt)
        write.attempts.append(attempt)
        self._follow_up(write, attempt.verdict)
        return attempt.verdict in (Verdict.DONE, Verdict.REFUSED, Verdict.IN_FLIGHT)

    def _acknowledge(self, write, attempt):
        self._clients.acknowledged += 1
        self._clients.acknowledged_at = attempt.second
        match write.kind:
            case "pass type":
                self._about["sale"].append(attempt.record_id)
            case "sale":
                self._about["spend"].append(attempt.record_id)
            case "lead":
                self._about["repeated lead"].append(requests.email(write.serial))

    def _follow_up(self, write, verdict):
        chance = self._random.random
        if verdict in (Verdict.DONE, Verdict.REFUSED):
            if write.key and self._clients.starting and chance() < _AGAIN_LATER_SHARE:
                self._send_later(write, chance() * _AGAIN_WITHIN_SECONDS)
        # With no key, only the service's word that a write did not run makes a retry safe.
        elif verdict is Verdict.NOT_RUN or (write.key and verdict is not Verdict.WRONG):
            self._send_later(write, _RETRY_SECONDS + chance())

    def _send_later(self, write, seconds):
        heapq.heappush(self._waiting, (self._clients.second + seconds, next(self._order), write))
