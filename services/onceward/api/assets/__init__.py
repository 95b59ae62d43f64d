"""Serving a folder as a web page, and the files that all pages share."""

from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# People type a token into these pages. So they load from and send to this server alone, and the
# browser refuses to turn any string into markup.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cache-control": "no-cache",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


def page(name: str, folder: Path) -> list[Route]:
    """Serve the folder's page.html at `/name`, its other files below, and ours in `shared`."""

    async def without_slash(request: Request) -> Response:
        return RedirectResponse(f"../{name}")

    return [
        Route(f"/{name}", partial(_file, folder / "page.html")),
        Route(f"/{name}/", without_slash),
        *_files(name, folder),
        *_files(f"{name}/shared", Path(__file__).parent),
    ]


def _files(name: str, folder: Path) -> list[Route]:
    paths = sorted([*folder.glob("*.js"), *folder.glob("*.css")])
    return [Route(f"/{name}/{path.name}", partial(_file, path)) for path in paths]


async def _file(path: Path, request: Request) -> Response:
    return FileResponse(path, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])
