"""The web console: static files that call the public API from the browser."""

from pathlib import Path

from starlette.routing import Route

from onceward.api import assets


def routes() -> list[Route]:
    return assets.page("console", Path(__file__).parent)
