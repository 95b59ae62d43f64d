"""Where a client connects, and with which token."""

import os
import re
from urllib.parse import urlsplit

from onceward.client.errors import BadArgument
from onceward.local.instance import environment

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def resolve(url: str | None, token: str | None) -> tuple[str, str]:
    """Fill in what was left out, from the environment or else the running instance."""
    # The instance's token must go to no address but its own.
    variables = os.environ if url else environment()
    url = url or variables.get("ONCEWARD_URL")
    token = variables.get("ONCEWARD_TOKEN") if token is None else token
    if not url:
        raise BadArgument(
            "no server is known; start `onceward up`, or set ONCEWARD_URL and ONCEWARD_TOKEN"
        )
    if not (token := (token or "").strip()):
        raise BadArgument(
            "there is no token; set ONCEWARD_TOKEN (`onceward token create` makes one)"
        )
    if not re.fullmatch("[!-~]+", token):
        raise BadArgument("the token has a space or another character that no token has")
    return _checked(url.strip().rstrip("/").removesuffix("/v1")), token


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        plain = re.fullmatch(r"(?i)https?://[^\s@?#]+", url) and parts.hostname and parts.port != 0
    except ValueError:
        plain = False
    if not plain:
        # It is not repeated, since it may hold a password.
        raise BadArgument("the server's URL (ONCEWARD_URL) should be like http://127.0.0.1:8080")
    return url


def proxy_for(url: str) -> str | None:
    """Return the environment's proxy for a server. One on this machine never goes through it."""
    parts = urlsplit(url)
    if _LOOPBACK.fullmatch(parts.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxy = None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"
