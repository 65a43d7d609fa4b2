"""The sums behind the Context pane, and their agreement with the Session pane."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from harbour_tui.analysis.context import sums
from harbour_tui.analysis.context.blocks import context
from harbour_tui.analysis.context.items import items
from harbour_tui.analysis.context.parts import item_parts
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.session.causes import explain_spend
from harbour_tui.analysis.session.timeline import SessionRows
from harbour_tui.settings.query import Query
from tests.loading import loaded
from tests.transcript import START, Transcript

QUERY = Query(START, ZoneInfo("UTC"))


@pytest.mark.parametrize("by", ["role", "activity"])
def test_sessions_summed_a_few_at_a_time_give_the_same_rows(tmp_path, monkeypatch, by):
    for number in (1, 2, 3):
        session = Transcript(tmp_path, number).say("Go").read_file("a.py", "x" * 2600 * number)
        session.bash("pytest", "ok").reply(input=2000).save()
    dataset, query = loaded(tmp_path).dataset, replace(QUERY, by=by)
    blocks, pooled = context(dataset, query), items(dataset, QUERY)
    monkeypatch.setattr(sums, "_TURNS_AT_ONCE", 2)
    assert_frame_equal(context(dataset, query), blocks)
    assert_frame_equal(items(dataset, QUERY), pooled)
    assert pooled.filter(key="app:a.py").select("sessions", "instances").row(0) == (3, 3)


def test_an_item_costs_the_same_in_a_session_s_causes_as_in_the_items(tmp_path):
    session = Transcript(tmp_path).say("").bash("npm test", "x" * 26_000, input=400, read=600)
    session.reply(input=5000, read=1000, write=10_000).reply(input=0, read=16_000).save()
    dataset = loaded(tmp_path).dataset
    why = explain_spend(SessionRows(dataset, dataset.sessions, replace(QUERY, measure="cost")))
    costs = dict(items(dataset, QUERY).select("key", "cost").rows())
    assert len(costs) == 2
    assert {cause.item: cause.spend for cause in why.ranked} == pytest.approx(costs)


def test_output_that_outlived_a_compaction_has_parts_and_is_one_cause_with_the_rest(tmp_path):
    Transcript(tmp_path).say("x" * 2600).reply(input=5000, output=500).reply(input=6000).save()
    dataset = loaded(tmp_path).dataset
    kept = dataset.frames.blocks.with_columns(block=pl.lit("output"), item=pl.lit("output"))
    dataset = replace(dataset, frames=replace(dataset.frames, blocks=kept))
    selection = Selection.of(dataset, QUERY)
    parts = item_parts(selection, sums.carried_sums(selection).fits, "output", "output")
    assert parts.rows["each"].to_list() == [pytest.approx(1000)]
    why = explain_spend(SessionRows(dataset, dataset.sessions, QUERY))
    assert [cause.block for cause in why.ranked] == ["base", "output"]
