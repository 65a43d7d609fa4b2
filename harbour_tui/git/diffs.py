"""Reads the lines that commits added and removed. What a clone lacks costs only the files that it hides."""

import codecs
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from harbour_tui.git.run import GitError, as_input, git

T = TypeVar("T")

_COMMITS_PER_BATCH = 200
_MOST_PATHS = 200  # on one command line
# Git takes a larger file for binary, and so gives no lines of it. Such a file is nearly always generated.
_CONFIG = {"core.bigFileThreshold": "1m"}
_EACH_COMMIT = ("--stdin", "--always", "--root", "-r", "--relative", "--ignore-submodules", "--format=%x01%H")
_PATCH = ("-U0", "-M", "-l200", "--no-prefix", "--no-ext-diff", "--no-textconv")
_NAMES = re.compile(rb"\n--- ([^\n]+)\n\+\+\+ ([^\n]+)\n")
_RAW = re.compile(rb":\d+ \d+ ([0-9a-f]+) ([0-9a-f]+) \w+\0([^\0]+)\0")


class FileDiff(NamedTuple):
    old_path: str
    path: str
    hunks: str  # each line starts with `+`, `-`, `@` or a backslash


class Diff(NamedTuple):
    commit: str
    files: list[FileDiff]
    is_whole: bool = True


def diffs(checkout: Path, commits: Sequence[str]) -> Iterator[list[Diff]]:
    """Yields the diffs in batches, so that little text is held. One that cannot be read at all is left out."""
    for start in range(0, len(commits), _COMMITS_PER_BATCH):
        batch = commits[start : start + _COMMITS_PER_BATCH]
        try:
            yield _patches(checkout, batch)
        except GitError:
            yield _readable_parts(checkout, batch)


def _patches(checkout: Path, commits: Sequence[str], *paths: str) -> list[Diff]:
    output = git(checkout, "diff-tree", *_EACH_COMMIT, *_PATCH, "--", *paths, given=as_input(commits), config=_CONFIG)
    found = []
    for entry in (b"\n" + output).split(b"\n\x01")[1:]:
        header, *parts = entry.split(b"\ndiff --git ")
        files = [
            FileDiff(_path(names[1]), _path(names[2]), part[names.end() :].decode(errors="replace"))
            for part in parts
            if (names := _NAMES.search(part))
        ]
        found.append(Diff(header.strip().decode(), files, is_whole=not paths))
    return found


def _path(spelled: bytes) -> str:
    """Decodes a name. Git follows one that has a space with a tab, and quotes an odd one as C does."""
    spelled = spelled.removesuffix(b"\t")
    if spelled.startswith(b'"'):
        spelled = codecs.escape_decode(spelled[1:-1])[0]
    return spelled.decode(errors="replace")


def _readable_parts(checkout: Path, commits: Sequence[str]) -> list[Diff]:
    """Reads what a partial clone has. It asks first what is missing, or git would fail once for every commit."""
    try:
        missing, treeless = _missing_objects(checkout, commits)
    except GitError:
        missing, treeless = set(), set()
    whole, found = [], []
    listable = [commit for commit in commits if commit not in treeless]
    for entry in _by_halves(lambda some: _listings(checkout, some), listable):
        commit, files = entry.partition(b"\0")[0].decode(), _RAW.findall(entry)
        paths = [os.fsdecode(path) for old, new, path in files if old not in missing and new not in missing]
        if len(paths) == len(files):
            whole.append(commit)
        elif paths:
            with suppress(GitError):
                found += _patches(checkout, [commit], *paths[:_MOST_PATHS])
    return found + _by_halves(lambda some: _patches(checkout, some), whole)


def _missing_objects(checkout: Path, commits: Sequence[str]) -> tuple[set[bytes], set[str]]:
    """Returns what the commits and their parents lack, and those commits for which that is a whole tree."""
    with_parents = as_input([*commits, *(f"{commit}^@" for commit in commits)])
    options = ("--no-walk=unsorted", "--stdin")
    listed = git(checkout, "rev-list", *options, "--objects", "--quiet", "--missing=print", given=with_parents)
    missing = {line[1:] for line in listed.split() if line.startswith(b"?")}
    trees = git(checkout, "log", *options, "--format=%T %H %P", given=with_parents).decode().splitlines()
    rows = [line.split() for line in trees]
    bare = {commit for tree, commit, *_ in rows if tree.encode() in missing}
    return missing, {row[1] for row in rows if bare.intersection(row[1:])}


def _listings(checkout: Path, commits: Sequence[str]) -> list[bytes]:
    output = git(checkout, "diff-tree", *_EACH_COMMIT, "--raw", "-z", given=as_input(commits))
    return re.split(rb"(?:^|(?<=\0))\x01(?=[0-9a-f]{40,64}\0)", output)[1:]


def _by_halves(read: Callable[[Sequence[str]], list[T]], commits: Sequence[str]) -> list[T]:
    """Returns what can be read of them, whichever ones git fails on."""
    try:
        return read(commits) if commits else []
    except GitError:
        half = len(commits) // 2
        return _by_halves(read, commits[:half]) + _by_halves(read, commits[half:]) if half else []
