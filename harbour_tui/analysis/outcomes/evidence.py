"""Gathers what git and the exports know of each beat's work. A beat is the least that has one ticket."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from harbour_tui.analysis.core.measures import known_sum
from harbour_tui.frames.commits import ROUNDING, RepoHistory
from harbour_tui.frames.outcomes import EVIDENCE, LINE_FIGURES
from harbour_tui.frames.tables import among

# A pull request that is named from one of these is being looked at: it is not the branch's own.
TRUNKS = ("main", "master", "trunk", "develop", "HEAD", "")
BEAT = ("sid", "beat")
_COUNTS = ("lines_committed", "lines_on_main", "lines_landed", "lines_surviving")
_FIRST_RULES_WITH_EDITS = 3
_IS_EDITED = pl.col("edited_at").is_not_null()
_IS_ON_BRANCH = ~pl.col("branch").fill_null("").is_in(TRUNKS)
_ON_MAIN = pl.col("lines_on_main").fill_null(0)
HAS_LANDED = (_ON_MAIN > 0) & (pl.col("lines_committed") <= _ON_MAIN * 2)
MOST_REPLACED = pl.col("replaced_by", "replaced_subject").sort_by("lines_replaced", "replaced_by").last()


def evidence(
    sessions: pl.DataFrame,
    turns: pl.DataFrame,
    touches: pl.DataFrame,
    no_tickets: Collection[str],
    history: RepoHistory,
) -> pl.DataFrame:
    """Returns a row for each beat with a turn: its `piece` of work, and the columns of `EVIDENCE`."""
    edits = touches.lazy().filter(pl.col("repo").is_not_null(), action="edit")
    beats = _with_named_pulls(_beats(sessions, turns, edits, no_tickets), sessions)
    if history.commits.height or history.links.height:
        beats = beats.collect().lazy()
        beats = _with_git(beats.join(_lines(beats, edits, history), on=BEAT, how="left"), history)
    rows = beats.collect()
    absent = {name: kind for name, kind in EVIDENCE.items() if name not in rows}
    rows = rows.with_columns(pl.lit(None, kind).alias(name) for name, kind in absent.items())
    if history.outcomes.is_empty():
        return rows
    exported = history.outcomes.join(rows, on=["session", "beat"], how="semi")
    known = merge_evidence(pl.concat([exported, rows.select(EVIDENCE.names())]))
    known = known.drop("commits")  # they were taken from the links, of which a frozen clock hides some
    return rows.drop(known.columns[2:]).join(known, on=["session", "beat"])


def merge_evidence(rows: pl.DataFrame) -> pl.DataFrame:
    """Makes one row of each beat's several. A checkout that sees less than another did takes nothing away."""
    # The figures come from whichever saw the most land. An exporter's are exact, and a reader's are only scaled.
    has_landed, is_exact = HAS_LANDED.fill_null(False), pl.col("lines_surviving").is_not_null()
    rank = has_landed.cast(pl.Int8) * 4 + is_exact.cast(pl.Int8) * 2 + pl.col("lines_committed").is_not_null()
    best = rows.sort(rank, "seen_at", maintain_order=True).unique(["session", "beat"], keep="last")
    facts = (
        rows.sort("seen_at", maintain_order=True)
        .group_by("session", "beat")
        .agg(
            pl.col("outcome", "pull_request").drop_nulls().last(),
            pl.col("reverted_pct", "reverted_at").filter(pl.col("reverted_pct").is_not_null()).last(),
            pl.max("seen_at", "edited_at", "committed_at"),
            pl.min("opened_at", "merged_at"),
            pl.col("commits").explode().drop_nulls().unique(maintain_order=True),
        )
    )
    figures = best.select("session", "beat", "landed_at", *LINE_FIGURES)
    return facts.join(figures, on=["session", "beat"]).select(EVIDENCE.names())


