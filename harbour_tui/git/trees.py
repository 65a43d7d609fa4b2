"""A repo's main branch as it stood at a moment: its commit and its files. Nothing is checked out."""

from bisect import bisect_right
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from harbour_tui.git.log import first_parent_commits, shallow_boundary
from harbour_tui.git.run import git_text, main_commit

_TREES_KEPT = 8


class Repo:
    """Reads a repo's trees. Commits are always full hashes that git itself gave, so none can pass for an option."""

    def __init__(self, name: str, checkout: Path) -> None:
        self.name, self.checkout = name, checkout
        self._trees: dict[str, dict[str, str]] = {}

    def text(self, *args: str) -> str:
        return git_text(self.checkout, *args)

    @cached_property
    def head(self) -> str | None:
        return main_commit(self.checkout)

    @cached_property
    def boundary(self) -> frozenset[str]:
        return shallow_boundary(self.checkout)

    @cached_property
    def _line(self) -> tuple[list[int], list[str]]:
        """Returns the first-parent times and commits, oldest first. No commit counts as later than its child."""
        log = first_parent_commits(self.checkout, self.head) if self.head else []
        return list(accumulate((seconds for seconds, _ in log), min))[::-1], [commit for _, commit in reversed(log)]

    def commit_at(self, moment: datetime) -> str | None:
        times, commits = self._line
        count = bisect_right(times, moment.timestamp())
        return commits[count - 1] if count else None

    def files(self, commit: str | None) -> dict[str, str]:
        """Returns each file's blob, by its path from the checkout."""
        if commit is None:
            return {}
        if commit not in self._trees:
            if len(self._trees) >= _TREES_KEPT:
                del self._trees[next(iter(self._trees))]
            entries = (entry.partition("\t") for entry in self.text("ls-tree", "-r", "-z", commit).split("\0"))
            self._trees[commit] = {path: about.split()[2] for about, _, path in entries if " blob " in about}
        return self._trees[commit]
