"""Matches sessions to one repo's commits by the lines that both added and removed."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from harbour_tui.frames.commits import LINKED_LINES, LINKS, RepoCommits
from harbour_tui.frames.tables import among

ROUNDING = timedelta(seconds=1)  # git drops the fraction of a second
_WINDOW = timedelta(days=14)  # from an edit to its commit
_ID_WINDOW = timedelta(days=1)  # so that a short id does not find a namesake
_LEAST_LINES = 3
_SHORTEST_ID = 7
_LINE = ("thing", "line", "added")
_LINK = ("session", "commit")
_PAIR = ("copy_of", "commit")


def matched(repo: RepoCommits, edits: pl.DataFrame, ids: pl.DataFrame) -> RepoCommits:
    """Returns the repo with these sessions' links in place of any that it had.

    `edits` has `session`, `at`, `thing`, `line` and `added`. `ids` has `session`, `at` and the start of a `commit`.
    """
    commits = repo.commits.with_columns(size=pl.col("added") + pl.col("removed"))
    lines = repo.lines.join(commits.select("commit", "at", "authored"), on="commit")
    made, written = _made(ids, commits), _followed(edits, lines)
    # Where a script made the changes, only the commit's own lines can lead to its copies.
    scripted = made.join(written, on=_LINK, how="anti").join(lines, on="commit").select("session", "at", *_LINE)
    by_content = (_copies(found, commits) for found in (written, _followed(scripted, lines)))
    copies = pl.concat([*by_content, _rewritten(made, commits)]).unique()

    is_first = pl.col("copy_of") == pl.col("commit")
    credited = pl.concat([written.filter(is_first), written.join(copies, on=_PAIR, how="semi")])
    by_id = pl.concat([made, made.rename({"commit": "copy_of"}).join(copies, on="copy_of")], how="diagonal")
    links = _with_landings(_links(credited, by_id, commits), copies, commits)
    return replace(repo, links=links, linked_lines=credited.join(links, on=_LINK, how="semi")[LINKED_LINES.names()])


def _made(ids: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    start = pl.col("commit").str.head(_SHORTEST_ID)
    shown = ids.select("session", start=start, shown="commit", shown_at="at")
    found = commits.select("commit", "at", start=start).join(shown, on="start")
    is_close = (pl.col("at") - pl.col("shown_at")).abs() <= _ID_WINDOW
    return found.filter(pl.col("commit").str.starts_with(pl.col("shown")), is_close).select(_LINK).unique()


def _followed(edits: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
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
    doubtful = (~is_recent | is_taken) & (pl.col("at") > pl.col("authored"))
    found = pl.concat([authored.filter(~doubtful), before(authored.filter(doubtful), pl.col("at"))])
    return (
        found.drop_nulls("session")
        .sort("seen", "at", "commit")
        .with_columns(
            copy_of=pl.col("commit").first().over(*_LINE, "wrote_at"),
            is_in_time=is_recent.first().over(*_LINE, "wrote_at"),
        )
        .filter("is_in_time")
        .select(*_LINK, *_LINE, "copy_of")
    )


def _copies(written: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Returns each pair of a commit and a later one that carries its work, as a rebase, cherry-pick or squash does."""
    about = commits.select("commit", "authored", "size", on_main=pl.col("landed_at").is_not_null())
    shared = (
        written.group_by(_PAIR)
        .agg(shared=pl.len())
        .with_columns(first=pl.col("shared").filter(pl.col("copy_of") == pl.col("commit")).sum().over("copy_of"))
        .filter(pl.col("copy_of") != pl.col("commit"))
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


def _rewritten(made: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """Returns the copies that are told by their subject and author time, which is all that a merge or an image has."""
    stamped = commits.select("commit", "at", "authored", "subject")
    own = stamped.filter(among(made["commit"], "commit")).rename({"commit": "copy_of", "at": "made_at"})
    return own.join(stamped, on=["authored", "subject"]).filter(pl.col("at") > pl.col("made_at")).select(_PAIR)


def _links(credited: pl.DataFrame, by_id: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """A link is a copy of the commit that most of its lines came by."""
    sources = credited.group_by(*_LINK, "copy_of").agg(lines=pl.len().cast(pl.Int64))
    named = by_id.with_columns(pl.col("copy_of").fill_null(pl.col("commit")), lines=pl.lit(0, pl.Int64), is_named=True)
    count = pl.col("lines")
    basis = (
        pl.when("is_named")
        .then(pl.lit("id"))
        .when(count >= _LEAST_LINES)
        .then(pl.lit("lines"))
        .when(count * 2 >= pl.col("size"))
        .then(pl.lit("half"))
    )
    return (
        pl.concat([sources, named], how="diagonal")
        .sort("lines", "copy_of", descending=True)
        .group_by(_LINK)
        .agg(pl.first("copy_of"), count.sum(), pl.any("is_named"))
        .join(commits.select("repo", "commit", "at", "size"), on="commit")
        .with_columns(basis=basis, copy_of=pl.when(pl.col("copy_of") != pl.col("commit")).then("copy_of"))
        .drop_nulls("basis")
    )


def _with_landings(links: pl.DataFrame, copies: pl.DataFrame, commits: pl.DataFrame) -> pl.DataFrame:
    """A link has landed once its commit, or any other copy of the same work, is on the main branch."""
    own = commits.select("commit", "landed_at").drop_nulls()
    of_copies = copies.join(own, on="commit").select(commit="copy_of", landed_at="landed_at")
    first = pl.concat([own, of_copies]).group_by("commit").agg(pl.min("landed_at"))
    return (
        links.join(own, on="commit", how="left")
        .join(first, on="commit", how="left", suffix="_copied")
        .join(first, left_on="copy_of", right_on="commit", how="left", suffix="_source")
        .with_columns(pl.coalesce("landed_at", "landed_at_copied", "landed_at_source"))
        .with_columns(landed=pl.col("landed_at").is_not_null())
        .select(LINKS.names())
        .sort("at", *_LINK)
    )
