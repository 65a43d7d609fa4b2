"""A repo's main branch as it stood at a moment: its commit, its files and their contents. Nothing is checked out."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path

from harbour_tui.git.log import first_parent_commits, shallow_boundary
from harbour_tui.git.run import as_input, git, git_text, main_commit, rev_parse_path

_TREES_KEPT = 8


class Repo:
    """Reads a repo's trees. Commits are always full hashes that git itself gave, so none can pass for an option."""

    def __init__(self, name: str, checkout: Path) -> None:
        self.name, self.checkout = name, checkout
        self.files = lru_cache(_TREES_KEPT)(self._files)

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

    def _files(self, commit: str | None) -> dict[str, str]:
        """Returns each file's blob, by its path from the checkout."""
        if commit is None:
            return {}
        entries = (entry.partition("\t") for entry in self.text("ls-tree", "-r", "-z", commit).split("\0"))
        return {path: about.split()[2] for about, _, path in entries if " blob " in about}


def blob_contents(checkout: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    """Yields each blob's bytes, which are empty for one that is missing."""
    output, position = git(checkout, "cat-file", "--batch", given=as_input(blobs)), 0
    for _ in blobs:
        start = output.find(b"\n", position) + 1
        header = output[position:start].split()
        size = int(header[2]) if len(header) == 3 else -1
        position = start + size + 1
        yield output[start : start + size]


def blob_sizes(checkout: Path, files: Sequence[tuple[str, str]]) -> list[int | None]:
    """Returns the size of each file, given by its commit and its path, or None for one that is missing."""
    if not files:
        return []
    prefix = rev_parse_path(checkout, "--show-prefix")
    asked = os.fsencode("".join(f"{commit}:{prefix}{path}\n" for commit, path in files))
    sizes = git(checkout, "cat-file", "--batch-check=%(objectsize)", given=asked).splitlines()
    return [int(size) if size.isdigit() else None for size in sizes]
