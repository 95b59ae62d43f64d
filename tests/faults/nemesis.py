"""The faults, and the seeded order in which they strike."""

import asyncio
import os
import random
import shutil
import signal
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress

from nats.js.errors import APIError, NotFoundError

from onceward.events.sql import OUTAGES

_AT_ONCE = 2
# Some outlast a seat's lease and PostgreSQL's patience with a stalled transaction.
_LASTS_SECONDS = (0.3, 1, 2.5, 4)
_SKEWS_SECONDS = (-400 * 86400, -3600, -15, 15, 3600, 400 * 86400)
_COMMIT_SECONDS = 10
_MEND_SECONDS = 60
# Sizes and counts. nats-server 2.9 lets a very small message in, and drops the oldest to make room.
_FILLER = {1_000_000: 140, 30_000: 40, 1_000: 40, 300: 3}

FAULTS = {}
"""By name: what it strikes, and how. One that found nothing to strike raises `Missed`."""


class Missed(Exception):
    pass


def fault(targets, name=None):
    def declare(strike):
        FAULTS[name or strike.__name__] = targets, strike
        return strike

    return declare


@fault("workers", "kill_worker")
@fault("ingresses", "kill_ingress")
async def kill(cluster, node, chance):
    node.kill()
    await asyncio.to_thread(node.start)


@fault("workers", "freeze_worker")
@fault("ingresses", "freeze_ingress")
async def freeze(cluster, node, chance):
    node.freeze()
    await asyncio.sleep(chance.choice(_LASTS_SECONDS))
    node.thaw()


@fault("nodes")
async def restart_gently(cluster, node, chance):
    """No other fault strikes this process meanwhile, and a server that is down is no excuse."""
    old = node.process
    await asyncio.to_thread(node.start)
    if old.returncode != 0:
        raise RuntimeError(f"{node.name} answered SIGTERM with {old.returncode}; see {node.log}")


@fault("nodes")
async def skew_clock(cluster, node, chance):
    """It stays wrong until the process ends."""
    node.skew(chance.choice(_SKEWS_SECONDS))


@fault("workers")
async def freeze_worker_holding_a_head(cluster, node, chance):
    flow = await _next_commit(cluster, node)
    await freeze(cluster, node, chance)
    flow.release()


@fault("workers")
async def kill_worker_as_it_commits(cluster, node, chance):
    (await _next_commit(cluster, node)).release()
    await kill(cluster, node, chance)


@fault("workers")
async def cut_before_commit(cluster, node, chance):
    (await _next_commit(cluster, node)).cut()


@fault("workers")
async def cut_after_commit(cluster, node, chance):
    flow = await _next_commit(cluster, node)
    flow.release()
    flow.cut()


@fault("nodes")
async def cut_connections(cluster, node, chance):
    for flow in list(cluster.proxies[node].flows):
        flow.cut()


@fault("nodes")
async def silence_link(cluster, node, chance):
    cluster.proxies[node].go_dark()
    await asyncio.sleep(chance.choice(_LASTS_SECONDS))
    cluster.proxies[node].heal()


@fault("nats")
async def kill_nats(cluster, server, chance, wipe=False):
    server.process.kill()
    await asyncio.sleep(chance.choice(_LASTS_SECONDS[:3]))
    if wipe:
        shutil.rmtree(server.folder / "jetstream", ignore_errors=True)
    await asyncio.to_thread(server.start)


@fault("nats")
async def wipe_nats(cluster, server, chance):
    await kill_nats(cluster, server, chance, wipe=True)


@fault("nats")
async def fill_stream(cluster, server, chance):
    async with _stream(cluster) as jetstream:
        subject = await fill(jetstream, cluster.stream)
        await asyncio.sleep(chance.choice(_LASTS_SECONDS[:2]))
        await jetstream.purge_stream(cluster.stream.name, subject=subject)


@fault("nats")
async def delete_consumers(cluster, server, chance):
    async with _stream(cluster) as jetstream:
        for consumer in await jetstream.consumers_info(cluster.stream.name):
            await jetstream.delete_consumer(cluster.stream.name, consumer.name)


@fault("postgres")
async def crash_postgres(cluster, server, chance):
    """Every one of its processes is killed, so what it had not written is lost."""
    async with cluster.database() as database:
        children = [pid for (pid,) in await database.fetch("SELECT pid FROM pg_stat_activity")]
    for pid in [server.process.pid, *children]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    await asyncio.to_thread(server.start)


@fault("postgres")
async def crash_backend(cluster, server, chance):
    """PostgreSQL then ends every other connection, and recovers by itself."""
    async with cluster.database() as database:
        os.kill(database.get_server_pid(), signal.SIGKILL)
    while True:
        await asyncio.sleep(0.2)
        with suppress(*OUTAGES):
            async with cluster.database():
                return


async def fill(jetstream, stream):
    """Fill the stream to its last bytes, at a seat that nobody has, and return the subject."""
    subject = stream.commands("nobody")
    for size, count in _FILLER.items():
        with suppress(APIError):
            for _ in range(count):
                await jetstream.publish(subject, bytes(size))
    return subject


@asynccontextmanager
async def _stream(cluster):
    async with cluster.jetstream() as jetstream:
        try:
            await jetstream.stream_info(cluster.stream.name)
        except NotFoundError:
            raise Missed from None
        yield jetstream


async def _next_commit(cluster, node):
    try:
        return await asyncio.wait_for(cluster.proxies[node].next_commit(), _COMMIT_SECONDS)
    except TimeoutError:
        raise Missed from None


class Nemesis:
    def __init__(self, cluster, seed, names, note):
        self.struck = Counter()
        self._cluster, self._names, self._note = cluster, names, note
        self._random = random.Random(seed)
        self._room = asyncio.Semaphore(_AT_ONCE)
        self._busy = defaultdict(asyncio.Lock)

    async def run(self, enough, pause_seconds):
        """Strike until `enough`, in rounds that have each fault once, and wait until all mend."""
        async with asyncio.TaskGroup() as group:
            while True:
                for name in self._random.sample(self._names, len(self._names)):
                    await asyncio.sleep(pause_seconds)
                    await self._room.acquire()
                    if enough():
                        return
                    group.create_task(self._strike(name, random.Random(self._random.random())))

    async def _strike(self, name, chance):
        among, strike = FAULTS[name]
        targets = getattr(self._cluster, among)
        target = chance.choice(targets) if isinstance(targets, list) else targets
        async with self._busy[target]:
            if not target.running:
                raise RuntimeError(f"{target.name} ended by itself; see {target.log}")
            self._note(f"{name} {target.name}")
            with suppress(Missed):
                await asyncio.wait_for(strike(self._cluster, target, chance), _MEND_SECONDS)
                self.struck[name] += 1
        self._room.release()
