"""Finds the calls that fail in the same way in session after session, and what they cost."""

from datetime import datetime
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import largest_first
from harbour_tui.analysis.core.measures import SESSION_COUNT, TURN_COUNT, UNPRICED_TURNS, count_where, total
from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.analysis.core.recent import recent_sessions
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import PROGRAM, THREAD_ID, TURN_ID
from harbour_tui.facts.rows import NO_TEXT
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import counted

_LEAST_SESSIONS = 3
_SIGNATURES_SINCE = 3  # the first `RULES_VERSION` that kept them
# An agent looks things up all the time, so only a look that follows soon is a retry.
_LOOKUP_CLASSES, _LOOKUP_RETRY_TURNS = ("read", "search", "history", "web"), 3
_HAS_SIGNATURE = pl.col("error") != ""
_IS_CHAIN = pl.col("check").str.contains(" && ", literal=True).fill_null(False)
_RETRY_COLUMNS = ("sid", "thread", "turn", "beat", "call_class", "summary")  # what tells a retry
_KEY = pl.format("{}: {}", "name", "error")


class RecurringFailure(NamedTuple):
    """Describes one of a session's failures that other sessions have too."""

    command: str
    error: str
    calls: list[str]  # the keys of the session's own
    other_sessions: int
    spend: float | None  # of the session's own failed turns and their retries


def failures(dataset: Dataset, query: Query, listener: Listener = NO_LISTENER) -> pl.DataFrame:
    """Returns a row for each failure that recurs, the most expensive first. One turn can count in several rows."""
    selection = Selection.of(dataset, query)
    if note := _left_out_note(selection):
        listener.warn(note)
    calls = selection.calls.select(*_RETRY_COLUMNS, "at", "check", "error", program=PROGRAM)
    failed = _recurring(calls.filter(_HAS_SIGNATURE)).with_columns(key=_KEY).collect()
    turns = selection.turns.filter(among(failed["sid"])).select("cost", "tokens", "units", id=TURN_ID)
    figures = (*map(total, ("cost", "tokens", "units")), TURN_COUNT, UNPRICED_TURNS)
    spent = _turns_of(failed, calls, turns).group_by("key").agg(figures)
    return (
        failed.lazy()
        .join(dataset.sessions.lazy().select("sid", "session"), on="sid")
        .sort("at", "session")
        .group_by("key")
        .agg(
            _command(),
            pl.first("error"),
            pl.len().cast(pl.Int64).alias("failures"),
            SESSION_COUNT,
            last_session=pl.last("session"),
        )
        .join(spent, on="key", how="left")
        .join(_most_often(failed), on="key", how="left")
        .pipe(largest_first, "cost", "sessions")
        .collect()
    )


def recurring_in(dataset: Dataset, sid: int, now: datetime, measure: Measure = "cost") -> list[RecurringFailure]:
    """Returns a session's failures that recur, those that cost it most first.

    They are held against the recent sessions, which are always loaded, so the range makes no difference.
    """
    calls = dataset.calls.lazy().select("sid", "key", "check", "error", "program", "connector", "tool")
    is_own = pl.col("sid") == sid
    errors = calls.filter(is_own, _HAS_SIGNATURE).select("error").collect().to_series()
    if errors.is_empty():
        return []
    alike = calls.filter(among(errors, "error")).filter(is_own | among(recent_sessions(dataset, now)["sid"]))
    found = (
        _recurring(alike.with_columns(program=PROGRAM))
        .group_by("name", "error")
        .agg(_command(), calls=pl.col("key").filter(is_own), others=pl.col("sid").n_unique() - 1)
        .filter(pl.col("calls").list.len() > 0)
        .with_columns(key=_KEY)
        .collect()
    )
    if found.is_empty():
        return []
    own = dataset.calls.lazy().filter(is_own).select(*_RETRY_COLUMNS, call="key", program=PROGRAM).collect()
    failed = found.select("key", "name", call="calls").explode("call").join(own, on="call")
    turns = dataset.turns.lazy().filter(is_own).select(measure, id=TURN_ID)
    spent = _turns_of(failed, own.lazy(), turns).group_by("key").agg(total(measure).cast(pl.Float64))
    ranked = (
        found.lazy()
        .join(spent, on="key", how="left")
        .pipe(largest_first, measure, "others")
        .select("command", "error", "calls", "others", measure)
    )
    return [RecurringFailure(*row) for row in ranked.collect().rows()]


