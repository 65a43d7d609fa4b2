from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from harbour_tui.analysis.changes.applied import applied_results
from harbour_tui.analysis.changes.detection import detected_changes
from harbour_tui.analysis.changes.listing import changes
from harbour_tui.frames.applied import APPLIED
from tests.analysis.changes.test_changes import per_1000, team
from tests.analysis.levers.test_findings import QUERY, Session
from tests.loading import loaded
from tests.transcript import HAIKU, START

LATER = replace(QUERY, now=START + timedelta(days=5))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return team(tmp_path_factory.mktemp("team"), bases=(40_000, 25_000))


@pytest.mark.parametrize(
    ("lever", "person", "hour", "verdict"),
    [
        ("trim-startup", "user-a", 5.5, "seen"),
        ("trim-startup", "user-a", 9.5, "seen"),
        ("large-results", "user-a", 5.5, "measured"),
        ("trim-startup", "user-b", 105.5, "not seen"),
        ("trim-startup", "user-b", 108.5, "too early to tell"),
    ],
)
def test_what_came_of_an_applied_finding(dataset, lever, person, hour, verdict):
    mark = {"key": "k", "lever": lever, "target": person, "person": person, "at": START + timedelta(hours=hour)}
    marked = replace(dataset, applied=pl.DataFrame([mark | {"likely_cost_per_1000_turns": 30.0}], APPLIED))
    (outcome,) = applied_results(marked, LATER, detected_changes(marked, LATER))
    saved = per_1000(dataset, slice(6)) - per_1000(dataset, slice(6, 12))
    assert (outcome.verdict, outcome.saving) == (verdict, pytest.approx(saved) if person == "user-a" else None)


@pytest.mark.parametrize(
    ("lever", "later", "verdict", "saving"),
    [
        ("subagent-model", {"model": HAIKU}, "seen", 20),  # $0.04 less for the subagent's turn, of two a session
        ("subagent-model", {}, "not seen", None),
        ("large-results", {}, "no clear effect", None),
    ],
)
def test_the_report_lists_a_mark_once_it_is_made_with_what_the_sessions_show(tmp_path, lever, later, verdict, saving):
    for number in range(10):
        session = Session(tmp_path, number, base=20_000 * (1 + number % 5))
        session.subagent("dev").say("Look.").reply(input=10_000, **later if number > 4 else {}).save()
        session.call("Agent", {"subagent_type": "dev"}, agent="dev").save()
    at = START + timedelta(hours=4.5)
    mark = {"key": "k", "lever": lever, "target": "dev", "at": at, "likely_cost_per_1000_turns": 20.0}
    marked = replace(loaded(tmp_path).dataset, applied=pl.DataFrame([mark], APPLIED))
    (row,) = changes(marked, LATER).select("key", "verdict", "saving_per_1000_turns_cost").rows()
    assert row == ("applied:k", verdict, pytest.approx(saving))
    assert changes(marked, replace(QUERY, now=START)).is_empty()