def with_exported(own: RepoHistory, exported: RepoHistory) -> RepoHistory:
    """Adds the exports' links and outcomes. A checkout can show that a link has landed, never that it has not."""
    if exported.links.is_empty() and exported.outcomes.is_empty():
        return own
    copied = own.landings.filter(pl.col("session").is_null(), HAS_LANDED)
    landings = pl.concat(rows.select("commit", "landed_at") for rows in (own.commits, copied)).drop_nulls()
    theirs = exported.links.join(landings.group_by("commit").min(), on="commit", how="left", suffix="_here")
    theirs = theirs.with_columns(pl.coalesce("landed_at", "landed_at_here")).drop("landed_at_here")
    links = (
        pl.concat([own.links, theirs])
        .with_columns(pl.col("landed_at").fill_null(pl.min("landed_at").over("session", "commit")))
        .unique(["session", "commit"], keep="first")
        .with_columns(landed=pl.col("landed_at").is_not_null())
        .sort("at", "session", "commit")
    )
    return replace(
        own,
        links=links,
        outcomes=merge_evidence(pl.concat([own.outcomes, exported.outcomes])),
        subjects=pl.concat([own.subjects, exported.subjects]).unique("commit", keep="first"),
    )


def _beats(
    sessions: pl.DataFrame, turns: pl.DataFrame, edits: pl.LazyFrame, no_tickets: Collection[str]
) -> pl.LazyFrame:
    """Returns a row for each beat. Its `branch` is the last that it was on, but not a main branch it went back to."""
    edited = edits.group_by(BEAT).agg(
        first_edit=pl.min("at"), edited_at=pl.max("at"), edited_repo=pl.col("repo").sort_by("at").last()
    )
    is_worked_on = _IS_ON_BRANCH & (pl.col("last_at") >= pl.col("first_edit")).fill_null(True)
    ticket = pl.when(~among(no_tickets, "ticket")).then("ticket")
    keyed_branch = pl.col("ticket").str.extract("@(.+)")
    names_ticket = pl.col("branch").str.to_uppercase().str.contains(pl.col("ticket"), literal=True)
    is_old = pl.col("reader_version").fill_null(0) < _FIRST_RULES_WITH_EDITS
    is_own = _IS_ON_BRANCH & (_IS_EDITED | (keyed_branch.is_null() & (pl.col("ticket").is_null() | names_ticket)))
    return (
        turns.lazy()
        .group_by(*BEAT, "branch")
        .agg(pl.first("ticket"), first_at=pl.min("at"), last_at=pl.max("at"))
        .join(edited, on=BEAT, how="left")
        .sort(is_worked_on, "last_at", "branch")
        .group_by(BEAT)
        .agg(pl.last("branch", "ticket", "edited_at", "edited_repo"), pl.min("first_at"), pl.max("last_at"))
        .join(sessions.lazy().select("sid", "session", "repo", "source", is_old=is_old), on="sid")
        .with_columns(ticket=ticket)
        .with_columns(
            piece=pl.coalesce("ticket", "session"),
            repo=pl.coalesce("edited_repo", pl.col("ticket").str.extract("^([^@#]+)[@#]"), "repo"),
            own_branch=pl.when(is_own).then("branch").otherwise(keyed_branch),
        )
        .with_columns(started=pl.min("first_at").over("piece"))
        .drop("edited_repo")
    )


def _with_named_pulls(beats: pl.LazyFrame, sessions: pl.DataFrame) -> pl.LazyFrame:
    """Adds the `pull_request` that a beat opened or named as its own, and when it was `opened_at`."""
    named = (
        sessions.lazy()
        .select("sid", "pull_request_times")
        .explode("pull_request_times")
        .select("sid", pl.col("pull_request_times").str.extract_groups(r"^(?<opened_at>\d+) (?<pull_request>\d+)$"))
        .unnest("pull_request_times")
        .cast({"opened_at": pl.Int64, "pull_request": pl.Int64}, strict=False)
        .drop_nulls()
        .cast({"opened_at": EVIDENCE["opened_at"]})
    )
    is_own = pl.col("own_branch").is_not_null() | _IS_EDITED.any().over("sid", "piece")
    starts = beats.select(*BEAT, "first_at", is_own=is_own).sort("first_at")
    placed = named.sort("opened_at").join_asof(
        starts, left_on="opened_at", right_on="first_at", by="sid", check_sortedness=False
    )
    firsts = placed.filter("is_own").group_by(BEAT).agg(pl.first("opened_at", "pull_request"))
    return beats.join(firsts, on=BEAT, how="left")


