"""What came of a session, and the commits that its edits went into."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.session.story import Ending, Story
from harbour_tui.analysis.spend.sessions import main_outcomes
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted
from harbour_tui.ui.drawing.columns import Column, figure, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, plain
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.drawing.outcomes import outcome_and_time, outcome_word, pull_request
from harbour_tui.ui.panes.session.story import with_quote

_SHORT_ID = 8


class SessionOutcome(NamedTuple):
    piece: Row  # the piece of work that had the outcome of most of its cost
    commits: pl.DataFrame  # oldest first, without their rebased or squashed copies
    lead: Line  # says whose outcome it is, unless the session's own commits had it


def outcome_of(dataset: Dataset, session: pl.DataFrame, query: Query) -> SessionOutcome | None:
    """Returns what came of a session, or None if git has not told."""
    history = dataset.history
    if not history.has_outcomes:
        return None
    beats = dataset.outcomes.beats.join(main_outcomes(Selection(dataset, query, session)), on=["sid", "outcome"])
    if beats.is_empty():
        return None
    piece = dataset.outcomes.pieces.filter(piece=beats["piece"][beats["beat"].arg_max() or 0]).row(0, named=True)
    links = history.links.filter(session=session["session"][0])
    commits = (
        links.filter(~pl.col("copy_of").is_in(links["commit"].implode()).fill_null(False))
        .join(history.commits.select("repo", "commit", "subject"), on=["repo", "commit"], how="left")
        .sort("at", "commit")
    )
    lead = "its branch " if "@" in piece["piece"] else "its ticket "
    lead += {"open": "is ", "dropped": "was ", "no_change": "made "}.get(piece["outcome"], "")
    has_commits = commits["landed"].any() if piece["merged"] else not commits.is_empty()
    is_own = has_commits or piece["piece"] == session["session"][0] or piece["outcome"] == "unknown"
    return SessionOutcome(piece, commits, [] if is_own else plain(lead))


def outcome_line(outcome: SessionOutcome | None, story: Story, ending: Ending, query: Query, width: int) -> Line:
    """Returns what came of its work: from git where that tells, and otherwise from its transcript."""
    commit_times = outcome.commits["at"].to_list() if outcome else []
    parts = [outcome.lead + outcome_and_time(outcome.piece, query), pull_request(outcome.piece)] if outcome else []
    if not ending.left_failing:
        if story.edited_since and not any(at >= story.last_edit_at for at in commit_times):
            parts.append(plain("edits not committed", "warning"))
        if story.last_check_passed is False and ending.how != "working":
            parts.append(plain("last check failed", "warning"))
    if commit_times:
        parts.append(plain(f"its edits are in {counted(len(commit_times), 'commit')}"))
    elif made := {noun: count for noun, count in (("commit", story.commits), ("PR", story.pull_requests)) if count}:
        parts.append(plain(", ".join(counted(count, noun) for noun, count in made.items())))
    if story.last_check_passed and ending.how != "working":
        parts.append(plain("last check passed"))
    kind, name = story.last_shipped if story.last_shipped and not story.edited_since else ("", None)
    link = " · last commit " if kind == "commit" else " · last PR "
    return with_quote(as_many_as_fit(list(filter(None, parts)), width), link, name, width)


def commit_lines(commits: pl.DataFrame, query: Query, width: int, height: int) -> list[Line]:
    """Returns the commits as a table with headings."""
    times = [moment(at, query) for at in commits["at"]]
    columns = [
        Column("commit", lambda row, _: plain(row["commit"][:_SHORT_ID], "muted"), _SHORT_ID),
        Column("made", lambda row, _: moment(row["at"], query), longest(times, 4), spare=1),
        figure("its lines", "lines", lambda row: counted(row["lines"], "line") if row["lines"] else "", 11, spare=2),
        Column("", lambda row, _: outcome_word("landed") if row["landed"] else plain("not landed", "muted"), 10),
        Column("subject", lambda row, _: row["subject"] or "", 12, 200),
    ]
    return lay_out(columns, width).table(commits.to_dicts())
