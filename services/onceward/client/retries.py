"""When a request is sent again, and after how long."""

import random

from onceward.client.errors import ApiError, NetworkError

BACKOFF_SECONDS = (1, 2, 4, 8, 16)
JITTER = 0.25
# The server's windows last a minute. A longer wait is a proxy's, and for the caller to judge.
LONGEST_WAIT_SECONDS = 120


def is_passing(error: ApiError | NetworkError) -> bool:
    """Whether the same request may succeed later."""
    if isinstance(error, NetworkError):
        return True
    return error.status in (429, 500, 503) or error.code == "idempotency_key_in_use"


def wait_after(error: ApiError | NetworkError, retries: int) -> float | None:
    """Return the seconds until the next attempt, or None if there should be none."""
    if not is_passing(error):
        return None
    if isinstance(error, ApiError) and error.retry_after is not None:
        return error.retry_after if error.retry_after <= LONGEST_WAIT_SECONDS else None
    backoff = BACKOFF_SECONDS[min(retries, len(BACKOFF_SECONDS) - 1)]
    return backoff * random.uniform(1 - JITTER, 1 + JITTER)
