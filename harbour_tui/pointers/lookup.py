"""Answers what research asks most: where a symbol is, and what happened to a path or on a ticket."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.repeats import IS_FILE
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.errors import UserError
from harbour_tui.frames.tables import TIME, among
from harbour_tui.git.run import GitError
from harbour_tui.git.search import FoundCommit, commits_of_path, commits_of_ticket, uses_of
from harbour_tui.git.trees import Repo
from harbour_tui.settings.query import Query
from harbour_tui.text.masking import masked_start
from harbour_tui.text.numbers import name_list

T = TypeVar("T")
Row = dict[str, Any]
OnError = Callable[[GitError], None]  # is told of each question that git could not answer
Commits = Mapping[Repo, str]  # where to look in each checkout

KINDS = ("definition", "caller", "mention", "commit", "session", "file")
_LONGEST_TEXT = 120
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("key", "kind", "repo", "path"), pl.String()),
        "line": pl.Int64(),
        "commit": pl.String(),
        "at": TIME,
        **dict.fromkeys(("role", "ticket"), pl.String()),
        **dict.fromkeys(("reads", "edits"), pl.Int64()),
        "text": pl.String(),
    }
)
_COUNTS = {f"{action}s": (pl.col("action") == action).sum() for action in ("read", "edit")}


def lookup_symbol(symbol: str, commits: Commits, query: Query, on_error: OnError) -> pl.DataFrame:
    rows = [
        {
            "key": f"{repo.name}:{use.path}:{use.line}",
            "kind": use.kind,
            "repo": repo.name,
            "path": use.path,
            "line": use.line,
            "commit": commit,
            "text": masked_start(use.text, _LONGEST_TEXT),
        }
        for repo, commit in commits.items()
        for use in _ask_git(on_error, uses_of, repo, symbol, commit)
    ]
    return _as_frame(rows, query)


def lookup_path(given: str, commits: Commits, dataset: Dataset, query: Query, on_error: OnError) -> pl.DataFrame:
    """Returns a file's commits and sessions. `given` is its path, with or without its repo, or a unique ending."""
    touches = dataset.touches.filter(IS_FILE, among(Selection.of(dataset, query).sessions["sid"]))
    if query.repo:
        touches = touches.filter(pl.col("repo").str.to_lowercase() == query.repo.lower())
    known = {(repo, thing[len(repo) + 1 :]) for repo, thing in touches.select("repo", "thing").unique().rows()}
    known |= {(repo.name, path) for repo, commit in commits.items() for path in _ask_git(on_error, repo.files, commit)}
    wanted = given.replace("\\", "/").removeprefix("./")
    files = {(name, path) for name, path in known if wanted in (path, f"{name}:{path}", f"{name}/{path}")}
    files = files or {(name, path) for name, path in known if path.endswith(f"/{wanted}")}
    if len(paths := sorted({path for _, path in files})) > 1:
        raise UserError(f"{given} could be {name_list(paths, 8)}. Give more of its path.")
    # A file that has since been deleted is in no tree, but still has commits.
    files = files or {(repo.name, wanted) for repo in commits}
    rows = [
        row | {"path": path}
        for repo, commit in commits.items()
        for name, path in files
        if name == repo.name
        for row in _commit_rows(repo, _ask_git(on_error, commits_of_path, repo, path, commit))
    ]
    ours = touches.filter(among([f"{name}:{path}" for name, path in files], "thing"))
    rows += [row | {"path": paths[0]} for row in _session_rows(dataset.sessions.filter(among(ours["sid"])), ours)]
    return _as_frame(rows, query)


def lookup_ticket(
    ticket: str, commits: Mapping[Repo, str | None], dataset: Dataset, query: Query, on_error: OnError
) -> pl.DataFrame:
    """Returns the ticket's commits, its sessions, and the files that they edited."""
    on_it = pl.col("ticket").str.to_lowercase() == ticket.lower()
    sessions = Selection.of(dataset, query).sessions.filter(on_it | among(dataset.beats.filter(on_it)["sid"]))
    touches = dataset.touches.filter(IS_FILE, on_it, among(sessions["sid"]))
    owner = ticket.rpartition("#")[0].lower()
    rows = [
        row
        for repo, commit in commits.items()
        if owner in ("", repo.name.lower())
        for row in _commit_rows(repo, _ask_git(on_error, commits_of_ticket, repo, ticket, commit))
    ]
    edited = (
        touches.group_by("repo", key="thing")
        .agg(**_COUNTS)
        .filter(pl.col("edits") > 0)
        .sort("edits", "key", descending=[True, False])
        .with_columns(kind=pl.lit("file"), path=pl.col("key").str.strip_prefix(pl.col("repo") + ":"))
    )
    return _as_frame([*rows, *_session_rows(sessions, touches), *edited.to_dicts()], query)


def _ask_git(on_error: OnError, question: Callable[..., Iterable[T]], *about: object) -> Iterable[T]:
    """Returns the answer, or reports git's failure and returns nothing, so that the other answers still stand."""
    try:
        return question(*about)
    except GitError as error:
        on_error(error)
        return ()


def _commit_rows(repo: Repo, commits: Iterable[FoundCommit]) -> Iterator[Row]:
    for each in commits:
        subject = masked_start(each.message.partition("\n")[0], _LONGEST_TEXT)
        named = {"key": f"{repo.name}@{each.commit}", "kind": "commit", "repo": repo.name, "commit": each.commit}
        yield named | {"at": each.at, "text": subject}


def _session_rows(sessions: pl.DataFrame, touches: pl.DataFrame) -> list[Row]:
    return (
        sessions.join(touches.group_by("sid").agg(**_COUNTS), on="sid", how="left")
        .select("repo", "role", "ticket", pl.col(*_COUNTS).fill_null(0), key="session", at="started", text="title")
        .with_columns(kind=pl.lit("session"))
        .sort("key")
        .to_dicts()
    )


def _as_frame(rows: Sequence[Row], query: Query) -> pl.DataFrame:
    """Returns the rows by kind, and then the newest first."""
    return (
        pl.DataFrame(rows, _SCHEMA)
        .sort(pl.col("kind").cast(pl.Enum(KINDS)), "at", descending=[False, True], maintain_order=True)
        .with_columns(pl.col("at").dt.convert_time_zone(query.zone.key))
    )
