"""The API's reference: its OpenAPI documents, and the page at /docs that shows them."""

from functools import cache, partial
from pathlib import Path

import orjson
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from onceward.api import dialects, openapi
from onceward.registry import Registry

_FILES = {"/docs": "page.html", "/docs/page.js": "page.js", "/docs/page.css": "page.css"}
# People type a token into the page, so it may load from and send to this server alone.
_POLICY = "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"


def routes(registry: Registry) -> list[Route]:
    @cache
    def text(dialect: dialects.Dialect) -> bytes:
        return orjson.dumps(openapi.document(registry.endpoints.values(), dialect))

    async def document(request: Request) -> Response:
        return Response(
            text(dialects.of_path(request.scope["path"])), media_type="application/json"
        )

    prefixes = ["", *(dialect.prefix for dialect in dialects.DIALECTS)]
    return [
        *(Route(f"{prefix}/openapi.json", document) for prefix in prefixes),
        *(Route(path, partial(_file, name)) for path, name in _FILES.items()),
    ]


async def _file(name: str, request: Request) -> Response:
    headers = {"content-security-policy": _POLICY, "cache-control": "no-cache"}
    return FileResponse(Path(__file__).with_name(name), headers=headers)