def _turns_of(failed: pl.DataFrame, calls: pl.LazyFrame, turns: pl.LazyFrame) -> pl.LazyFrame:
    """Returns, once for each failure's `key`, the turns that failed so and their retries."""
    tried = (failed.lazy(), _retries(failed, calls))
    return pl.concat(rows.select("key", id=TURN_ID) for rows in tried).unique().join(turns, on="id")


def _recurring(failed: pl.LazyFrame) -> pl.LazyFrame:
    """Keeps the failed calls that recur, each with the `name` of what failed.

    A chain like `make fmt && make lint` does not say which part failed. It goes with the part that fails so alone.
    """
    alone = failed.filter(~_IS_CHAIN).group_by("error", name="program").agg(SESSION_COUNT)
    is_part = pl.format(" && {} ", "check").str.contains(pl.format(" && {} ", "name"), literal=True)
    parts = (
        failed.filter(_IS_CHAIN)
        .select("check", "error")
        .unique()
        .join(alone, on="error")
        .filter(is_part)
        .group_by("check", "error")
        .agg(pl.col("name").sort_by("sessions", "name").last())
    )
    return (
        failed.join(parts, on=["check", "error"], how="left")
        .with_columns(name=pl.coalesce("name", "program"))
        .filter(pl.col("sid").n_unique().over("name", "error") >= _LEAST_SESSIONS)
    )


def _command() -> pl.Expr:
    """Names a group of failed calls. Where all of them are chains, their first program may well have passed."""
    chain = pl.col("check").mode().sort().first()
    return pl.when(_IS_CHAIN.all()).then(chain).otherwise(pl.first("name")).alias("command")


def _retries(failed: pl.DataFrame, calls: pl.LazyFrame) -> pl.LazyFrame:
    """Returns, for each failure, the next turn of its thread and beat that ran the same again, with its `key`."""

    def attempt(program: str) -> pl.Expr:
        file = pl.when(pl.col("call_class") == "edit").then("summary")
        return pl.struct(THREAD_ID, "beat", file.alias("file"), pl.col(program).alias("program")).hash()

    later = calls.filter(among(failed["sid"])).select(attempt=attempt("program"), again="turn").sort("again")
    tried = failed.lazy().with_row_index("row")
    is_soon = pl.col("again") - pl.col("turn") <= _LOOKUP_RETRY_TURNS
    return (
        pl.concat(tried.with_columns(attempt=attempt(program)) for program in ("program", "name"))
        .sort("turn")
        .join_asof(
            later,
            left_on="turn",
            right_on="again",
            by="attempt",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .filter(pl.col("again").is_not_null(), is_soon | ~among(_LOOKUP_CLASSES, "call_class"))
        .group_by("row")
        .agg(pl.first("key", "sid", "thread"), turn=pl.min("again"))
    )


def _most_often(failed: pl.DataFrame) -> pl.LazyFrame:
    """Returns, for each `key`, the file or command line that failed so in the most sessions.

    It is left out where it only repeats the failure's name, or where it is too rare among them to mean anything.
    """
    without_lines = pl.col("summary").str.replace(r":\d+-\d*$", "")
    sessions = pl.col("sessions")
    return (
        failed.lazy()
        .join(failed.lazy().group_by("key").agg(_command(), of=pl.col("sid").n_unique()), on="key")
        .group_by("key", "command", "of", most_often=pl.coalesce("check", without_lines))
        .agg(SESSION_COUNT)
        .filter((sessions >= _LEAST_SESSIONS) | (2 * sessions > pl.col("of")), pl.col("most_often") != "")
        .sort("sessions", "most_often", descending=[True, False])
        .unique("key", keep="first")
        .filter(
            ~pl.col("key").str.contains(pl.col("most_often"), literal=True), pl.col("most_often") != pl.col("command")
        )
        .select("key", most_often=pl.format("{} ({} sessions)", "most_often", "sessions"))
    )


def _left_out_note(selection: Selection) -> str | None:
    has_no_text = pl.col("title") == NO_TEXT
    is_older = ~has_no_text & (pl.col("reader_version") < _SIGNATURES_SINCE)
    # The dataset's own sessions have a stand-in for a title that was left out.
    sessions = selection.dataset.frames.sessions.filter(among(selection.sessions["sid"]))
    without_text, older = sessions.select(no_text=count_where(has_no_text), older=count_where(is_older)).row(0)
    reasons = {"exported with no text": without_text, "stored or exported before errors were kept": older}
    left_out = " and ".join(f"{counted(count, 'session')} {reason}" for reason, count in reasons.items() if count)
    return f"This leaves out the failures of {left_out}." if left_out else None
