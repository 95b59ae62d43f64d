"""A job's schedule as options of a command."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

import typer

from onceward.errors import Problem

StartAt = Annotated[
    str | None, typer.Option(metavar="TIME", help="No row goes before this, as 2030-03-01T09:00.")
]
FinishBy = Annotated[
    str | None, typer.Option(metavar="TIME", help="Spread the rows evenly until this.")
]
PerMinute = Annotated[
    int | None, typer.Option(metavar="N", help="At most this many rows in any minute.")
]
Hours = Annotated[str | None, typer.Option(help="Only within these, as 09:00-17:00.")]
Days = Annotated[str | None, typer.Option(help="Only on these, as mon-fri or sat,sun.")]
TimeZone = Annotated[
    str | None, typer.Option(help="As America/Denver. By default, this machine's.")
]


def schedule(zone_is_known: bool = False, **options: Any) -> dict[str, Any]:
    """Return the options that were given, with this machine's time zone if they need one."""
    given = {name: value for name, value in options.items() if value is not None}
    times = (given[name] for name in ("start_at", "finish_by") if name in given)
    needs_zone = "hours" in given or "days" in given or any(map(_lacks_offset, times))
    if needs_zone and not zone_is_known and "time_zone" not in given:
        given["time_zone"] = _local_zone()
    return given


def _lacks_offset(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).tzinfo is None
    except ValueError:
        return False  # The server says what is wrong with it.


def _local_zone() -> str:
    from zoneinfo import ZoneInfo

    import tzlocal

    now = datetime.now().astimezone()
    with suppress(LookupError, ValueError):
        name = tzlocal.get_localzone_name()
        # With a TZ such as EST5, the name that is found is not the zone that the clock shows.
        if name and now.astimezone(ZoneInfo(name)).utcoffset() == now.utcoffset():
            return name
    raise Problem("this machine's time zone has no name; give one, as --time-zone America/Denver")
