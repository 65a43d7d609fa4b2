"""The model of restarting, in tokens."""

from dataclasses import replace

import polars as pl
import pytest
from pytest import approx

from harbour_tui.analysis.replay.restarts import RestartCost, with_restarts
from tests.analysis.replay.test_replay import replay_of
from tests.transcript import Transcript

# Reading 6,000 tokens again takes three ordinary turns. After a compaction a window is 10,000 + 2,000 + 6,000.
RESTART = RestartCost(measured=1, summary=1_000, kept=2_000, reading=6_000, cached=1, growth=2_000, output=100)
READING_AGAIN = 3 * (10_000 + 2_000 + 6_000 / 2)  # each of those turns reads, on average, half of what they add


def replayed(*turns, restart=RESTART, limit=100_000, break_limit=None, gap=1):
    """Returns the window, cache read, cache write, input and output of the turns after a first one of 10,000."""
    frame = pl.DataFrame([(0, 10_000), *turns], ["cache_read", "cache_write"], orient="row").with_columns(
        window=pl.col("cache_read") + pl.col("cache_write"),
        opens=pl.int_range(pl.len()) == 0,
        compacted=False,
        startup=10_000,
        input=0,
        output=0,
        gap=pl.when(pl.int_range(pl.len()) == len(turns)).then(gap).otherwise(1),
        lifetime=300,
    )
    after = with_restarts(frame.lazy(), restart, pl.lit(limit), pl.lit(break_limit)).collect()
    return after.select("window", "cache_read", "cache_write", "input", "output").rows()[1:]


def test_a_compaction_reads_the_old_window_and_pays_for_the_turns_that_read_again():
    assert replayed((10_000, 80_000), (90_000, 20_000), (110_000, 1_000)) == [
        (90_000, 10_000, 80_000, 0, 0),
        (38_000, 90_000 + 10_000 + READING_AGAIN, 28_000, 0, 1_000 + 3 * 100),
        (39_000, 38_000, 1_000, 0, 0),
    ]


def test_the_part_of_the_start_up_that_leaves_the_cache_is_written_again():
    [_, turn] = replayed((10_000, 80_000), (90_000, 20_000), restart=replace(RESTART, cached=0.25))
    assert turn == (38_000, 90_000 + 2_500 + READING_AGAIN, 35_500, 0, 1_300)


@pytest.mark.parametrize(
    ("limits", "read", "uncached"),
    [({}, 0, 90_000), ({"limit": None, "break_limit": 50_000}, 90_000, 0)],
)
def test_a_compaction_finds_the_cache_cold_after_a_break_and_warm_before_it(limits, read, uncached):
    [_, turn] = replayed((10_000, 80_000), (0, 110_000), gap=600, **limits)
    assert turn == (38_000, read + READING_AGAIN, 38_000, uncached, 1_300)


def test_a_window_that_a_compaction_would_not_shorten_is_left_alone():
    assert replayed((10_000, 5_000), (15_000, 1_000), limit=12_000) == [
        (15_000, 10_000, 5_000, 0, 0),
        (16_000, 15_000, 1_000, 0, 0),
    ]


def test_reading_again_is_the_growth_after_a_compaction_beyond_the_usual(tmp_path):
    session = Transcript(tmp_path).say("Go.")
    for turn in range(23):
        session.reply(input=10_000 + 1_000 * turn, output=100)
    session.compact("x" * 2_600).reply(input=7_000, read=5_000, output=100)
    session.reply(input=16_000, output=100).reply(input=20_000, output=100).save()
    restart = replay_of(tmp_path).restart
    assert (restart.measured, restart.summary, restart.kept, restart.cached) == approx((1, 1_000, 2_000, 0.5))
    assert (restart.reading, restart.growth, restart.output) == approx((2 * 3_000, (22_000 + 8_000) / 24, 100))


def test_a_window_that_shrinks_by_itself_loses_no_more_than_a_compaction_would_leave():
    windows = [turn[0] for turn in replayed((10_000, 80_000), (90_000, 20_000), (10_000, 20_000), (30_000, 1_000))]
    assert windows == [90_000, 38_000, 18_000, 19_000]


def test_a_compaction_keeps_at_least_its_summary(tmp_path):
    Transcript(tmp_path).say("Go.").reply(input=10_000).compact("x" * 2_600).reply(input=10_200).save()
    assert replay_of(tmp_path).restart.kept == approx(1_000)


def test_with_no_compaction_to_measure_reading_again_is_what_a_session_reads_to_get_going(tmp_path):
    session = Transcript(tmp_path).say("Go.").read_file("a.py", input=10_000).read_file("b.py", input=13_000)
    session.edit("a.py", input=18_000).reply(input=90_000).save()
    restart = replay_of(tmp_path).restart
    assert (restart.measured, restart.reading) == (0, 3_000 + 5_000)
