"""When a job's rows may go."""

import random
from bisect import bisect_left
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from onceward.jobs.schedule import MAX_SPEED_UP, Schedule

at = datetime.fromisoformat
MONDAY = at("2030-01-07T00:00Z")
MINUTE = timedelta(minutes=1)
OFFICE = {"hours": "09:00-17:00", "days": "mon-fri", "timeZone": "America/Denver"}


def run(schedule, pending, now=MONDAY, pace=None, late=timedelta, most=lambda: 1_000):
    """The time at which each row goes, for a runner that wakes `late()` after each turn is due."""
    times = []
    while len(times) < pending:
        rows, pace = schedule.turn(now, pace, pending - len(times), most())
        times += [now] * rows
        now = pace.due + late()
    return times


def busiest_minute(times):
    return max(bisect_left(times, time + MINUTE) - index for index, time in enumerate(times))


def test_without_a_schedule_rows_go_as_fast_as_they_are_taken():
    assert run(Schedule(), 2_500) == [MONDAY] * 2_500


@pytest.mark.parametrize(
    ("options", "now", "opens"),
    [
        ({"startAt": "2030-01-08T09:00:00 02:00"}, "2030-01-07T00:00Z", "2030-01-08T07:00Z"),
        ({"startAt": "2030-01-08 09:00"} | OFFICE, "2030-01-07T00:00Z", "2030-01-08T09:00-07"),
        (OFFICE, "2030-01-07T16:59-07", "2030-01-07T16:59-07"),
        (OFFICE, "2030-01-11T17:00-07", "2030-01-14T09:00-07"),
        (OFFICE, "2030-03-08T18:00-07", "2030-03-11T09:00-06"),
        (OFFICE | {"hours": "9-12,13-17"}, "2030-01-07T12:00-07", "2030-01-07T13:00-07"),
        (OFFICE | {"days": "Saturday-sun"}, "2030-01-07T10:00-07", "2030-01-12T09:00-07"),
        (OFFICE | {"hours": "22:00-06:00"}, "2030-01-12T05:00-07", "2030-01-12T05:00-07"),
        (OFFICE | {"hours": "22:00-06:00"}, "2030-01-07T05:00-07", "2030-01-07T22:00-07"),
    ],
)
def test_the_next_open_instant(options, now, opens):
    assert Schedule(**options).next_open(at(now)) == at(opens)


@pytest.mark.parametrize("hours", ["01:15-01:45", "02:15-02:45", "01:30-02:30", "22:00-06:00"])
@pytest.mark.parametrize("day", ["2030-03-10T00:00Z", "2030-11-03T00:00Z"])
def test_hours_follow_the_wall_clock_when_it_changes(hours, day):
    schedule = Schedule(hours=hours, timeZone="America/Denver")
    opens, closes = hours.split("-")
    for time in (at(day) + 15 * n * MINUTE for n in range(96)):
        wall = time.astimezone(ZoneInfo("America/Denver")).strftime("%H:%M")
        is_open = opens <= wall < closes if opens < closes else not closes <= wall < opens
        assert (schedule.next_open(time) == time) == is_open


@pytest.mark.parametrize("per_minute", [1, 7, 60, 61, 119, 1_000])
def test_no_sliding_minute_holds_more_than_per_minute_however_the_runner_is_delayed(per_minute):
    chance = random.Random(per_minute)
    schedule = Schedule(perMinute=per_minute)
    steady = run(schedule, 4 * per_minute)
    uneven = run(
        schedule,
        4 * per_minute,
        late=lambda: timedelta(seconds=chance.choice([0] * 200 + [0.01, 300])),
        most=lambda: chance.choice([0, 1, 3, 1_000, 1_000]),
    )
    assert 0.98 * per_minute <= busiest_minute(steady) <= per_minute
    assert busiest_minute(uneven) <= per_minute


def test_rows_are_spread_evenly_over_the_open_time_until_finish_by():
    schedule = Schedule(**OFFICE, finishBy="2030-01-19T00:00")
    times = run(schedule, 300, late=lambda: timedelta(milliseconds=50))
    days = [time.astimezone(ZoneInfo("America/Denver")).day for time in times]
    assert {day: days.count(day) for day in days} == pytest.approx(
        dict.fromkeys([7, 8, 9, 10, 11, 14, 15, 16, 17, 18], 30), abs=1
    )
    assert times[-1] < schedule.finish_by


@pytest.mark.parametrize("minutes_lost", [9, 60])
def test_a_job_that_lost_time_finishes_late_instead_of_bursting(minutes_lost):
    schedule = Schedule(finishBy=MONDAY + 10 * MINUTE)
    _, pace = schedule.turn(MONDAY, None, 200, 1_000)
    times = run(schedule, 199, MONDAY + minutes_lost * MINUTE, pace)
    assert busiest_minute(times) == 20 * MAX_SPEED_UP


@pytest.mark.parametrize(
    "options",
    [
        {"perMinute": 1} | OFFICE,
        {"perMinute": 119},
        {"finishBy": "2030-01-09T00:00Z"},
        {"finishBy": "2030-01-07T00:01Z", "perMinute": 30},
    ],
)
def test_the_finish_time_is_when_the_last_row_goes(options):
    schedule = Schedule(**options)
    error = schedule.finish_time(MONDAY, None, 600) - run(schedule, 600)[-1]
    assert abs(error) < timedelta(seconds=1)


def test_a_rate_window_sets_the_finish_time_when_it_is_the_slower():
    schedule = Schedule(perMinute=100)
    assert schedule.finish_time(MONDAY, None, 161, cap_per_minute=16) == MONDAY + 10 * MINUTE
    assert Schedule(perMinute=1, **OFFICE).finish_time(MONDAY, None, 5_000_000) is None


def test_a_schedule_survives_being_stored():
    schedule = Schedule(**OFFICE, startAt="2030-01-08T09:00", perMinute="5")
    stored = schedule.model_dump_json(by_alias=True)
    assert Schedule.model_validate_json(stored, strict=True) == schedule


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"timeZone": "Denver"}, "did you mean America/Denver"),
        ({"timeZone": "../etc/passwd"}, "unknown time zone"),
        ({"hours": "09:00-17:00"}, "needs timeZone"),
        (OFFICE | {"hours": "9am-5pm"}, "24-hour clock"),
        (OFFICE | {"hours": "9-5"}, "day or night"),
        (OFFICE | {"hours": "09:00-09:00"}, "same time"),
        (OFFICE | {"hours": "9-13,12-17"}, "overlap"),
        (OFFICE | {"days": "weekdays"}, "such as mon-fri"),
        ({"perMinute": 0}, "greater than or equal to 1"),
        ({"startAt": "tomorrow"}, "must be a time"),
        ({"startAt": "2030-01-08T09:00"}, "needs an offset"),
        (OFFICE | {"startAt": "2030-03-10T02:30"}, "skip or repeat"),
        ({"startAt": MONDAY, "finishBy": MONDAY}, "after startAt"),
    ],
)
def test_a_bad_schedule_says_what_to_change(options, message):
    with pytest.raises(ValidationError, match=message):
        Schedule(**options)


@pytest.mark.parametrize(
    ("finish_by", "message"),
    [("2030-01-06", "in the past"), ("2030-01-07T08:00", "no time"), ("2050-01-01", "days away")],
)
def test_a_finish_by_that_cannot_be_kept_is_refused(finish_by, message):
    with pytest.raises(ValueError, match=message):
        Schedule(**OFFICE, finishBy=finish_by).check(MONDAY)
