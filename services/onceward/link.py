"""A connection to NATS that is always coming back."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import nats.errors
from nats.aio.client import Client

from onceward.background import repeating
from onceward.errors import Problem
from onceward.settings import Settings

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 0.25
# nats-py reconnects by itself, but first waits to flush the old socket, which may never happen.
_RECONNECT_SECONDS = 5
_CLOSE_SECONDS = 1


class Link:
    """Replaces a client that is closed for good, as after most errors from the server, or stuck."""

    def __init__(
        self, connect: Callable[[], Awaitable[Client]], subscribe: Callable[[], Awaitable[object]]
    ) -> None:
        self._connect = connect
        self._subscribe = subscribe
        self.client = Client()
        self.subscribed = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with repeating(self._keep_client, _RETRY_SECONDS):
            yield

    async def drop(self) -> None:
        """Close the client. While the link runs, another takes its place."""
        self.subscribed.clear()
        with suppress(OSError, RuntimeError, nats.errors.Error):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self.client.close()

    async def _keep_client(self) -> None:
        client = self.client = await self._connect()
        try:
            await self._subscribe()
            self.subscribed.set()
            down_seconds = 0.0
            while not client.is_closed and down_seconds < _RECONNECT_SECONDS:
                await asyncio.sleep(_RETRY_SECONDS)
                down_seconds = 0 if client.is_connected else down_seconds + _RETRY_SECONDS
            logger.warning("NATS: connecting afresh after %r", client.last_error)
        finally:
            await self.drop()


def connection_options(settings: Settings) -> dict[str, Any]:
    """Options for nats-py that never give up on the server, and notice a dead link in seconds."""
    if settings.nats_url is None:
        raise Problem("ONCEWARD_NATS_URL is not set; set it to a URL such as nats://127.0.0.1:4222")
    servers = settings.nats_url.get_secret_value().replace(",", " ").split()
    credentials = settings.nats_credentials_file
    if credentials and any("@" in server for server in servers):
        raise Problem("give NATS either a password in its URL or a credentials file, not both")
    reported = ""

    async def report(error: Exception) -> None:
        nonlocal reported
        if reported != (reported := repr(error)):
            logger.warning("NATS: %s", reported)

    return {
        "servers": servers,
        "tls": _tls(settings),
        "user_credentials": credentials and str(credentials),
        "max_reconnect_attempts": -1,
        "reconnect_time_wait": _RETRY_SECONDS,
        "ping_interval": 1,
        "max_outstanding_pings": 3,
        "error_cb": report,
    }


def _tls(settings: Settings) -> ssl.SSLContext | None:
    """With a context, as with a tls:// URL, nats-py refuses a server that offers no TLS."""
    if not (settings.nats_ca_file or settings.nats_cert_file or settings.nats_key_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca_file)
        if certificate := settings.nats_cert_file or settings.nats_key_file:
            context.load_cert_chain(certificate, settings.nats_key_file)
    except ssl.SSLError as error:
        raise Problem(
            "ONCEWARD_NATS_CA_FILE, _CERT_FILE and _KEY_FILE must be in PEM, "
            f"and the key must be the certificate's ({error})"
        ) from None
    return context
