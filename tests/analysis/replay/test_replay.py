"""Opus costs $5 a million tokens to read afresh, $0.50 from the cache, and $6.25 or $10 to write to it."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.replay.changes import CapResults, CompactAt, SetCacheLifetime, Target, TrimStartup, UseModel
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.settings.query import MEASURES, Query
from tests.loading import loaded
from tests.transcript import HAIKU, OPUS, SONNET, START, Harbour, Transcript


def replay_of(folder):
    return Replay(Selection.of(loaded(folder).dataset, Query(START, ZoneInfo("UTC"))))


@pytest.fixture
def saving(cli, tmp_path):
    """In millionths of a dollar."""
    return lambda *args: 1e6 * cli("whatif", tmp_path, *args, "--format", "json").rows["all"]["saving_cost"]


def paused(folder, number=1, **where):
    """Writes 10k, and after ten minutes writes them again with 1k more."""
    session = Transcript(folder, number, **where).say("Go.").reply(input=0, write=10_000)
    return session.wait(minutes=10).say("More.").reply(input=0, write=11_000).save()


COUNTS = st.integers(0, 300_000)
TURNS = st.fixed_dictionaries(
    dict.fromkeys(("input", "output", "read", "write", "write_1h"), COUNTS)
    | {"model": st.sampled_from([OPUS, HAIKU, "claude-sonnet-4-5", "mystery"])}
)


@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(TURNS, st.integers(0, 90), st.booleans()), min_size=1, max_size=6))
def test_with_no_change_it_equals_the_record(tmp_path_factory, turns):
    session = Transcript(tmp_path_factory.mktemp("replay")).say("Go.").reply()
    for usage, minutes, compacts in turns:
        (session.compact() if compacts else session).wait(minutes=minutes).read_file("a.py", **usage)
    session.subagent("a1").say("Look.").reply(**turns[0][0]).save()
    replay = replay_of(session.save().folder)
    # These reach every turn and go through every step, but change nothing.
    idle = [TrimStartup(0), CompactAt(10**9), CapResults(0, item="nothing"), UseModel(OPUS, True, "no such type")]
    replayed = replay.turns(idle)
    assert replayed.height == replay.selection.dataset.turns.height
    for measure in MEASURES:
        assert replayed[measure].to_list() == approx(replayed[f"recorded_{measure}"].to_list())
    assert replay.savings([]).is_empty()
    changed = replay.turns([SetCacheLifetime(300), TrimStartup(50_000), CompactAt(100_000), CapResults(10)])
    assert changed.select(pl.min_horizontal("input", "cache_read", "cache_write").min()).item() >= 0


def test_an_hour_s_cache_outlasts_a_pause_but_costs_more_to_write(tmp_path, saving):
    paused(tmp_path)
    assert saving("--cache", "1h") == approx(21_000 * 6.25 - (11_000 * 10 + 10_000 * 0.5))
    assert saving("--cache", "5m") == saving() == 0


def test_five_minutes_lose_what_an_hour_kept(tmp_path, saving, cli):
    session = Transcript(tmp_path).say("Go.").reply(input=0, write_1h=10_000).reply(input=0, read=10_000)
    session.wait(minutes=10).say("More.").reply(input=0, read=10_000, write_1h=1_000).save()
    assert saving("--cache", "5m") == approx(11_000 * 10 + 10_000 * 0.5 - 21_000 * 6.25)
    assert "costs $0.02 more" in cli("whatif", tmp_path, "--cache", "5m").out


@pytest.mark.parametrize("between", ["compaction", "model", "two hours"])
def test_no_lifetime_keeps_the_cache_across(tmp_path, between):
    session = Transcript(tmp_path).say("Go.").reply(write=10_000).wait(minutes=120 if between == "two hours" else 10)
    session = session.compact() if between == "compaction" else session
    session.reply(write=11_000, model=SONNET if between == "model" else OPUS).save()
    assert replay_of(tmp_path).turns([SetCacheLifetime(3600)])["cache_read"].sum() == 0


def test_a_trim_comes_off_the_read_where_it_lay_there_and_else_off_the_write(tmp_path, saving):
    session = Transcript(tmp_path).say("Go.").reply(input=0, read=8_000, write=2_000)
    session.reply(input=0, read=10_000, write=500).save()
    assert saving("--trim-startup", "3k") == approx(1_000 * 0.5 + 2_000 * 6.25 + 3_000 * 0.5)
    assert saving("--trim-startup", "500") == approx(10 * saving("--trim-startup", "0.05k"))
    assert saving("--trim-startup", "1M") == saving("--trim-startup", "10,000")


def test_changes_together_save_no_token_twice(tmp_path, saving):
    paused(tmp_path)
    assert saving("--cache", "1h", "--trim-startup", "4000") == approx(21_000 * 6.25 - (7_000 * 10 + 6_000 * 0.5))


def test_a_change_keeps_to_its_target(tmp_path):
    paused(tmp_path, 1, cwd="/home/user-a/app")
    paused(tmp_path, 2, cwd="/home/user-b/app")
    changes = [TrimStartup(1_000, target=Target(person="user-a")), TrimStartup(3_000, target=Target(person="user-b"))]
    assert sorted(replay_of(tmp_path).savings(changes)["tokens"]) == [2_000, 6_000]


def test_it_sees_whole_sessions_and_sums_the_turns_in_range(tmp_path, saving):
    paused(tmp_path)
    since = (START + timedelta(minutes=5)).isoformat()
    assert saving("--cache", "1h", "--since", since) == approx(11_000 * 6.25 - (1_000 * 10 + 10_000 * 0.5))


def test_a_capped_result_is_written_once_and_read_until_a_compaction(tmp_path, saving):
    session = Transcript(tmp_path).say("Go.").read_file("a.py", "x" * 26_000, input=0, write=1_000)
    session.reply(input=0, read=1_000, write=10_000).reply(input=0, read=11_000, write=100)
    session.compact().reply(input=0, read=1_000, write=9_000).save()
    assert saving("--cap-results", "4k") == approx(6_000 * 6.25 + 6_000 * 0.5)


def test_a_compaction_reads_the_window_writes_a_summary_and_shortens_what_follows(tmp_path, saving):
    """The recorded one shows a summary of 1k, a next window of 2k over the start-up, and no extra reading."""
    Transcript(tmp_path, 2).say("Go.").reply(input=0, write=10_000).compact("x" * 2_600).reply(
        input=0, read=10_000, write=2_000
    ).save()
    session = Transcript(tmp_path).say("Go.").reply(input=0, write=10_000).reply(input=0, read=10_000, write=80_000)
    session.reply(input=0, read=90_000, write=20_000).reply(input=0, read=110_000, write=1_000).save()
    recorded = (90_000 + 110_000) * 0.5 + 21_000 * 6.25
    compaction = 90_000 * 0.5 + 1_000 * 25
    replayed = (10_000 + 32_000) * 0.5 + 23_000 * 6.25
    assert saving("--compact-at", "100k") == approx(recorded - compaction - replayed)


def test_a_model_is_for_subagents_or_a_role_or_everyone(tmp_path, saving):
    session = Harbour(tmp_path, 1).launch("review", input=1_000)
    session.subagent("a1").say("Look.").reply(input=10_000).save()
    session.call("Agent", {}, agent="a1", input=0).save()
    Harbour(tmp_path, 2).launch("plan", input=100).save()
    assert saving("--model", f"subagents={HAIKU}") == approx(10_000 * 4)
    assert saving("--model", f"Plan={HAIKU}") == approx(100 * 4)
    assert saving("--model", f"subagents={OPUS}", "--model", HAIKU) == approx(1_100 * 4)


def test_a_turn_with_no_price_is_left_out_on_both_sides(tmp_path, cli):
    Transcript(tmp_path).say("Go.").reply(input=1_000).reply(input=9_000, model="mystery").save()
    row = cli("whatif", tmp_path, "--model", HAIKU, "--format", "json").rows["all"]
    assert (row["cost"], row["replayed_cost"], row["unpriced_turns"]) == approx((0.005, 0.001, 1))
    assert (row["saving_pct"], row["basis"]) == (80, "assumes equal work")


@pytest.mark.parametrize("group", REPORTS["usage"].keys)
def test_its_rows_are_those_of_usage(tmp_path, cli, report, group):
    paused(tmp_path)
    Harbour(tmp_path, 2).launch("plan").bash("npm test").save()
    rows = cli("whatif", tmp_path, "--by", group, "--model", HAIKU, "--format", "json").rows
    assert {key: (row["cost"], row["replayed_cost"]) for key, row in rows.items()} == {
        key: approx((row["cost"], row["cost"] / 5)) for key, row in report("usage", "--by", group).items()
    }


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ("--cache 2h", "'2h' is not one of"),
        ("--trim-startup lots", "number of tokens"),
        ("--trim-startup 1,5", "number of tokens"),
        ("--compact-at 0", "above 0"),
        ("--compact-at 120", "Did you mean 120k? If not, write 0.12k."),
        ("--trim-startup 10", "Did you mean 10k?"),
        ("--cap-results 5", "Did you mean 5k?"),
        ("--cap-results -5", "above 0"),
        ("--model haiku", "claude-haiku-4-5"),
        (f"--model ={HAIKU}", "WHO=MODEL"),
        (f"--model subagent={HAIKU}", "Did you mean subagents?"),
        (f"--model {HAIKU} --model {OPUS}", "two models"),
        ("--by colour", "It takes: day"),
    ],
)
def test_a_bad_value_is_explained(tmp_path, cli, given, told):
    paused(tmp_path)
    done = cli("whatif", tmp_path, *given.split())
    assert (done.status, done.out) == (2, "") and told in done.err


def test_an_empty_folder_is_no_error(tmp_path, cli):
    done = cli("whatif", tmp_path, "--cache", "1h", "--compact-at", "100k", "--cap-results", "1k", "--model", HAIKU)
    assert (done.status, done.out) == (0, "") and "No transcripts in" in done.err
