from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from pytest import approx

from harbour_tui.analysis.changes.listing import changes
from harbour_tui.frames.commits import MEMORY_FILES, RepoHistory
from harbour_tui.frames.pricing import priced
from tests.analysis.levers.test_findings import QUERY, Session
from tests.loading import loaded
from tests.transcript import HAIKU, START


def team(folder, before=None, after=None, bases=(40_000, 40_000)):
    """user-a does something else from the seventh session on, and user-b never does."""
    for number in range(12):
        late = number >= 6
        Session(folder, number, base=bases[late]).work(**(after if late else before) or {}).save()
        Session(folder, 100 + number, "user-b").work().save()
    return loaded(folder).dataset


def per_1000(dataset, numbers):
    sids = dataset.sessions.filter(person="user-a").sort("started")["sid"][numbers]
    return 1000 * dataset.turns.filter(pl.col("sid").is_in(sids.implode()))["cost"].mean()


@pytest.mark.parametrize(
    ("kind", "made", "levels"),
    [
        ("startup", {"bases": (40_000, 25_000)}, "start-up 40k to 25k tokens"),
        ("startup", {"bases": (25_000, 40_000)}, "start-up 25k to 40k tokens"),
        ("model", {"after": {"model": HAIKU}}, "to haiku-4-5"),
    ],
)
def test_where_the_work_is_the_same_a_change_is_worth_the_difference_in_cost(tmp_path, kind, made, levels):
    dataset = team(tmp_path, **made)
    (row,) = changes(dataset, QUERY).to_dicts()
    assert row["key"] == f"{kind}:user-a:{START + timedelta(hours=6):%Y-%m-%dT%H:%M}:{row['at']:%S}Z"
    assert row["change"].endswith(levels) and (row["sessions_before"], row["sessions_after"]) == (6, 6)
    assert row["saving_per_1000_turns_cost"] == approx(per_1000(dataset, slice(6)) - per_1000(dataset, slice(6, 12)))


def test_a_change_is_found_over_all_history_and_listed_by_the_range_and_filters(tmp_path):
    dataset = team(tmp_path, bases=(40_000, 25_000))
    hour = timedelta(hours=1)
    asked = [{"since": START + 6 * hour}, {"since": START + 7 * hour}, {"person": "user-a"}, {"person": "user-b"}]
    assert [changes(dataset, replace(QUERY, **each)).height for each in asked] == [1, 0, 1, 0]


def test_a_longer_cache_with_no_pauses_is_a_loss_and_names_the_version_that_came_with_it(tmp_path):
    dataset = team(tmp_path)
    late = pl.col("sid").is_in(dataset.sessions.filter(person="user-a").sort("started")["sid"][6:].implode())
    turns = dataset.frames.turns.with_columns(
        cache_seconds=pl.when(late).then(3600).otherwise(300), cache_write_1h=late * pl.col("cache_write")
    )
    sessions = dataset.frames.sessions.with_columns(version=pl.when(late).then(pl.lit("2.2")).otherwise(pl.lit("2.1")))
    frames = replace(dataset.frames, turns=priced(turns, dataset.settings).collect(), sessions=sessions)
    dataset = replace(dataset, frames=frames)
    (row,) = changes(dataset, QUERY).to_dicts()
    assert (row["before"], row["after"], row["version_before"], row["version_after"]) == ("5m", "1h", "2.1", "2.2")
    assert (
        0 > row["saving_per_1000_turns_cost"] == approx(per_1000(dataset, slice(6)) - per_1000(dataset, slice(6, 12)))
    )


def test_only_a_commit_that_moves_a_memory_file_by_a_tenth_and_that_a_session_saw_counts(tmp_path):
    sizes = {-50: 5_000, -40: 10_000, 1.5: 10_500, 3.5: 14_000, 5.2: 100, 5.4: 14_000, 500: 30_000}
    versions = [("app", "CLAUDE.md", START + timedelta(hours=at), str(at), size) for at, size in sizes.items()]
    history = RepoHistory(memory_files=pl.DataFrame(versions, MEMORY_FILES, orient="row"))
    (row,) = changes(replace(team(tmp_path), history=history), QUERY).to_dicts()
    assert (row["target"], row["before"], row["after"], row["commit"]) == ("app:CLAUDE.md", "10500", "14000", "3.5")
    assert row["saving_per_1000_turns_cost"] < 0


def test_the_table_fits_a_narrow_terminal(tmp_path, cli, monkeypatch):
    team(tmp_path, bases=(40_000, 25_000))
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("report", "changes", tmp_path).out
    assert "startup:user-a" in out and "40k to 25k" in out and max(map(len, out.splitlines())) <= 80


def test_the_summary_lists_the_changes_in_its_range(tmp_path, cli):
    dataset = team(tmp_path, bases=(40_000, 25_000))
    saved = per_1000(dataset, slice(6)) - per_1000(dataset, slice(6, 12))
    page = cli("summary", tmp_path, "--since", START.isoformat()).out
    (line,) = (line for line in page.splitlines() if "user-a: start-up 40k to 25k tokens" in line)
    assert line.endswith(f"saves ${saved:.2f}")
    assert "What changed" not in cli("summary", tmp_path, "--since", (START + timedelta(days=1)).isoformat()).out


def test_changes_that_are_replayed_on_the_same_sessions_each_have_their_own_worth(tmp_path):
    for number in range(24):
        Session(tmp_path, number, base=(25_000, 40_000, 30_000)[number // 8]).work().save()
    dataset = loaded(tmp_path).dataset
    first, second, third = (per_1000(dataset, slice(at, at + 8)) for at in (0, 8, 16))
    assert changes(dataset, QUERY)["saving_per_1000_turns_cost"].to_list() == approx([second - third, first - second])


@pytest.mark.parametrize(
    ("order", "lean_version", "kind", "words"),
    [
        (
            "HHHHHHHHLHHLHLLLLLLLL",
            "2.1.17",
            "two-setups",
            "two set-ups: start-up 44k or 28k (stale 2.1.17)",
        ),
        ("H" * 20 + "LLLHLLLHLLLHLLLHLL", "2.1.37", "two-setups", "two set-ups: start-up 44k or 28k"),
        ("HHHHHHHHLHHLHLLLLLLLL", "2.1.100", "startup", "start-up 44k to 28k tokens"),
        ("HHHHHHHHLLLLLLLL", "2.1.17", "startup", "start-up 44k to 28k tokens"),
    ],
    ids=["a stale install", "two machines", "an upgrade of both", "a rollback"],
)
def test_levels_that_alternate_are_two_setups_and_save_nothing(tmp_path, order, lean_version, kind, words):
    for number, level in enumerate(order):
        session = Session(tmp_path, number, base={"H": 44_000, "L": 28_000}[level]).work()
        for line in session.lines:
            line["version"] = lean_version if level == "L" else "2.1.37"
        session.save()
    (row,) = changes(loaded(tmp_path).dataset, QUERY).to_dicts()
    assert (row["kind"], row["change"]) == (kind, words)
    assert (row["saving_per_1000_turns_cost"] is None) == (kind == "two-setups")
