"""Guesses a task's files from its text alone, in four ways, and scores the guesses against what was edited."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import matching_sessions
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.measures import count_where, percent
from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.analysis.core.roles import has_role_in
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import among
from harbour_tui.git.log import CommitNode, landing_commits, log_with_paths
from harbour_tui.git.run import GitError
from harbour_tui.git.trees import Repo
from harbour_tui.pointers.mentions import named_files, named_symbols, path_tokens
from harbour_tui.pointers.source_index import SourceIndex
from harbour_tui.pointers.task_text import task_text
from harbour_tui.pointers.ticket_files import checked_out_repos
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, name_list

METHODS = ("named-paths", "import-neighbours", "symbol-grep", "co-change")
_COMMONEST_SYMBOL = 20  # files
_COMBINATIONS = {
    **{method: (method,) for method in METHODS},
    "named-and-imports": ("named-paths", "import-neighbours"),
    ALL: METHODS,
}
_SCORES = pl.Schema(
    {
        "key": pl.String(),
        "first": pl.Boolean(),
        **dict.fromkeys(("named", "found", "used", "edited", "new"), pl.Int64()),
    }
)
_RECENT_COMMITS, _TOGETHER = 20, 3


class FileFinder:
    def __init__(self, repo: Repo, tasks: Iterable[str]) -> None:
        """Indexes the repo for the `tasks`, which are all the texts that it will be given."""
        self._repo, self._changes = repo, CoChanges(repo)
        self._sources = SourceIndex(repo, {symbol for task in tasks for symbol in named_symbols(task)})

    def guesses(self, task: str, base: str) -> dict[str, set[str]]:
        """Returns each method's guesses, among the files that exist at `base`."""
        files = self._repo.files(base)
        named = set(named_files(path_tokens(task), self._repo.name, files))
        matches = (self._sources.files_with(symbol, base) for symbol in named_symbols(task))
        found = (
            named,
            self._sources.neighbours(named, base),
            {path for paths in matches if len(paths) <= _COMMONEST_SYMBOL for path in paths},
            {other for path in named for other in self._changes.of(path, base) if other in files},
        )
        return dict(zip(METHODS, found, strict=True))


@dataclass(frozen=True)
class _Task:
    repo: str
    base: str
    task: str
    first: bool  # its ticket's first round
    edited: set[str]
    used: set[str]


def finder(dataset: Dataset, query: Query, listener: Listener = NO_LISTENER) -> pl.DataFrame:
    """Scores each way of guessing on the implementation sessions, unless the query names another role."""
    repos = checked_out_repos(dataset)
    cases = list(_tasks(dataset, query, listener))
    finders: dict[str, FileFinder] = {}
    scores, failures = [], dict[str, list[GitError]]()
    for case in listener.track(cases):
        try:
            if case.repo not in finders:
                tasks = (each.task for each in cases if each.repo == case.repo)
                finders[case.repo] = FileFinder(repos[case.repo], tasks)
            guesses = finders[case.repo].guesses(case.task, case.base)
        except GitError as error:
            failures.setdefault(case.repo, []).append(error)
            continue
        old = case.edited & repos[case.repo].files(case.base).keys()
        for key, methods in _COMBINATIONS.items():
            named = {path for method in methods for path in guesses[method]}
            sets = (named, named & old, named & case.used, old, case.edited - old)
            scores.append((key, case.first, *map(len, sets)))
    for errors in failures.values():
        listener.warn(f"Left out {counted(len(errors), 'session')}, as {errors[0]}")
    return _pooled(pl.DataFrame(scores, _SCORES, orient="row"))


