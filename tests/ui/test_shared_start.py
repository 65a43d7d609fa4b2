"""A list cuts what is the same, and keeps what differs."""

import polars as pl
import pytest

from harbour_tui.ui.drawing.columns import Column, lay_out_rows
from harbour_tui.ui.drawing.shared_start import drop_shared_start

PLAN = "/implement-plan thoughts/plans/2026-02-10-"


@pytest.mark.parametrize(
    ("names", "cells", "shown"),
    [
        (["agent-swarm", "agent-swarm-api", "agent-swarm-web", "site"], 12, ["agent-swarm", "…api", "…web", "site"]),
        ([f"{PLAN}login.md", f"{PLAN}logs.md", "Fix it"], 30, ["…login.md", "…logs.md", "Fix it"]),
        (["cli@ann/fix", "cli@bo/tidy", "ENT-1"], 40, ["ann/fix", "bo/tidy", "ENT-1"]),
        (["cli@main", "web@main"], 40, None),
        (["cli@a", "cli@b", "cli@c", "web@a"], 40, ["a", "b", "c", "web@a"]),
        (["Fix the page where people log in", "Fix the tests that fail at night"], 24, None),
        (["one/src/main", "one/src/test", "two/src/main", "two/src/test"], 10, None),
    ],
)
def test_a_shared_start_goes_only_where_that_helps(names, cells, shown):
    shorten = drop_shared_start(names)
    assert [shorten(name, cells) for name in names] == (shown or names)


@pytest.mark.parametrize(
    ("repos", "width", "kept"),
    [("aaaab", 40, ["title"]), ("aaaab", 90, ["title", "repo"]), ("aabbc", 40, ["title", "repo"])],
)
def test_a_column_that_repeats_gives_its_width_away(repos, width, kept):
    columns = [Column("title", lambda *_: "", 10, 60), Column("repo", lambda *_: "", 8, sort="repo", spare=1)]
    layout = lay_out_rows(columns, pl.DataFrame({"repo": list(repos)}), width)
    assert [column.title for column, _ in layout.placed] == kept
