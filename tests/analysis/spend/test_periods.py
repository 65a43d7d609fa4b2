from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from pytest import approx

from harbour_tui.analysis.spend.periods import largest_changes, month_forecast, period_before, spend_change, spend_rows
from harbour_tui.settings.query import Query
from tests.loading import loaded
from tests.transcript import START, Transcript

MIDNIGHT = START.replace(hour=0, minute=0, second=0)
NOW = MIDNIGHT + timedelta(days=14)
WEEK = Query(NOW, ZoneInfo("UTC"), "units", "person", NOW - timedelta(days=7))


@pytest.fixture
def dataset(tmp_path):
    """One session of 100 units in the first week, and two of 200 in the second."""
    for number, (person, day, size) in enumerate([("ann", 0, 100), ("bob", 7, 200), ("bob", 9, 200)]):
        session = Transcript(tmp_path, number, f"/home/{person}/app", start=START + timedelta(days=day))
        session.say("Go.").edit("a.py", input=size).save()
    return loaded(tmp_path).dataset


def test_twice_the_sessions_and_twice_the_window_share_the_rise(dataset):
    moved = spend_change(dataset, WEEK)
    assert (moved.before, moved.spend, moved.partial) == (100, 400, False)
    assert {r.words: r.change for r in moved.reasons} == approx({"more sessions": 150, "more text per request": 150})


def test_one_who_stopped_is_among_those_that_moved_most(dataset):
    assert largest_changes(dataset, WEEK, "person").select("key", "change").rows() == [("bob", 400), ("ann", -100)]


def test_a_row_has_its_days_activities_and_change(dataset):
    bob, everyone = spend_rows(dataset, WEEK).to_dicts()
    assert (bob["share_pct"], bob["change"], bob["sessions"]) == (100, 400, 2)
    assert bob["by_day"] == [200, 0, 200, 0, 0, 0, 0] and everyone["change"] == 300


@pytest.mark.parametrize("since", [None, MIDNIGHT])
def test_before_the_records_begin_the_spend_is_unknown(dataset, since):
    query = replace(WEEK, since=since)
    assert spend_change(dataset, query) is None and spend_rows(dataset, query)["change"].is_null().all()


def test_the_month_goes_on_at_the_last_weeks_pace(dataset):
    days_left = (datetime(2026, 10, 1, tzinfo=UTC) - NOW).days
    assert month_forecast(dataset, WEEK)[1:] == approx((500, 500 + 400 * days_left / 7))


def test_today_is_set_against_the_same_hours_of_yesterday_when_the_clocks_change():
    now = datetime(2026, 10, 26, 9, tzinfo=UTC)
    before = period_before(Query(now, ZoneInfo("Europe/London"), since=now.replace(hour=0)))
    assert (before.since, before.until) == (datetime(2026, 10, 24, 23, tzinfo=UTC), now - timedelta(days=1))


@pytest.mark.parametrize(("today", "until"), [((3, 10), (2, 10)), ((3, 30), (2, 28)), ((6, 1), (3, 1))])
def test_a_calendar_month_is_set_against_the_same_days_of_the_month_before(today, until):
    now, march, april, february, until = (
        datetime(2026, *d, tzinfo=UTC) for d in (today, (3, 1), (4, 1), (2, 1), until)
    )
    before = period_before(Query(now, ZoneInfo("UTC"), since=march, until=april))
    assert (before.since, before.until) == (february, until)


def test_turns_after_a_frozen_clock_lengthen_the_period_before_too(dataset):
    assert (
        spend_change(dataset, replace(WEEK, now=START + timedelta(days=3), since=START + timedelta(days=2))).before
        == 100
    )
