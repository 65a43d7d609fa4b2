"""The files that tend to change in the same commits as another."""

from collections import Counter, defaultdict

from harbour_tui.git.branches import CommitNode, landing_commits
from harbour_tui.git.log import log_with_paths
from harbour_tui.git.trees import Repo

_RECENT_COMMITS, _TOGETHER = 20, 3


class CoChanges:
    """Reads the main branch's whole log once, and then answers for any commit on its first-parent line."""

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
