"""How much an ingress takes on at once."""

from collections import Counter

from onceward.events import limits

# A body counts as further requests by its size, so that one number bounds both.
_REQUEST_BYTES = limits.IN_FLIGHT_BYTES // limits.IN_FLIGHT_REQUESTS
_SHARE = int(limits.IN_FLIGHT_REQUESTS * limits.WORKSPACE_SHARE)


class Load:
    """Workspace 0 stands for all whose token is not known yet."""

    def __init__(self) -> None:
        self.total = 0
        self._of: Counter[int] = Counter()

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