def _lines(beats: pl.LazyFrame, edits: pl.LazyFrame, history: RepoHistory) -> pl.LazyFrame:
    """Returns each beat's commits, and what became of its lines in them."""
    share = pl.col("reverted_pct")
    most_landed = pl.col("pull_request", "landed_at").sort_by("lines_on_main", "landed_at").last()
    return (
        _in_beats(_linked(history), beats, edits, history.outcomes)
        .group_by(BEAT)
        .agg(
            *map(known_sum, _COUNTS),
            MOST_REPLACED,
            pl.max("lines_replaced"),
            most_landed.name.prefix("lines_"),
            lines_reverted_pct=pl.when(_ON_MAIN.sum() > 0).then((share * _ON_MAIN).sum() / _ON_MAIN.sum()),
            lines_reverted_at=pl.max("reverted_at"),
            commits=pl.col("commit").filter(pl.col("copy_of").is_null()).sort_by(_when_original("at")),
            last_linked=_when_original("at").max(),
            is_seen=pl.col("lines_committed").count() > 0,
        )
    )


def _when_original(column: str) -> pl.Expr:
    return pl.col(column).filter(pl.col("copy_of").is_null())


def _linked(history: RepoHistory) -> pl.LazyFrame:
    """Returns the links with their landings. One whose own lines are not known takes its part of its commit's."""
    links = history.links.lazy().select("session", "commit", "at", "basis", "lines", "copy_of")
    landings = history.landings.lazy().drop("repo")
    own = landings.drop_nulls("session")
    is_exact = among(history.landings["session"].drop_nulls().unique(), "session") & (pl.col("lines") > 0)
    part = pl.when(pl.col("lines") > 0).then(pl.col("lines") / pl.col("lines_committed").clip(1)).otherwise(1)
    has_lines = (pl.col("lines") > 0) | (pl.col("basis") == "id")  # a script's work is in the commit that it made
    whole = landings.filter(pl.col("session").is_null()).drop("session").unique("commit")
    scaled = (
        links.filter(~is_exact, pl.col("copy_of").is_null())
        .join(whole, left_on=pl.when(has_lines).then("commit"), right_on="commit", how="left", coalesce=False)
        .drop("commit_right")
        .with_columns((pl.col(*_COUNTS, "lines_replaced") * part.clip(0, 1)).round().cast(pl.Int64))
    )
    return pl.concat([links.filter(is_exact).join(own, on=["session", "commit"], how="left"), scaled])


def _in_beats(linked: pl.LazyFrame, beats: pl.LazyFrame, edits: pl.LazyFrame, exported: pl.DataFrame) -> pl.LazyFrame:
    """Gives each commit to the beat that last edited its main file, else any file, else to the one under way."""
    edits = edits.select(*BEAT, "thing", "at").join(beats, on=BEAT, how="semi")
    firsts = beats.group_by("sid", "session").agg(first_beat=pl.min("beat"))
    rows = linked.join(firsts, on="session").with_columns(made=pl.coalesce("authored", "at") + ROUNDING).sort("made")
    earlier = (
        ("by_file", edits, ["sid", "thing"]),
        ("by_edit", edits, ["sid"]),
        ("by_time", beats.rename({"first_at": "at"}), ["sid"]),
    )
    for name, events, by in earlier:
        events = events.select(*by, pl.col("beat").alias(name), made="at").sort("made")
        rows = rows.join_asof(events, on="made", by=by, check_sortedness=False)
    # An exporter knew the file, which a reader does not.
    placed = exported.lazy().select("session", by_export="beat", commit="commits").explode("commit")
    rows = rows.join(placed.group_by("session", "commit").min(), on=["session", "commit"], how="left")
    return rows.with_columns(beat=pl.coalesce("by_export", "by_file", "by_edit", "by_time", "first_beat"))


