"""Matches sessions to one repo's commits by the lines that both added and removed."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from harbour_tui.frames.commits import LINKED_LINES, LINKS, ROUNDING, RepoCommits
from harbour_tui.frames.tables import among

_WINDOW = timedelta(days=14)  # from an edit to its commit
_ID_WINDOW = timedelta(days=1)  # so that a short id does not find a namesake
_WORKING_DAY = timedelta(hours=8)
_LEAST_LINES = 3
_FEW_LINES, _SMALL_SHARE = 10, 0.1
_SHORTEST_ID = 7
_LINE = ("thing", "line", "added")
_LINK = ("session", "commit")
_PAIR = ("copy_of", "commit")
_IS_COPY = pl.col("copy_of") != pl.col("commit")


def match_commits(repo: RepoCommits, edits: pl.DataFrame, ids: pl.DataFrame) -> RepoCommits:
    """Returns the repo with these sessions' links in place of any that it had.

    `edits` has `session`, `at`, `thing`, `line` and `added`. `ids` has `session`, `at` and the start of a `commit`.
    """
    commits = repo.commits.with_columns(size=pl.col("added") + pl.col("removed"))
    lines = repo.lines.join(commits.select("commit", "at", "authored"), on="commit")
    made, written = _linked_by_id(ids, commits), _with_writers(edits, lines)
    # Where a script made the changes, only the commit's own lines can lead to its copies.
    scripted = made.join(written, on=_LINK, how="anti")
    found = _copies(written, commits), _copies_of(scripted, lines, commits), _copies_by_subject(made, commits)
    copies = pl.concat(found).unique()
    credited = pl.concat([written.filter(~_IS_COPY), written.join(copies, on=_PAIR, how="semi")])
    links = _links(credited, _with_copies(made, copies), commits)

    is_unlinked = ~among(links["commit"], "commit")
    follow_ups = _follow_ups(edits, lines.filter(is_unlinked), commits)
    their_copies = pl.concat([_copies_of(follow_ups, lines, commits), _copies_by_subject(follow_ups, commits)])
    follow_ups = _with_copies(follow_ups, their_copies).filter(is_unlinked).sort("copy_of", nulls_last=True)
    follow_ups = follow_ups.unique(_LINK, keep="first").with_columns(basis=pl.lit("follow-up"), lines=0)
    links = pl.concat([links, follow_ups], how="diagonal_relaxed")
    return replace(
        repo,
        links=_with_landings(links, pl.concat([copies, their_copies]), commits),
        linked_lines=credited.join(links.filter(pl.col("lines") > 0), on=_LINK, how="semi")[LINKED_LINES.names()],
    )


def _linked_by_id(ids: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    start = pl.col("commit").str.head(_SHORTEST_ID)
    shown = ids.select("session", start=start, shown="commit", shown_at="at")
    found = commits.select("commit", "at", start=start).join(shown, on="start")
    is_close = (pl.col("at") - pl.col("shown_at")).abs() <= _ID_WINDOW
    return found.filter(pl.col("commit").str.starts_with(pl.col("shown")), is_close).select(_LINK).unique()


def _with_writers(edits: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Gives each commit's line the `session` that last wrote it. `copy_of` is the first commit to have that edit.

    A rebase changes when a commit was committed, and an amendment adds edits that came after it was authored. So an
    edit is looked for before the one time, and failing that before the other.
    """
    wrote = edits.select(*_LINE, "session", wrote_at="at").sort("wrote_at", "session")
    wanted = lines.join(wrote, on=_LINE, how="semi")

    def before(rows: pl.DataFrame, time: pl.Expr) -> pl.DataFrame:
        timed = rows.select(lines.columns).with_columns(seen=time + ROUNDING).sort("seen")
        return timed.join_asof(wrote, left_on="seen", right_on="wrote_at", by=_LINE, check_sortedness=False)

    authored = before(wanted, pl.min_horizontal("authored", "at"))
    is_recent = (pl.col("seen") - pl.col("wrote_at") <= _WINDOW).fill_null(False)
    # What an earlier commit has taken cannot be what an amendment added.
    is_taken = pl.col("seen") > pl.col("seen").min().over(*_LINE, "wrote_at")
    may_be_amended = (~is_recent | is_taken) & (pl.col("at") > pl.col("authored"))
    found = pl.concat([authored.filter(~may_be_amended), before(authored.filter(may_be_amended), pl.col("at"))])
    return (
        found.drop_nulls("session")
        .sort("seen", "at", "commit")
        .with_columns(
            copy_of=pl.col("commit").first().over(*_LINE, "wrote_at"),
            is_in_time=is_recent.first().over(*_LINE, "wrote_at"),
        )
        .filter("is_in_time")
        .select(*_LINK, *_LINE, "copy_of", age=pl.col("seen") - pl.col("wrote_at"))
    )


