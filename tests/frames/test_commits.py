"""A repo's commits, and their links to sessions."""

from harbour_tui.frames.commits import LINKED_LINES, RepoCommits


def test_leaving_out_no_sessions_keeps_a_long_table_whole():
    lines = LINKED_LINES.to_frame().clear(100_000)  # long enough for polars to filter it in parts
    assert RepoCommits(linked_lines=lines).without(()).linked_lines.height == 100_000
