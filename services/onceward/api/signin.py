"""Finding who bears a token, and slowing those who guess."""

from collections import Counter
from functools import partial

from onceward.access import callers
from onceward.access.callers import Caller
from onceward.batcher import Batcher
from onceward.events import limits
from onceward.events.refusals import Refusal, Unauthorized
from onceward.runtime import Runtime
from onceward.windows import Demand, Limit

_REMEMBERED_TOKENS = 10_000
_BATCH_TOKENS = 256
# Addresses share this many windows, so that no flood can fill the table of counters.
_ADDRESS_BYTES = 2


class SignIn:
    """Remembers callers. That is safe, since admit checks each one's revision every time."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._known: dict[str | None, Caller] = {}
        self._lookups = Batcher(partial(callers.by_digest, runtime.pool), _BATCH_TOKENS)
        self._failures = Batcher(self._count_failures, _BATCH_TOKENS)

    def remembered(self, token: str | None) -> Caller | None:
        return self._known.get(token)

    async def find(self, token: str | None) -> Caller | None:
        """Return the token's caller as the database has it now."""
        if not token:
            return None
        self._known.pop(token, None)
        if caller := await self._lookups.submit(callers.digest_of(token)):
            if len(self._known) >= _REMEMBERED_TOKENS:
                del self._known[next(iter(self._known))]
            self._known[token] = caller
        return caller

    async def look_up(self, token: str | None, address: str) -> Caller:
        """Find the token's caller, or refuse."""
        if caller := await self.find(token):
            return caller
        slot = self._runtime.keyring.digest("address", address)[:_ADDRESS_BYTES].hex()
        raise await self._failures.submit(slot)

    async def _count_failures(self, slots: list[str]) -> list[Refusal]:
        demand, counts = Demand(), Counter(slots)
        for slot, count in counts.items():
            limit = Limit(f"address-failures/{slot}", limits.FAILED_SIGN_INS_PER_MINUTE)
            demand.add(0, [limit], count)
        grants = dict(zip(counts, await demand.take(self._runtime.pool), strict=True))
        refusals: list[Refusal] = []
        for grant in map(grants.__getitem__, slots):
            grant.hits -= 1
            refusals.append(Unauthorized() if grant.hits >= 0 else grant.refusal())
        return refusals
