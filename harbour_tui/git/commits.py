"""Brings what is known of a repo's commits up to date with its clones. Only a new commit's diff is read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from harbour_tui.frames.commits import COMMIT_LINES, COMMITS, REFS, RepoCommits
from harbour_tui.frames.tables import among
from harbour_tui.git.clones import Clone
from harbour_tui.git.diffs import Diff
from harbour_tui.git.log import CommitNode, landing_commits
from harbour_tui.text.masking import masked_name

HashLines = Callable[[Sequence[str]], pl.Series]
_CHANGED_LINE = "^[+-].{8}"  # a shorter one has no hash
_TIMES = ("at", "authored", "landed_at")
_LAST_SECOND = 253_000_000_000  # a wrong clock can give a time that no date has


def with_new_commits(
    known: RepoCommits,
    repo: str,
    clones: Sequence[Clone],
    since: datetime,
    hash_lines: HashLines,
    is_stopped: Callable[[], bool],
) -> RepoCommits:
    """Adds the clones' new commits. Those that git has lost stay, and a diff not read whole is tried again."""
    graph: dict[str, CommitNode] = {}
    listed, whole = set(known.commits["commit"]), set(known.commits.filter("is_whole")["commit"])
    rows, lines, is_shallow, first = [], [known.lines], False, since.timestamp()
    for clone in clones:
        own, boundary = clone.graph(), clone.boundary()
        # A shallow clone hides parents that another clone may show.
        graph |= {commit: node for commit, node in own.items() if node.parents or commit not in graph}
        is_shallow |= bool(boundary)
        unread = [
            commit for commit, node in own.items() if first <= node.seconds < _LAST_SECOND and commit not in whole
        ]
        for commit, message in clone.messages([commit for commit in unread if commit not in listed]).items():
            seconds, parents = own[commit]
            authored = message.authored if 0 < message.authored < _LAST_SECOND else seconds
            rows.append((repo, commit, parents, seconds, authored, message.subject, message.reverts))
        listed.update(unread)
        whole.update(commit for commit in unread if len(own[commit].parents) > 1)
        unread = [commit for commit in unread if commit not in whole and commit not in boundary]
        for batch in clone.diffs(unread):
            lines.append(_hashed(repo, batch, hash_lines))
            whole.update(diff.commit for diff in batch if diff.is_whole)
            if is_stopped():
                break

    every_line = pl.concat(lines, rechunk=True)
    if not known.commits["is_whole"].all():
        every_line = every_line.unique()
    described = COMMITS.names()[:7]
    commits = pl.concat([known.commits[described], _frame(rows, described)])
    sizes = every_line.group_by("commit").agg(pl.sum("added"), removed=(~pl.col("added")).sum())
    head = max((clone.head for clone in clones), key=lambda commit: graph[commit].seconds)
    commits = (
        _with_graph(commits, known.commits, graph, head, is_shallow)
        .join(sizes, on="commit", how="left")
        .with_columns(pl.col("added", "removed").fill_null(0), is_whole=among(whole, "commit"))
        .select(COMMITS.names())
        .cast(COMMITS)
        .sort("at", "commit")
    )
    return replace(known, commits=commits, lines=every_line, refs=_refs(known.refs, repo, clones))


def _hashed(repo: str, batch: Sequence[Diff], hash_lines: HashLines) -> pl.DataFrame:
    """Hashes the changed lines, each text once. A line that a renamed file lost goes with its old name."""
    files = [
        (diff.commit, masked_name(f"{repo}:{file.old_path}"), masked_name(f"{repo}:{file.path}"), file.hunks)
        for diff in batch
        for file in diff.files
    ]
    lines = (
        pl.DataFrame(files, dict.fromkeys(("commit", "old", "new", "text"), pl.String()), orient="row")
        .with_columns(pl.col("text").str.split("\n"))
        .explode("text", empty_as_null=False)
        .filter(pl.col("text").str.contains(_CHANGED_LINE))
        .with_columns(pl.col("text").str.slice(1), added=pl.col("text").str.starts_with("+"))
    )
    texts = lines.select(pl.col("text").unique())
    hashes = texts.with_columns(hash_lines(texts["text"].to_list())).drop_nulls()
    named = lines.join(hashes, on="text").with_columns(thing=pl.when("added").then("new").otherwise("old"))
    return named.select(COMMIT_LINES.names()).unique()


def _with_graph(
    commits: pl.DataFrame, known: pl.DataFrame, graph: dict[str, CommitNode], head: str, is_shallow: bool
) -> pl.DataFrame:
    """Says when each reached the main branch. What a shallow clone cannot see is as it was."""
    landed_by = landing_commits(graph, head)
    rows = [
        (commit, min(graph[landing].seconds, _LAST_SECOND), landing)
        for commit in commits["commit"]
        if (landing := landed_by.get(commit))
    ]
    landings = _frame(rows, names := ["commit", "landed_at", "landed_by"])
    if is_shallow:
        landings = pl.concat([known[names].drop_nulls(), landings]).unique("commit", keep="first")
    orphans = {commit: graph[commit].parents for commit in known.filter(parents=[])["commit"] if commit in graph}
    if found := [(commit, parents) for commit, parents in orphans.items() if parents]:  # the clone has been deepened
        commits = commits.update(_frame(found, ["commit", "parents"]), on="commit")
    return commits.join(landings, on="commit", how="left")


def _refs(known: pl.DataFrame, repo: str, clones: Sequence[Clone]) -> pl.DataFrame:
    tips = {tip for clone in clones for tip in clone.tips}
    now = pl.DataFrame([(repo, ref, commit, False) for ref, commit in tips], REFS, orient="row")
    gone = known.filter(pl.col("ref") != "HEAD").join(now, on="ref", how="anti").with_columns(is_deleted=True)
    return pl.concat([now, gone]).sort("ref", "commit")


def _frame(rows: Sequence[tuple[object, ...]], names: Sequence[str]) -> pl.DataFrame:
    """Returns these columns of `COMMITS`, given times in seconds."""
    schema = {name: pl.Int64() if name in _TIMES else COMMITS[name] for name in names}
    times = ((pl.col(name) * 1_000_000).cast(COMMITS[name]) for name in names if name in _TIMES)
    return pl.DataFrame(rows, schema, orient="row").with_columns(times)
