"""Lists commits with the files that each changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harbour_tui.git.run import git_text, rev_parse_path


@dataclass(frozen=True)
class LoggedCommit:
    commit: str
    short: str
    seconds: int  # committer time
    parents: list[str]
    subject: str
    paths: list[str]


def log_with_paths(checkout: Path, *args: str, given: bytes = b"") -> Iterator[LoggedCommit]:
    """Yields each commit with its paths. They count from `checkout`, which may be a folder inside the repo."""
    options = ("--format=%x01%H %h %ct %P%n%s", "--name-only", "--no-renames", "--relative", "-z")
    log = git_text(checkout, "log", *options, *args, "--", given=given)
    for entry in f"\0{log}".split("\0\x01")[1:]:
        header, _, names = entry.partition("\0")
        ids, _, subject = header.partition("\n")
        commit, short, seconds, *parents = ids.split(" ")
        paths = [path for path in names.removeprefix("\n").split("\0") if path]
        yield LoggedCommit(commit, short, int(seconds or 0), list(filter(None, parents)), subject, paths)


def first_parent_commits(checkout: Path, head: str, *paths: str) -> list[tuple[int, str]]:
    """Returns the time and id of each first-parent commit, or of those that changed the paths, newest first."""
    words = git_text(checkout, "rev-list", "--first-parent", "--timestamp", head, "--", *paths).split()
    return list(zip(map(int, words[::2]), words[1::2], strict=True))


def shallow_boundary(checkout: Path) -> frozenset[str]:
    """Returns the commits whose parents a shallow clone lacks. Git wrongly shows each as adding every file."""
    file = checkout / rev_parse_path(checkout, "--git-path", "shallow")
    return frozenset(file.read_text(encoding="ascii").split()) if file.is_file() else frozenset()
