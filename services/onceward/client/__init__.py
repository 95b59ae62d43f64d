"""The Python client: `Client`, and `AsyncClient` with the same methods."""

from importlib import import_module
from typing import TYPE_CHECKING

from onceward.client.errors import ApiError, BadArgument, ClientError, HeldForApproval, NetworkError

if TYPE_CHECKING:
    from onceward.client.asynchronous import AsyncClient
    from onceward.client.blocking import Client

__all__ = [
    "ApiError",
    "AsyncClient",
    "BadArgument",
    "Client",
    "ClientError",
    "HeldForApproval",
    "NetworkError",
]

_MODULES = {"Client": "blocking", "AsyncClient": "asynchronous"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        """Import a client when it is asked for, so that nobody pays for the other's library."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
