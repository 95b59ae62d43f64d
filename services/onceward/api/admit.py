"""Admit: one round trip that checks tokens, counts windows, finds receipts and issues tickets."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from onceward import windows
from onceward.access.callers import Caller
from onceward.batcher import Batcher
from onceward.events.refusals import Refusal
from onceward.frames import Request
from onceward.runtime import Runtime
from onceward.windows import Demand, Limit, Quota

_BATCH_REQUESTS = 128
_TIMEOUT_SECONDS = 5
_ADMIT = "SELECT * FROM admit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)"


class Applicant(Struct, gc=False):
    caller: Caller
    is_write: bool
    request: Request | None
    """Set for a write that passed every check so far, and so wants a ticket."""


class Admission(Struct, gc=False):
    """With none of the last three set, a write now holds its ticket."""

    quota: Quota
    limited: Refusal | None = None
    receipt: bytes | None = None
    in_flight: bytes | None = None
    """The fingerprint of the request that holds the key's ticket."""


class Admitter:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.admit = Batcher(self._run, _BATCH_REQUESTS).submit
        """Gives None where the caller is out of date. Nothing was counted or issued then."""

    async def _run(self, applicants: list[Applicant]) -> list[Admission | None]:
        groups: dict[tuple[str, int, bool], list[Applicant]] = {}
        for applicant in applicants:
            caller = applicant.caller
            groups.setdefault((caller.token, caller.revision, applicant.is_write), []).append(
                applicant
            )

        demand, writes = Demand(), []
        for number, members in enumerate(groups.values(), 1):
            caller = members[0].caller
            workspace = caller.workspace.id
            demand.add(workspace, _limits(caller, members[0].is_write), len(members))
            for rank, applicant in enumerate(members, 1):
                if r := applicant.request:
                    writes.append((number, rank, workspace, r.ticket, r.fingerprint, r.id))

        tokens, revisions, _ = zip(*groups, strict=True)
        columns = zip(*writes, strict=True) if writes else [()] * 6
        deadline = self._runtime.settings.write_deadline_seconds
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            [row] = await self._runtime.pool.fetch(
                _ADMIT, *demand.arguments(), tokens, revisions, deadline, *columns
            )
        current, granted, rooms, resets, met_ids, receipts, in_flight = row
        met = (
            dict(zip(met_ids, zip(receipts, in_flight, strict=True), strict=True))
            if met_ids
            else {}
        )

        admissions = {}
        grants = demand.grants(granted, rooms, resets)
        for members, grant, is_current in zip(groups.values(), grants, current, strict=True):
            for rank, applicant in enumerate(members if is_current else (), 1):
                admission = admissions[id(applicant)] = Admission(grant.quota(rank))
                if rank > grant.hits:
                    admission.limited = grant.refusal()
                elif applicant.request and applicant.request.id in met:
                    admission.receipt, admission.in_flight = met[applicant.request.id]
        return [admissions.get(id(applicant)) for applicant in applicants]


def _limits(caller: Caller, is_write: bool) -> Sequence[Limit]:
    limit = caller.workspace.limit
    limits = [limit(windows.TOKEN_REQUESTS, caller.token), limit(windows.WORKSPACE_REQUESTS)]
    if is_write:
        limits += [limit(windows.TOKEN_WRITES, caller.token), limit(windows.WORKSPACE_WRITES)]
    return limits