def _tasks(dataset: Dataset, query: Query, listener: Listener) -> Iterator[_Task]:
    files = dataset.touches.filter(pl.col("repo").is_not_null())
    editors = among(files.filter(action="edit")["sid"].unique())
    if not query.role:
        editors &= has_role_in("implementation", dataset.settings)
    # A ticket's first round is its first of all that are loaded, whatever the filters.
    peers = matching_sessions(dataset, Query(query.now, query.zone, role=query.role)).filter(editors)
    later = peers.filter(pl.col("started") > pl.col("started").min().over("ticket"), pl.col("ticket").is_not_null())
    picked = Selection.of(dataset, query).sessions.filter(editors).sort("started", "sid")
    if picked.is_empty():
        role = query.role or "implementation"
        listener.warn(f"No {role} session edited a repo file. To try another role's, give --role.")
    touches = files.filter(among(picked["sid"])).partition_by("sid", as_dict=True)
    repos, left_out = checked_out_repos(dataset), Counter[str]()
    no_checkout: Counter[str] = Counter()
    started: datetime
    for sid, started in picked.select("sid", "started").rows():
        name = touches[sid,].filter(action="edit")["repo"].mode().sort().item(0)
        if name not in repos:
            no_checkout[name] += 1
        elif (base := repos[name].commit_at(started)) is None:
            left_out["the checkout has no commit from before the start"] += 1
        elif (task := task_text(dataset, sid)) is None:
            left_out["the task's text is no longer in a transcript"] += 1
        else:
            ours = touches[sid,].filter(repo=name).with_columns(pl.col("thing").str.strip_prefix(f"{name}:"))
            edited = set(ours.filter(action="edit")["thing"])
            yield _Task(name, base, task, sid not in later["sid"], edited, set(ours["thing"]))
    if no_checkout:
        names = [name for name, _ in no_checkout.most_common()]
        listener.warn(
            f"Left out {counted(no_checkout.total(), 'session')}: the finder needs a git checkout of "
            f"{name_list(names)}. Give one with --checkout {names[0]}=PATH, or under [checkouts] in the settings."
        )
    for reason, count in left_out.items():
        listener.warn(f"Left out {counted(count, 'session')}: {reason}.")


def _pooled(scores: pl.DataFrame) -> pl.DataFrame:
    def share(part: str, whole: str, rounds: pl.Expr) -> pl.Expr:
        return percent(pl.col(part).filter(rounds).sum(), pl.col(whole).filter(rounds).sum())

    first, figures = pl.col("first"), {}
    for prefix, rounds in (("", first | ~first), ("first_", first), ("later_", ~first)):
        figures[f"{prefix}sessions"] = count_where(rounds)
        figures[f"{prefix}median_named"] = pl.col("named").filter(rounds).median()
        figures[f"{prefix}recall_pct"] = share("found", "edited", rounds)
        figures[f"{prefix}precision_pct"] = share("used", "named", rounds)
    new = pl.col("new").sum()
    pooled = scores.group_by("key").agg(**figures, new_files_pct=percent(new, new + pl.col("edited").sum()))
    every = pl.DataFrame({"key": list(_COMBINATIONS)}).join(pooled, on="key", how="left", maintain_order="left")
    return every.with_columns(pl.col("^.*sessions$").fill_null(0))


class CoChanges:
    """Finds the files that change together. It reads the main branch's log once, for any commit on that line."""

    def __init__(self, repo: Repo) -> None:
        graph: dict[str, CommitNode] = {}
        self._commits_of: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)  # newest first
        for each in log_with_paths(repo.checkout, "--date-order", repo.head) if repo.head else ():
            graph[each.commit] = CommitNode(each.seconds, each.parents)
            for path in each.paths if each.commit not in repo.boundary else ():
                self._commits_of[path].append((each.commit, each.paths))
        landed_by = landing_commits(graph, repo.head) if repo.head else {}
        steps = {commit: step for step, commit in enumerate(dict.fromkeys(landed_by.values()))}
        self._landed = {commit: steps[landing] for commit, landing in landed_by.items()}

    def of(self, path: str, base: str) -> set[str]:
        """Returns the files that changed with this one in several of its latest commits up to `base`."""
        limit = self._landed.get(base, -1)
        recent = [paths for commit, paths in self._commits_of.get(path, ()) if self._landed.get(commit, 0) <= limit]
        times = Counter(other for paths in recent[:_RECENT_COMMITS] for other in paths)
        return {other for other, count in times.items() if count >= _TOGETHER and other != path}
