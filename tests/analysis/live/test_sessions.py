from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from harbour_tui.analysis.alerts.status import alerts
from harbour_tui.analysis.live import sessions as live
from harbour_tui.analysis.live import totals
from harbour_tui.analysis.spend.usage import usage
from harbour_tui.engine.demo import samples_folder
from harbour_tui.settings.query import MEASURES, Query
from tests.loading import loaded
from tests.transcript import START, Transcript

ZONE = ZoneInfo("UTC")


def listed(folder, query):
    dataset = loaded(folder).dataset
    sessions = live.live_sessions(dataset, query, {})
    return live.by_urgency(sessions, [alert.sid for alert in alerts(dataset, query, sessions)])


def test_those_that_need_a_person_come_first_and_then_the_fastest(tmp_path):
    now = START + timedelta(minutes=21)
    sessions = [Transcript(tmp_path, number).say("Go").wait(minutes=19, seconds=30) for number in range(1, 7)]
    asking, looping, fast, slow, replied, idle = sessions
    asking.call("AskUserQuestion", {}, None)
    for _ in range(3):
        looping.bash("make", "Exit code 1", error=True)
    replied.reply()
    fast.bash("ls", input=900)
    slow.bash("ls", input=800)
    idle.wait(minutes=-19).bash("ls", input=5000)
    for session in sessions:
        session.save()
    rows = listed(tmp_path, Query(now, ZONE, "units"))
    assert [row.labels["session"] for row in rows] == [session.id for session in sessions]
    assert [row.figures.pace for row in rows] == [100, 300, 900, 800, 100, None]


def test_the_list_ignores_the_range(tmp_path):
    now = Transcript(tmp_path).say("Go").bash("ls").save().now
    rows = listed(tmp_path, Query(now, ZONE, "units", until=START - timedelta(days=1)))
    assert [(row.state.name, row.figures.so_far) for row in rows] == [("working", 100)]


def test_today_is_on_course_for_its_spend_and_the_last_hours_until_midnight(tmp_path):
    Transcript(tmp_path).say("Go").reply(input=1000).wait(hours=10, minutes=30).reply(input=200).save()
    dataset, today = loaded(tmp_path).dataset, Query(START.replace(hour=20), ZONE, "units", since=START.replace(hour=0))
    for query, course in ((today, 1200 + 4 * 200), (replace(today, since=None), None)):
        spend = totals.range_totals(totals.spent_in_range(dataset, query), query)["spend"]
        assert totals.spend_projection(dataset, spend, query) == {"last_hour": 200, "on_course": course}


@pytest.mark.parametrize("later", [timedelta(minutes=1), timedelta(hours=9), timedelta(days=300)])
def test_the_chart_ends_at_now(tmp_path, later):
    Transcript(tmp_path).say("Go").reply().save()
    spent = totals.spend_over_time(loaded(tmp_path).dataset, Query(START + later, ZONE), 70)
    ends = (spent.start + spent.step * spent.count).replace(tzinfo=UTC)
    assert ends - spent.step <= START + later < ends


@pytest.mark.parametrize("measure", MEASURES)
def test_the_pane_agrees_with_the_usage_report(measure):
    dataset = loaded(samples_folder() / "projects").dataset
    query = Query(datetime(2026, 11, 24, 16, tzinfo=UTC), ZONE, measure, since=datetime(2026, 11, 24, 9, tzinfo=UTC))
    spent = totals.spent_in_range(dataset, query)
    for by in ("person", "role", "repo", "model"):
        report = usage(dataset, replace(query, by=by)).select("key", measure, "unpriced_turns")
        # The report goes by dollars, and the pane's bars by the measure.
        in_order = report.sort(pl.col("key") == "all", measure, descending=[False, True])
        assert_frame_equal(totals.spend_by(dataset, spent, replace(query, by=by)), in_order)
    whole = pytest.approx(report[measure][-1])
    assert totals.range_totals(spent, query)["spend"] == whole
    assert live.sessions_in_range(dataset, spent, query)["spend"].sum() == whole
    assert totals.spend_over_time(dataset, query, 40).spend["spend"].sum() == whole


def test_days_begin_at_midnight_across_a_change_of_time(tmp_path):
    london = ZoneInfo("Europe/London")
    moments = [datetime(2026, 10, day, hour, 30, tzinfo=london) for day, hour in ((23, 0), (25, 23), (26, 0), (27, 9))]
    for number, moment in enumerate(moments, 1):
        Transcript(tmp_path, number, start=moment.astimezone(UTC)).say("Go").reply(input=10**number).save()
    spent = totals.spend_over_time(loaded(tmp_path).dataset, Query(moments[-1], london), most_steps=6)
    assert (spent.start, spent.step) == (datetime(2026, 10, 23), timedelta(days=1))
    by_day = spent.spend.group_by("step").agg(pl.col("spend").sum())
    assert dict(by_day.rows()) == {0: 10, 2: 100, 3: 1000, 4: 10_000}
