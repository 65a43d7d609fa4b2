"""A whole repo, pinned at one commit: its files, their words, and the commits that led to it."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from harbour_tui.errors import UserError
from harbour_tui.git.locations import folder_name
from harbour_tui.git.run import first_commit, git, rev_parse_path
from harbour_tui.git.trees import Repo, blob_contents


class PinnedRepo:
    """Reads a repo at one commit. Paths count from the top of the checkout, whichever folder was given."""

    def __init__(self, folder: Path, name: str) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder} is no folder. Give a clone of the repo with --checkout.")
        is_checkout = git(folder, "rev-parse", "--is-inside-work-tree").strip() == b"true"
        self.top = Path(rev_parse_path(folder, "--show-toplevel" if is_checkout else "--absolute-git-dir"))
        self.name = self.top.name if is_checkout else folder_name(self.top)
        self._repo = Repo(self.name, self.top)
        if self._repo.boundary:
            raise UserError(f"{self.top} is a shallow clone, so old commits are missing. Run `git fetch --unshallow`.")
        if not (commit := first_commit(self.top, name)):
            raise UserError(f"{name} is no commit in {self.top}.")
        self.commit = commit
        self.files = self._repo.files(commit)

    @cached_property
    def history(self) -> frozenset[str]:
        """Returns the commit and all its ancestors."""
        return frozenset(self._repo.text("rev-list", self.commit, "--").split())

    def existing(self, paths: Iterable[str], commit: str) -> list[str]:
        """Returns those of the paths that are files in a commit of the `history`."""
        files = self._repo.files(commit)
        return [path for path in paths if path in files]

    def words_in(self, paths: Iterable[str]) -> set[str]:
        contents = b"\n".join(blob_contents(self.top, [self.files[path] for path in paths]))
        return {word.decode() for word in set(re.findall(rb"\w+", contents))}

    def files_with(self, word: str) -> list[str]:
        found = self._repo.text("grep", "--no-color", "-alzwF", "-e", word, self.commit, "--")
        return [entry.removeprefix(f"{self.commit}:") for entry in found.split("\0") if entry]
