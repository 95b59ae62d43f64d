"""Hours and days on a wall clock, as spans of real time."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

Hours = list[tuple[timedelta, timedelta]]
"""Ranges from a day's midnight, in order. One that runs overnight ends past 24 hours."""

_DAY = timedelta(days=1)
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CLOCK = re.compile(r"([01]?\d|2[0-3]|24(?!:[1-5]|:0[1-9]))(?::([0-5]\d))?")
_DASH = re.compile(r"\s*[-\u2013]\s*")


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def time_zone(name: str) -> ZoneInfo:
    names, wanted = _zone_names(), name.strip().lower().replace(" ", "_")
    if wanted in names:
        return ZoneInfo(names[wanted])
    close = [key for key in names if key.endswith(f"/{wanted}")]
    close += get_close_matches(wanted[:64], names, n=1)
    hint = f"did you mean {names[close[0]]}?" if close else "use a name such as America/Denver"
    raise ValueError(f"unknown time zone; {hint}")


def parse_hours(text: str) -> Hours:
    hours = []
    for span in text.split(","):
        ends = [_CLOCK.fullmatch(end) for end in _DASH.split(span.strip())]
        times = [timedelta(hours=int(end[1]), minutes=int(end[2] or 0)) for end in ends if end]
        if len(ends) != 2 or len(times) != 2 or times[0] == _DAY:
            raise ValueError("must be on a 24-hour clock, such as 09:00-17:00 or 22:00-06:00")
        start, end = times
        if start == end:
            raise ValueError("opens and closes at the same time; leave it out to run all day")
        if end < start < timedelta(hours=13) and ":" not in span:
            raise ValueError("could mean day or night; use a 24-hour clock, such as 09:00-17:00")
        hours.append((start, end if end > start else end + _DAY))
    hours.sort()
    next_starts = [start for start, _ in hours[1:]] + [hours[0][0] + _DAY]
    if any(end > start for (_, end), start in zip(hours, next_starts, strict=True)):
        raise ValueError("has ranges that overlap")
    return hours


def parse_days(text: str) -> set[int]:
    days = set()
    for span in text.lower().split(","):
        ends = [_weekday(name) for name in _DASH.split(span.strip(), maxsplit=1)]
        days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
    return days


def _weekday(name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 3 and day.startswith(name):
            return number
    raise ValueError("must be days such as mon-fri or mon,wed,sat-sun")


def open_spans(
    since: datetime, until: datetime, hours: Hours, days: set[int], zone: ZoneInfo
) -> Iterator[tuple[datetime, datetime]]:
    """The open spans from `since` on. Overnight hours belong to the day on which they open."""
    wall = since.astimezone(zone).replace(tzinfo=UTC)
    midnight = wall.replace(hour=0, minute=0, second=0, microsecond=0) - _DAY
    while midnight < until:
        if midnight.weekday() in days:
            spans = [_real(midnight + start, midnight + end, zone) for start, end in hours]
            for start, end in sorted(span for each in spans for span in each):
                if end > max(start, since):
                    yield max(start, since), end
        midnight += _DAY


def _real(start: datetime, end: datetime, zone: ZoneInfo) -> list[tuple[datetime, datetime]]:
    """When the zone's clocks show a time in this range, which is given as if it were UTC.

    A skipped hour is never open, and a repeated one is open twice.
    """

    def offset(time: datetime) -> timedelta:
        return time.astimezone(zone).utcoffset() or timedelta()

    earliest = start - _DAY
    before, after = offset(earliest), offset(end + _DAY)
    if before == after:
        return [(start - before, end - before)]
    minutes = range(4 * 24 * 60)
    changed = bisect_left(
        minutes, True, key=lambda n: offset(earliest + timedelta(minutes=n)) != before
    )
    change = earliest + timedelta(minutes=changed)
    return [(start - before, min(end - before, change)), (max(start - after, change), end - after)]
