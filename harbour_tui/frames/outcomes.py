"""The frames that say what came of some work. None holds a hash of a line."""

import polars as pl

from harbour_tui.frames.tables import TIME

OUTCOMES = ("landed", "reverted", "open", "dropped", "no_change", "unknown")

# What became of some committed lines.
LINE_FIGURES = pl.Schema(
    {
        "lines_committed": pl.Int64(),  # less those that were taken back before they could land
        "lines_on_main": pl.Int64(),  # of those, the ones whose commit or a copy of it reached the main branch
        "lines_landed": pl.Int64(),  # that the main branch gained
        "lines_surviving": pl.Int64(),
        "replaced_by": pl.String(),  # the main branch's commit that removed the most of the rest
        "replaced_subject": pl.String(),
        "lines_replaced": pl.Int64(),  # by that commit
    }
)
_LANDING = {"pull_request": pl.Int64(), "landed_at": TIME, "reverted_pct": pl.Float64()}
# A row for a session's lines in a commit, and one with no session for each whole commit.
FATES = pl.Schema(
    {"session": pl.String(), "repo": pl.String(), "commit": pl.String(), "thing": pl.String(), "authored": TIME}
    | dict(LINE_FIGURES)
    | _LANDING
)
# A row for each merge or branch under each `name` that it goes by: `@branch`, `#12` or a ticket's id.
BRANCHES = pl.Schema({"repo": pl.String(), "name": pl.String(), "committed_at": TIME, **_LANDING})
# All that a checkout showed of one beat's work. Exports carry it, so that a reader needs no checkout.
EVIDENCE = pl.Schema(
    {
        "session": pl.String(),
        "beat": pl.Int64(),
        "outcome": pl.String(),
        "seen_at": TIME,  # the checkout's newest commit
        "edited_at": TIME,
        "committed_at": TIME,
        "opened_at": TIME,
        "merged_at": TIME,
        **_LANDING,
        **LINE_FIGURES,
    }
)
