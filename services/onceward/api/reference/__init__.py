"""The API's reference: its OpenAPI documents, and the page at /docs that shows them."""

from functools import cache
from pathlib import Path

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from onceward.api import assets, dialects, openapi
from onceward.registry import Registry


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
        *assets.page("docs", Path(__file__).parent),
    ]
