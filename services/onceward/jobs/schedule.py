"""When a job's rows may go. Pure: every function is told the time."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator
from pydantic.alias_generators import to_camel

from onceward.jobs.opening import open_spans, parse_days, parse_hours, time_zone

MAX_PER_MINUTE = 10_000_000
"""The widest rate window that a plan has."""

MAX_SCHEDULE_DAYS = 3_660
"""How far ahead a schedule is worked out, a day at a time."""

MAX_SPEED_UP = 1.25
"""How much faster than planned a delayed job may go to meet `finishBy`. More would be a burst."""


class Pace(BaseModel):
    """What a job remembers from one turn to the next. Forget it when the schedule changes."""

    due: datetime
    planned_per_second: float | None = None


class Allowance(NamedTuple):
    rows: int
    pace: Pace


class Schedule(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, extra="forbid", frozen=True
    )

    time_zone: str | None = Field(default=None, description="Such as America/Denver.")
    start_at: datetime | None = Field(default=None, description="No row goes before this time.")
    finish_by: datetime | None = Field(default=None, description="Spread rows evenly until then.")
    per_minute: Annotated[int, Field(ge=1, le=MAX_PER_MINUTE)] | None = Field(
        default=None, description="At most this many rows in any minute."
    )
    hours: str | None = Field(default=None, description="Such as 09:00-17:00 or 22:00-06:00.")
    days: str | None = Field(default=None, description="Such as mon-fri or sat,sun.")

    @field_validator("time_zone")
    @classmethod
    def _check_time_zone(cls, name: str | None) -> str | None:
        return None if name is None else time_zone(name).key

    @field_validator("hours", "days")
    @classmethod
    def _check_opening(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is not None:
            (parse_hours if info.field_name == "hours" else parse_days)(text)
            # A zone that is absent from `data` was given, and has an error of its own.
            if info.data.get("time_zone", "") is None:
                raise ValueError("needs timeZone, such as America/Denver or UTC")
        return text

    @field_validator("start_at", "finish_by", mode="before")
    @classmethod
    def _read_time(cls, value: object, info: ValidationInfo) -> datetime | None:
        return None if value is None else _instant(value, info.data.get("time_zone"))

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.start_at and self.finish_by and self.finish_by <= self.start_at:
            raise ValueError("finishBy must be after startAt")
        return self

    def check(self, now: datetime) -> None:
        """Raises `ValueError` if a job that is given this schedule now could not keep it."""
        if self.finish_by and self.finish_by <= now:
            raise ValueError("finishBy is in the past")
        if self.finish_by and self.finish_by > now + timedelta(days=MAX_SCHEDULE_DAYS):
            raise ValueError(f"finishBy is more than {MAX_SCHEDULE_DAYS:,} days away")
        if self.finish_by and not self._open_seconds(now, self.finish_by):
            raise ValueError("hours and days leave no time before finishBy")

    def next_open(self, time: datetime) -> datetime:
        """The first instant, at or after this one, at which a row may go."""
        return next(self._spans(time))[0]

    def turn(self, now: datetime, pace: Pace | None, pending: int, most: int) -> Allowance:
        """How many rows go now, up to `most`, and the pace to keep once they have gone.

        The next turn is counted from this one, not from when this one was due, so time that
        was lost is never made up with a burst.
        """
        planned = pace.planned_per_second if pace else None
        opens = self.next_open(max(now, pace.due) if pace else now)
        if opens > now or min(pending, most) < 1:
            return Allowance(0, Pace(due=opens, planned_per_second=planned))
        per_second = self._spread(now, pending, planned)
        rows, gap = self._step(per_second, min(pending, most))
        due = self._after_open_seconds(now, gap) or now + timedelta(days=MAX_SCHEDULE_DAYS)
        return Allowance(rows, Pace(due=due, planned_per_second=planned or per_second))

    def finish_time(
        self, now: datetime, pace: Pace | None, pending: int, cap_per_minute: float | None = None
    ) -> datetime | None:
        """When the last row goes, or None if that is past `MAX_SCHEDULE_DAYS`.

        `cap_per_minute` is whatever else holds the job back, such as a rate window.
        """
        if pending < 1:
            return now
        start = self.next_open(max(now, pace.due) if pace else now)
        per_second = self._spread(start, pending, pace.planned_per_second if pace else None)
        rows, gap = self._step(per_second, pending)
        seconds = (math.ceil(pending / rows) - 1) * gap
        if cap_per_minute:
            seconds = max(seconds, (pending - 1) * 60 / cap_per_minute)
        return self._after_open_seconds(start, seconds)

    def _spread(self, now: datetime, pending: int, planned: float | None) -> float | None:
        """The rows a second that end the job at `finishBy`."""
        if not self.finish_by:
            return None
        fastest = planned and planned * MAX_SPEED_UP
        seconds = self._open_seconds(now, self.finish_by)
        return min(pending / seconds, fastest or math.inf) if seconds else fastest

    def _step(self, per_second: float | None, rows: int) -> tuple[int, float]:
        """The size of a turn, which is about a second's worth, and the seconds until the next."""
        gap = 0.0
        if per_second:
            rows = min(rows, math.ceil(per_second))
        if self.per_minute:
            largest = math.ceil(self.per_minute / 60)
            rows = min(rows, largest)
            # Leaves room for a whole turn at the very end of any sliding minute.
            gap = rows * 60 / (self.per_minute - largest + 1)
        return rows, max(gap, rows / per_second if per_second else 0)

    def _spans(self, since: datetime) -> Iterator[tuple[datetime, datetime]]:
        since = max(since, self.start_at or since).astimezone(UTC)
        horizon = since + timedelta(days=MAX_SCHEDULE_DAYS)
        if not (self.hours or self.days):
            return iter([(since, horizon)])
        hours, days = parse_hours(self.hours or "0-24"), parse_days(self.days or "mon-sun")
        return open_spans(since, horizon, hours, days, ZoneInfo(self.time_zone or "UTC"))

    def _open_seconds(self, since: datetime, until: datetime) -> float:
        seconds = 0.0
        for start, end in self._spans(since):
            if start >= until:
                break
            seconds += (min(end, until) - start).total_seconds()
        return seconds

    def _after_open_seconds(self, since: datetime, seconds: float) -> datetime | None:
        micros = math.ceil(seconds * 1e6)  # Rounding down could fit one more turn in a minute.
        for start, end in self._spans(since):
            length = (end - start) // timedelta(microseconds=1)
            if micros < length:
                return start + timedelta(microseconds=micros)
            micros -= length
        return None


def _instant(value: object, zone: str | None) -> datetime:
    try:
        # In a query string, the "+" of an offset arrives as a space.
        time = datetime.fromisoformat(
            re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", str(value))
        )
    except ValueError:
        raise ValueError("must be a time such as 2030-03-01T09:00:00-07:00") from None
    if not 1970 <= time.year <= 9000:
        raise ValueError("must be in the years 1970 to 9000")
    if time.tzinfo is None:
        if zone is None:
            raise ValueError("needs an offset, such as Z or -07:00, or else timeZone")
        time = time.replace(tzinfo=ZoneInfo(zone))
        if time.utcoffset() != time.replace(fold=1).utcoffset():
            raise ValueError(f"the clocks in {zone} skip or repeat this time; give its offset")
    return time.astimezone(UTC)