def _with_git(beats: pl.LazyFrame, history: RepoHistory) -> pl.LazyFrame:
    beats = beats.collect().lazy()
    now = history.known_at or datetime.now(UTC)
    is_plausible = pl.col("at") < now + timedelta(days=1)  # one wrong clock must not drop all open work
    seen = history.commits.lazy().filter(is_plausible).group_by("repo").agg(seen_at=pl.max("at"))
    # Without its lines' hashes, work that was committed to another branch than its own would look dropped.
    has_hashes = pl.col("source").is_null() & ~pl.col("is_old") & ~among(history.withheld, "session")
    can_tell = ~_IS_EDITED | has_hashes | pl.any_horizontal("is_seen", "has_branch")
    by_lines = HAS_LANDED | pl.col("merged_at").is_null()
    of_ticket = pl.when(~_IS_EDITED).then("ticket_pull_request")
    number = pl.coalesce(
        "pull_request", "branch_pull_request", pl.when(HAS_LANDED).then("lines_pull_request"), of_ticket
    )
    return (
        beats.join(_branches(beats, history), on=BEAT, how="left")
        .join(seen, on="repo", how="left")
        .with_columns(
            pl.when(can_tell).then("seen_at"),
            pull_request=number,
            committed_at=pl.max_horizontal("committed_at", "last_linked"),
            landed_at="lines_landed_at",
            reverted_pct=pl.when(by_lines).then("lines_reverted_pct").otherwise("reverted_pct"),
            reverted_at=pl.when(by_lines).then("lines_reverted_at").otherwise("reverted_at"),
            # The exporter counted these from the session's own lines.
            lines_surviving=pl.when(pl.col("source").is_null()).then("lines_surviving"),
        )
        .drop("is_seen", "has_branch", "last_linked", "branch_pull_request", "ticket_pull_request")
        .drop("lines_pull_request", "lines_landed_at", "lines_reverted_pct", "lines_reverted_at")
    )


def _branches(beats: pl.LazyFrame, history: RepoHistory) -> pl.LazyFrame:
    """Returns the first merge since each beat began, or else the last since its piece of work did."""
    names = (
        "@" + pl.col("own_branch"),
        "#" + pl.col("pull_request").cast(pl.String),
        pl.col("ticket").str.extract(r"(#\d+$|^[^@#]+$)"),
    )
    named = pl.concat(beats.select(*BEAT, "repo", "first_at", "started", name=name) for name in names)
    # Any of a ticket's branches can land it, but a beat's pull request is its own branch's, if it has one.
    is_ticket = ~pl.col("name").str.contains("^[@#]")
    merged, first_at = pl.col("landed_at"), pl.col("first_at")
    return (
        named.join(history.branches.lazy(), on=["repo", "name"])
        .filter(merged.is_null() | (merged + ROUNDING >= pl.col("started")))
        .sort(
            merged.is_null(), is_ticket, merged < first_at, (merged - first_at).abs(), "pull_request", nulls_last=True
        )
        .group_by(BEAT)
        .agg(
            pl.first("reverted_pct", "reverted_at"),
            pl.max("committed_at"),
            merged_at=merged.first(),
            branch_pull_request=pl.col("pull_request").filter(~is_ticket).drop_nulls().first(),
            ticket_pull_request=pl.col("pull_request").filter(is_ticket).drop_nulls().first(),
            has_branch=merged.is_null().any(),
        )
    )
