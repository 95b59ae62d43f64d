"""Finding and checking loopback ports."""

import random
import socket

LOOPBACK = "127.0.0.1"

# Below the range that systems give to outgoing connections, which could otherwise take a
# server's port while it restarts.
_PRIVATE_PORTS = range(10_000, 32_768)


def is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def is_listening(port: int) -> bool:
    try:
        socket.create_connection((LOOPBACK, port), timeout=1).close()
    except OSError:
        return False
    return True


def free_port() -> int:
    """A loopback port that nothing listens on now."""
    ports = random.SystemRandom().sample(_PRIVATE_PORTS, 1000)
    return next(port for port in ports if is_free(port))
