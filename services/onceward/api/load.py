"""How much an ingress takes on at once."""

import asyncio
import time
from collections import defaultdict

from onceward.events import limits

# A body counts as further requests by its size, so that one number bounds both.
_REQUEST_BYTES = limits.IN_FLIGHT_BYTES // limits.IN_FLIGHT_REQUESTS
_SHARE = int(limits.IN_FLIGHT_REQUESTS * limits.WORKSPACE_SHARE)
# Refusing costs time too. Past this many, clients that retry at once are slowed to Retry-After.
_INSTANT_REFUSALS_PER_SECOND = 200


class Load:
    """Workspace 0 stands for all whose token is not known yet."""

    def __init__(self) -> None:
        self.total = 0
        self._of: defaultdict[int, int] = defaultdict(int)
        self._second = 0
        self._refusals = 0

    def enter(self, workspace: int, body_bytes: int) -> int:
        """Return the weight to hand back to `leave`, or 0 if there is no room."""
        weight = 1 + body_bytes // _REQUEST_BYTES
        if self.total + weight > limits.IN_FLIGHT_REQUESTS or self._of[workspace] + weight > _SHARE:
            return 0
        self.total += weight
        self._of[workspace] += weight
        return weight

    def leave(self, workspace: int, weight: int) -> None:
        self.total -= weight
        self._of[workspace] -= weight

    async def pace_refusal(self) -> None:
        if self._second != (second := int(time.monotonic())):
            self._second, self._refusals = second, 0
        self._refusals += 1
        if self._refusals > _INSTANT_REFUSALS_PER_SECOND:
            await asyncio.sleep(1)
