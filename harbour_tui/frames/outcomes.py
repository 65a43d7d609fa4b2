"""The frames that say what came of some work. None holds a hash of a line."""

from datetime import datetime, timedelta

import polars as pl

from harbour_tui.frames.tables import TIME

OUTCOMES = ("landed", "reverted", "open", "dropped", "no_change", "unknown")
SURVIVAL = timedelta(days=30)  # after landing, when the lines that are left are counted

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
_LANDING = {"pull_request": pl.Int64(), "landed_at": TIME, "reverted_pct": pl.Float64(), "reverted_at": TIME}
# A row for a session's lines in a commit, and one with no session for each whole commit.
LANDINGS = pl.Schema(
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
        "commits": pl.List(pl.String()),
        "seen_at": TIME,  # the checkout's newest commit
        "edited_at": TIME,
        "committed_at": TIME,
        "opened_at": TIME,
        "merged_at": TIME,
        **_LANDING,
        **LINE_FIGURES,
    }
)


def evidence_as_of(rows: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """Hides what came later. How many lines were left at an earlier moment than the exporter's is not known."""
    times = pl.col(name for name, kind in EVIDENCE.items() if kind == TIME and name != "seen_at")
    lands_later, is_reverted_later = ((pl.col(name) > now).fill_null(False) for name in ("landed_at", "reverted_at"))
    is_counted_later = (pl.min_horizontal("seen_at", pl.col("landed_at") + SURVIVAL) > now).fill_null(False)
    return rows.with_columns(
        pl.when(times <= now).then(times),
        pl.col("seen_at").clip(None, now),
        pl.col("lines_on_main", "lines_landed") * ~lands_later,
        pl.col("reverted_pct") * ~is_reverted_later,
        pl.when(~is_counted_later).then(pl.col("lines_surviving", "replaced_by", "replaced_subject", "lines_replaced")),
    )
