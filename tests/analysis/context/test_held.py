"""What carrying an item costs. Opus costs $6.25 a million tokens to write to the cache, and $0.50 to read from it."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl
from pytest import approx

from harbour_tui.analysis.context.carried import _bases, window_by_block
from harbour_tui.analysis.context.held import results_carrying
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.settings.query import Query
from tests.loading import loaded
from tests.transcript import START, Transcript


def millionths(row, name):
    return 1e6 * row[name]


def test_an_item_is_written_once_and_then_read_and_a_base_that_was_cached_is_only_read(tmp_path, report):
    session = Transcript(tmp_path).read_file("a.py", "x" * 2_600, input=0, read=3_000, write=1_000)
    session.reply(input=0, read=4_000, write=1_000).reply(input=0, read=5_000, write=100).save()
    row = report("context")["all"]
    assert millionths(row, "code_cost") == approx(1_000 * 6.25 + 1_000 * 0.5)
    assert millionths(row, "base_cost") == approx(3_000 * 0.5 + 1_000 * 6.25 + 2 * 4_000 * 0.5)
    # 100 tokens of the windows' 14,100 belong to nothing, and cost what the other 14,000 do on average.
    assert millionths(row, "unattributed_cost") == approx((6_750 + 11_750) * 100 / 14_000)


def test_estimates_that_exceed_the_windows_cost_only_what_fits_in_them(tmp_path, report):
    """The windows are 1,000 and 2,000. The base twice and a result of 4,000 would be 6,000, so half of each counts."""
    session = Transcript(tmp_path).read_file("a.py", "x" * 10_400, input=0, write=1_000)
    session.reply(input=0, read=1_000, write=1_000).save()
    row = report("context")["all"]
    assert millionths(row, "code_cost") == approx(4_000 * 6.25 / 2)
    assert millionths(row, "base_cost") == approx((1_000 * 6.25 + 1_000 * 0.5) / 2)


def test_a_range_pays_only_to_read_what_entered_before_it(tmp_path, report):
    session = Transcript(tmp_path).read_file("a.py", "x" * 2_600, input=0, write=4_000)
    session.reply(input=0, read=4_000, write=1_000).wait(minutes=4).reply(input=0, read=5_000).save()
    row = report("context", "--since", (START + timedelta(minutes=3)).isoformat())["all"]
    assert (millionths(row, "code_cost"), millionths(row, "base_cost")) == approx((1_000 * 0.5, 4_000 * 0.5))


def test_by_growth_a_range_that_ends_early_carries_an_item_until_its_end(tmp_path, report):
    session = Transcript(tmp_path).read_file("a.py", input=4_000).reply(input=5_000).reply(input=5_000)
    session.wait(minutes=4).reply(input=5_000).save()
    rows = report("items", "--attribution", "growth", "--until", (START + timedelta(minutes=3)).isoformat())
    assert rows["app:a.py"]["carried_tokens"] == approx(2 * 1_000)


def test_a_result_costs_one_read_in_each_selected_turn_that_holds_it(tmp_path):
    session = Transcript(tmp_path).reply().read_file("a.py", "x" * 2_600).reply().reply()
    dataset = loaded(session.wait(minutes=4).reply().save().folder).dataset
    selection = Selection.of(dataset, Query(START, ZoneInfo("UTC"), until=START + timedelta(minutes=3)))
    carried = results_carrying(selection, dataset.calls.lazy(), "cost").collect()
    assert millionths(carried.row(0, named=True), "carrying") == approx(2 * 1_000 * 0.5)


def test_a_turn_s_blocks_are_scaled_down_to_its_window():
    turns = pl.DataFrame({"turn": [1, 2], "window": [1_500, 2_500]})
    entered = pl.DataFrame(
        {"block": ["base", "code"], "weight": [1_000.0, 4_000.0], "enters": [1, 2], "resends": [2, 1]}
    )
    held = window_by_block(turns, entered).select("base", "code", "unattributed")
    assert held.rows() == [(1_000, 0, 500), (500, 2_000, 0)]


def test_a_listed_base_keeps_its_share_of_a_first_window_that_the_estimates_overfill():
    turns, listed = pl.LazyFrame({"sid": [1], "window": [2_000]}), pl.LazyFrame({"sid": [1], "listed": [1_000]})
    said = pl.LazyFrame({"sid": [1], "enters": [1], "tokens": [3_000]})
    assert _bases(turns, said, listed).collect()["base"].item() == 2_000 / 4