def _copies(written: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Returns each pair of a commit and a later one that carries its work, as a rebase, cherry-pick or squash does."""
    about = commits.select("commit", "authored", "size", on_main=pl.col("landed_at").is_not_null())
    shared = (
        written.group_by(_PAIR)
        .agg(shared=pl.len())
        .with_columns(first=pl.col("shared").filter(~_IS_COPY).sum().over("copy_of"))
        .filter(_IS_COPY)
        .join(about, on="commit")
        .join(about, left_on="copy_of", right_on="commit", suffix="_before")
    )
    count = pl.col("shared")
    is_most_of_it = count * 2 >= pl.col("size")
    # Two commits that are both on the main branch mostly share a few stock lines by chance.
    carries = (count * 2 >= pl.col("first")) & (
        is_most_of_it | ((count >= _LEAST_LINES) & ~(pl.col("on_main") & pl.col("on_main_before")))
    )
    found = set(shared.filter(carries | (pl.col("authored") == pl.col("authored_before"))).select(_PAIR).rows())

    # A squash holds little of a commit that its own branch went on to rewrite.
    weak = set(shared.filter(~pl.col("on_main_before"), count >= _LEAST_LINES).select(_PAIR).rows()) - found
    unmerged = commits.filter(pl.col("landed_at").is_null()).select("commit", pl.col("parents").list.first())
    parents, squashes, seen = dict(unmerged.rows()), {commit for _, commit in weak}, set()
    for earlier, commit in [pair for pair in found if pair[1] in squashes]:
        while (earlier := parents.get(earlier)) and (earlier, commit) not in seen:
            seen.add((earlier, commit))
    return pl.DataFrame(list(found | (weak & seen)), dict.fromkeys(_PAIR, pl.String()), orient="row")


def _copies_of(links: pl.DataFrame, lines: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Returns the copies of these links' commits, as if each session had written all that its commit has."""
    as_edits = links.join(lines, on="commit").select("session", *_LINE, at=pl.min_horizontal("authored", "at"))
    return _copies(_with_writers(as_edits, lines), commits)


def _with_copies(links: pl.DataFrame, copies: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([links, links.rename({"commit": "copy_of"}).join(copies, on="copy_of")], how="diagonal")


def _follow_ups(edits: pl.DataFrame, lines: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Gives a commit to the session whose fresh lines it reworks, as a formatter or a fix by hand does."""
    place = ("thing", "line")
    wrote = edits.select(*place, "session", wrote_at="at").sort("wrote_at", "session")
    reworked = (
        lines.join(wrote, on=place, how="semi")
        .sort("authored")
        .join_asof(
            wrote, left_on="authored", right_on="wrote_at", by=place, tolerance=_WORKING_DAY, check_sortedness=False
        )
        .drop_nulls("session")
    )
    undoes = pl.col("reverts").is_not_null() | (pl.col("added") == 0)
    return (
        reworked.group_by(_LINK)
        .agg(pl.max("wrote_at"), lines=pl.len())
        .join(commits.filter(~undoes).select("commit", "size"), on="commit")
        .filter((pl.col("lines") >= _LEAST_LINES) | (pl.col("lines") * 2 >= pl.col("size")))
        .sort("lines", "wrote_at", "session")
        .unique("commit", keep="last")
        .select(_LINK)
    )


def _copies_by_subject(made: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Returns the copies that are told by their subject and author time, which is all that a merge or an image has."""
    stamped = commits.select("commit", "at", "authored", "subject")
    own = stamped.filter(among(made["commit"], "commit")).rename({"commit": "copy_of", "at": "made_at"})
    return own.join(stamped, on=["authored", "subject"]).filter(pl.col("at") > pl.col("made_at")).select(_PAIR)


def _links(credited: pl.DataFrame, by_id: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Returns the links that are strong enough. A link is a copy of the commit that most of its lines came by."""
    sources = credited.group_by(*_LINK, "copy_of").agg(pl.min("age"), lines=pl.len().cast(pl.Int64))
    named = by_id.with_columns(pl.col("copy_of").fill_null(pl.col("commit")), lines=pl.lit(0, pl.Int64), is_named=True)
    count = pl.col("lines")
    # An edit that was never committed lies in wait, and stock lines of it turn up in someone else's large commit.
    is_chance = (
        (count < _FEW_LINES) & (count < pl.col("size") * _SMALL_SHARE) & ~_IS_COPY & (pl.col("age") > _WORKING_DAY)
    )
    basis = (
        pl.when("is_named")
        .then(pl.lit("id"))
        .when((count >= _LEAST_LINES) & ~is_chance)
        .then(pl.lit("lines"))
        .when(count * 2 >= pl.col("size"))
        .then(pl.lit("half"))
    )
    return (
        pl.concat([sources, named], how="diagonal")
        .sort("lines", "copy_of", descending=True)
        .group_by(_LINK)
        .agg(pl.first("copy_of"), count.sum(), pl.min("age"), pl.any("is_named"))
        .join(commits.select("commit", "size"), on="commit")
        .with_columns(basis=basis, copy_of=pl.when(_IS_COPY).then("copy_of"))
        .drop_nulls("basis")
        .select(*_LINK, "basis", "lines", "copy_of")
    )


def _with_landings(links: pl.DataFrame, copies: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Adds when each link landed: when its commit, or any copy of the same work, reached the main branch."""
    own = commits.select("commit", "landed_at").drop_nulls()
    of_copies = copies.join(own, on="commit").select(commit="copy_of", landed_at="landed_at")
    first = pl.concat([own, of_copies]).group_by("commit").agg(pl.min("landed_at"))
    return (
        links.join(commits.select("repo", "commit", "at", "landed_at"), on="commit")
        .join(first, on="commit", how="left", suffix="_copied")
        .join(first, left_on="copy_of", right_on="commit", how="left", suffix="_source")
        .with_columns(pl.coalesce("landed_at", "landed_at_copied", "landed_at_source"))
        .with_columns(landed=pl.col("landed_at").is_not_null())
        .select(LINKS.names())
        .sort("at", *_LINK)
    )
