"""Logs, as one JSON object a line on standard error."""

import json
import logging
import traceback
import warnings
from datetime import UTC, datetime

import asyncpg

_FIELDS = ("request_id", "workspace", "job", "operation", "status", "code", "duration_ms")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            **{name: getattr(record, name) for name in _FIELDS if hasattr(record, name)},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own words may quote a customer's data. Its type and its place cannot.
            line["error"] = type(error).__qualname__
            frames = traceback.extract_tb(error.__traceback__)
            line["stack"] = [f"{f.filename}:{f.lineno} {f.name}: {f.line}" for f in frames]
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    # Below its first line, asyncio prints tasks and callbacks with their arguments and errors.
    message = record.getMessage()
    return message.partition("\n")[0] if record.name == "asyncio" else message


def _soften_outage(record: logging.LogRecord) -> bool:
    """asyncpg leaves a future's error unread where a connection breaks in a COPY. It is no bug."""
    if record.exc_info and isinstance(record.exc_info[1], asyncpg.PostgresConnectionError):
        record.levelno, record.levelname = logging.WARNING, "WARNING"
    return True


def _log_warning(
    _: object, category: type[Warning], filename: str, line: int, *rest: object
) -> None:
    """Leave out a warning's words, since pydantic's quote the value that they are about."""
    logging.getLogger("py.warnings").warning("%s at %s:%d", category.__name__, filename, line)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Below a warning, libraries log the messages that they handle.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("onceward").setLevel(level.upper())
    logging.getLogger("asyncio").addFilter(_soften_outage)
    warnings.showwarning = _log_warning  # type: ignore[assignment]
    # The MCP SDK's warnings quote what a caller sent, and uvicorn's can be provoked by anyone.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    logging.getLogger("uvicorn").setLevel(logging.ERROR)
