"""One run from start to verdict."""

import asyncio
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from tests.faults import checker, history
from tests.faults.clients import Clients
from tests.faults.cluster import Cluster
from tests.faults.evidence import Effect, Evidence
from tests.faults.history import JOB_ROWS, Verdict
from tests.faults.nemesis import FAULTS, Nemesis
from tests.faults.node import environment
from tests.service import eventually

# With nothing broken any more, this is ample for every retry and every job to end.
_SETTLE_SECONDS = 60
# nats-py can trip over itself as it closes a client that lost two connections in quick succession.
_HARMLESS = "_attempt_reconnect: self._reconnection_task_future.set_result(True)"
_JOB_STARTS = "SELECT record_id, request_id FROM entries WHERE type = 'job.created'"


@dataclass
class Plan:
    seed: int
    writes: int
    faults: int
    pause_seconds: float = 1.5
    only: list[str] = field(default_factory=lambda: list(FAULTS))
    bug: str | None = None


class Run:
    def __init__(self, plan, folder, say=print):
        self.plan = plan
        self.broken = defaultdict(list)
        """What shows each rule to be broken. The run has passed if this stays empty."""
        self.cluster = Cluster(folder, plan.bug)
        self.nemesis = Nemesis(self.cluster, plan.seed, plan.only, self._note)
        self.evidence = Evidence(self._report)
        self._say = say

    async def perform(self):
        async with self.cluster.running() as cluster:
            ports = [node.port for node in cluster.ingresses]
            self.clients = Clients(cluster.tokens, ports, self.plan.seed)
            try:
                await self._write_under_faults()
                await self._check()
            except BaseException as error:
                self._report("the run broke off", repr(error))
                raise
            finally:
                if self.broken:
                    history.save(self.clients.writes, cluster.folder / "history.jsonl")
        for node in cluster.nodes:
            for line in node.log.read_text().splitlines():
                is_error = line.startswith("Traceback") or '"level": "error"' in line
                if is_error and _HARMLESS not in line:
                    self._report("an error was logged", f"{node.name}: {line}")

    def figures(self):
        writes = self.clients.writes
        attempts = [attempt for write in writes for attempt in write.attempts]
        told = Counter(attempt.verdict for attempt in attempts)
        done = [write for write in writes if write.told(Verdict.DONE)]
        return {
            "seconds of writing": round(self.seconds),
            "faults": self.nemesis.struck.total(),
            **{f"  {name}": count for name, count in sorted(self.nemesis.struck.items())},
            "acknowledged writes": len(done),
            "  with no key": sum(not write.key for write in done),
            "rows of jobs": sum(len(write.rows) for write in done),
            "  in large files": sum(len(write.rows) for write in done if write.large),
            "attempts": len(attempts),
            "  over MCP": sum(attempt.mcp for attempt in attempts),
            "  replayed": sum(bool(attempt.replay_of) for attempt in attempts),
            **{f"  {verdict}": told[verdict] for verdict in Verdict},
            "entries checked": self.evidence.entries,
            **{rule: len(self.broken.get(rule, ())) for rule in ("lost", "doubled")},
        }

    def _report(self, rule, detail):
        self.broken[rule].append(detail)

    def _note(self, text):
        self._say(f"{self.clients.second:7.1f} s {self.clients.acknowledged:9,} writes  {text}")

    async def _write_under_faults(self):
        plan, clients = self.plan, self.clients

        def enough():
            if clients.second - clients.acknowledged_at > _SETTLE_SECONDS:
                self._report("writes stopped", f"none since {clients.acknowledged_at:.1f} s")
                return True
            return (
                self.nemesis.struck.total() >= plan.faults and clients.acknowledged >= plan.writes
            )

        async with asyncio.TaskGroup() as group:
            writing = group.create_task(clients.run())
            await self.nemesis.run(enough, plan.pause_seconds)
            self._note("all is mended")
            clients.finish()
            await asyncio.wait([writing], timeout=_SETTLE_SECONDS)
            writing.cancel()
        self.seconds = clients.second
        for node in self.cluster.nodes:
            if not node.running:
                self._report("a process ended by itself", str(node.log))

    async def _check(self):
        self._note("waiting for jobs")
        workspaces = self.cluster.tokens
        jobs = {name: await self._ended_jobs(name) for name in workspaces}
        self._note("checking")
        async with asyncio.TaskGroup() as group, self.cluster.database() as database:
            for name in workspaces:
                group.create_task(self._check_projections(name))
            requests = dict(await database.fetch(_JOB_STARTS))
            for name in workspaces:
                await self.evidence.read(database, name)
                await self._check_analytics(name)
                for job in jobs[name]:
                    effect = Effect(name, job["id"], requests.get(job["id"], ""))
                    self.evidence.effects[int(job["name"][1:])].append(effect)
        for rule, detail in checker.check(self.clients.writes, self.evidence):
            self._report(rule, detail)
        self._note("checked")

    async def _ended_jobs(self, workspace):
        jobs = []

        async def ended():
            jobs[:] = await self._list(workspace, "/jobs")
            return all(job["endedAt"] for job in jobs)

        with suppress(TimeoutError):
            await eventually(ended, _SETTLE_SECONDS)
        for job in jobs:
            if (job["state"], job["counts"]["applied"]) != ("done", JOB_ROWS):
                self._report("a job did not apply every row", str(job))
        return jobs

    async def _check_analytics(self, workspace):
        days = await self._list(workspace, "/analytics/pass-money")
        served = Counter({name: sum(day[name] for day in days) for name in ("sold", "spent")})
        served["outstanding"] = days[-1]["outstanding"] if days else 0
        if served != (logged := self.evidence.money[workspace]):
            self._report("money", f"{workspace} reports {served}, and its log has {logged}")

    async def _check_projections(self, workspace):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "onceward.cli", "projections", "check"),
            f"--workspace={workspace}",
            env=environment(self.cluster.settings),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        output, _ = await process.communicate()
        if process.returncode:
            self._report("projections unlike a replay", f"{workspace}: {output.decode()}")

    async def _list(self, workspace, path):
        url = f"http://127.0.0.1:{self.cluster.ingresses[0].port}/v1{path}"
        headers = {"Authorization": f"Bearer {self.cluster.tokens[workspace]}"}
        found, query = [], {"limit": 1000}
        async with httpx.AsyncClient(headers=headers, timeout=30, trust_env=False) as client:

            async def page():
                response = await client.get(url, params=query)
                return response.status_code != 503 and response.raise_for_status().json()

            while True:
                answer = await eventually(page, _SETTLE_SECONDS)
                found += answer["data"]
                if not answer["nextCursor"]:
                    return found
                query["cursor"] = answer["nextCursor"]
