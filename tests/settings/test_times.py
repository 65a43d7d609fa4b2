from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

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
        ("--since today --now 2026-10-25T12:00", 14),
        ("--since yesterday --until yesterday --now 2026-10-26T12:00", 6),
        ("--since 25h --now 2026-10-26T00:00:30Z", 12),
    ],
)
def test_a_date_in_until_is_included(clocks_go_back, report, range_, bits):
    assert report("usage", "--tz", "Europe/London", *range_.split())["all"]["input"] == bits


def test_usage_picks_turns_and_the_others_pick_sessions_by_their_start(tmp_path, report):
    Transcript(tmp_path).say("Go.").reply(input=1).wait(days=1).say("More.").reply(input=2).save()
    assert report("usage", "--since", "2026-09-11")["all"]["input"] == 2
    assert report("sessions", "--since", "2026-09-11") == {}
    assert [row["tokens"] for row in report("sessions", "--until", "2026-09-10").values()] == [3]


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        *((day, "06-30T22:00") for day in ("2026-07-01", "2026/07/01", "20260701", "2026-7-1", " Today ")),
        *((time, "07-01T07:30") for time in ("9:30", "2026-07-01 09:30", "2026-07-01t07:30z", "2026/07/01 09:30")),
        ("2026-07-01T09:30+05:00", "07-01T04:30"),
        ("90m", "07-01T10:30"),
        ("1W", "06-24T12:00"),
    ],
)
def test_the_ways_of_writing_a_moment(typed, utc):
    now = datetime(2026, 7, 1, 12, tzinfo=UTC)
    assert parse_moment(typed, "--since", now, ZoneInfo("Europe/Paris")) == datetime.fromisoformat(f"2026-{utc}Z")


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ("--since 2026-09-12 --until 2026-09-10", "--since 2026-09-12 is not before --until 2026-09-10"),
        ("--since 01/02/2026", "--since: cannot read '01/02/2026'. Give a date"),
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
