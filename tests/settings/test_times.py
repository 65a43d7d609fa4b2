from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.errors import BadUsageError
from harbour_tui.settings.times import parse_moment
from tests.transcript import Transcript


@pytest.fixture
def clocks_go_back(tmp_path):
    """London's 25 October has 25 hours: from 23:00 UTC on the 24th to midnight UTC. Each turn is its own bit."""
    for number, moment in enumerate(("24T22:59", "24T23:00", "25T23:59", "26T00:00")):
        start = datetime.fromisoformat(f"2026-10-{moment}Z")
        Transcript(tmp_path, number, start=start).say("Go.").reply(input=2**number).save()


def inputs(rows):
    return {key: row["input"] for key, row in rows.items()}


def test_days_follow_the_zone_through_daylight_saving(clocks_go_back, report):
    in_london = report("usage", "--tz", "europe/london")
    assert inputs(in_london) == {"2026-10-24": 1, "2026-10-25": 6, "2026-10-26": 8, "all": 15}
    assert inputs(report("usage")) == {"2026-10-24": 3, "2026-10-25": 4, "2026-10-26": 8, "all": 15}
    by_week = report("usage", "--tz", "Europe/London", "--by", "week")
    assert inputs(by_week) == {"2026-10-19": 7, "2026-10-26": 8, "all": 15}


@pytest.mark.parametrize(
    ("range_", "bits"),
    [
        ("--since 2026-10-25 --until 2026-10-25", 6),
        ("--until 2026-10-24", 1),
        ("--until 2026-10-25T00:00", 1),
        ("--since today --now 2026-10-25T12:00", 2),
        ("--since yesterday --until yesterday --now 2026-10-26T12:00", 6),
        ("--since 25h --now 2026-10-26T00:00:30Z", 12),
    ],
)
def test_a_date_in_until_is_included(clocks_go_back, report, range_, bits):
    assert report("usage", "--tz", "Europe/London", *range_.split())["all"]["input"] == bits


def test_a_range_selects_turns(tmp_path, report):
    Transcript(tmp_path).say("Go.").reply(input=1).wait(days=1).say("More.").reply(input=2).save()
    assert report("usage", "--since", "2026-09-11")["all"]["input"] == 2
    assert [row["tokens"] for row in report("sessions", "--since", "2026-09-11").values()] == [2]
    assert [row["tokens"] for row in report("sessions", "--until", "2026-09-10").values()] == [1]


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        *((day, "06-30T22:00") for day in ("2026-07-01", "2026/07/01", "20260701", "2026-7-1", " Today ")),
        *((time, "07-01T07:30") for time in ("9:30", "2026-07-01 09:30", "2026-07-01t07:30z", "2026/07/01 09:30")),
        ("2026-07-01T09:30+05:00", "07-01T04:30"),
        ("90m", "07-01T10:30"),
        *((span, "06-24T12:00") for span in ("1W", "7 days", "7d ago", "1 week ago", "last 7 days")),
        *((span, "07-01T11:57") for span in ("3m", "3 min", "3 Minutes ago")),
        *((span, "04-01T12:00") for span in ("3M", "3mo", "3 months ago")),
        *((month, "05-31T22:00") for month in ("2026-06", "2026/6", "June 2026", "06/2026", "june")),
        *((day, "06-23T22:00") for day in ("24 Jun 2026", "June 24th, 2026", "24/06/2026", "6/24/2026", "24.6.2026")),
        *((day, "03-03T23:00") for day in ("4 March 2026", "Mar 4", "2026.3.4")),
        *((time, "03-04T08:00") for time in ("2026-03-04 9:00", "4 Mar 2026 9am", "2026-03-04 8:00 UTC")),
        *((time, "03-04T08:00") for time in ("2026-03-04 10:00 GMT+2", "Wed Mar 4 09:00:00 CET 2026")),
        ("3pm", "07-01T13:00"),
        ("yesterday 9:00", "06-30T07:00"),
    ],
)
def test_the_ways_of_writing_a_moment(typed, utc):
    now = datetime(2026, 7, 1, 12, tzinfo=UTC)
    assert parse_moment(typed, "--since", now, ZoneInfo("Europe/Paris")) == datetime.fromisoformat(f"2026-{utc}Z")


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ("--since 2026-09-12 --until 2026-09-10", "--since 2026-09-12 is not before --until 2026-09-10"),
        ("--since 01/02/2026", "--since: '01/02/2026' is ambiguous. Write 2026-01-02 or 2026-02-01."),
        ("--since soon", "--since: cannot read 'soon'. Give a date"),
        ("--until 2026-02-30", "--until: cannot read"),
        ("--until 9999-12-31", "--until: cannot read"),
        ("--now 25:00", "--now: cannot read"),
        ("--tz Europe/Londn", "Did you mean Europe/London?"),
        ("--tz ../../etc", "is no time zone"),
        ("--tz Europe", "is no time zone"),
    ],
)
def test_a_reversed_or_unreadable_range_is_bad_usage(cli, tmp_path, given, told):
    outcome = cli("report", "usage", tmp_path, *given.split())
    assert (outcome.status, outcome.out) == (2, "") and told in outcome.err


def moment(typed, **end):
    return parse_moment(typed, "--since", datetime(2026, 5, 31, 12, tzinfo=UTC), ZoneInfo("UTC"), **end)


@pytest.mark.parametrize(("typed", "day"), [("1y", "2025-05-31"), ("3M", "2026-02-28")])
def test_months_and_years_follow_the_calendar(typed, day):
    assert moment(typed) == datetime.fromisoformat(f"{day}T12:00Z")


@pytest.mark.parametrize(
    ("typed", "until"),
    [
        ("2026-11", "2026-12-01T00:00"),
        ("Dec 2026", "2027-01-01T00:00"),
        ("2026-02", "2026-03-01T00:00"),
        ("24 Nov 2026", "2026-11-25T00:00"),
        ("24 Nov 2026 0:00", "2026-11-24T00:00"),
    ],
)
def test_an_end_includes_the_day_or_month_named(typed, until):
    assert moment(typed, end=True) == datetime.fromisoformat(f"{until}Z")


@pytest.mark.parametrize(
    "typed",
    ["7", "2026", "260504", "", "1.5h", "1h30m", "30s", "-7d", "7 fortnights", "monday", "2026-13", "2026-13-01 9:00"],
)
def test_nonsense_is_not_made_into_a_moment(typed):
    with pytest.raises(BadUsageError, match="cannot read"):
        moment(typed)


@pytest.mark.parametrize("typed", ["03/04/2026", "3.4.2026 9:00", "24/11/25", "3/4", "24 Nov", "2026-03-04 9:00 IST"])
def test_what_can_be_read_two_ways_is_refused(typed):
    with pytest.raises(BadUsageError, match="is ambiguous"):
        moment(typed)


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [("last week", "02-09", "02-16"), ("This week", "02-16", "02-23"), ("last month", "01-01", "02-01")],
)
def test_a_calendar_week_starts_on_monday(words, start, end):
    now = datetime(2026, 2, 17, 9, tzinfo=UTC)
    assert [f"{parse_moment(words, '', now, ZoneInfo('UTC'), end=e):%m-%d}" for e in (False, True)] == [start, end]
