"""Places a path in a repo, as text: it may be a Windows path, and need not exist here."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

# Stands before a variable or substitution whose value we do not know. No real path can hold it.
UNKNOWN = "\0"

LONGEST_PATH = 1024
FILE_BLOCKS = ("code", "tests", "docs", "data")

_ROOTS = ("/", UNKNOWN)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\\w")
_GIT_BASH_DRIVE = re.compile(r"/([A-Za-z])/")
_HOME = re.compile(r"(?:[A-Z]:)?/(?:Users|home)/[^/]+(?=/|$)|/root(?=/|$)")
_CLAUDE_HOME = re.compile(rf"(?:~|{_HOME.pattern})/\.claude/(?!worktrees/)")
_WORKTREE = re.compile(r"(.*?)/(?:\.claude/worktrees|\.worktrees)/[^/]+(?:/|$)")
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__)/|[._-](?:test|spec)\.\w+$|(?:^|/)test_[^/]+$|[a-z]Tests?\.\w+$")


def resolve(path: str, cwd: str) -> str:
    """An absolute path with forward slashes."""
    on_windows = cwd[1:2] == ":" or cwd[:2] == "\\\\"
    if on_windows or path[1:2] == ":":
        path = path.replace("\\", "/")
        if on_windows and (drive := _GIT_BASH_DRIVE.match(path)):
            path = f"{drive[1]}:/{path[3:]}"
    if path[:1] == "~":
        path = home[0] + path[1:] if (home := _HOME.match(cwd)) and path[1:2] in ("", "/") else path
    elif path[:1] not in _ROOTS:
        if _DRIVE.match(path):
            path = path[0].upper() + path[1:]
        elif cwd[:1] in _ROOTS or not path.startswith(cwd[: cwd.find("/") + 1] or f"{cwd}/"):
            # Scrubbing a transcript can cut the same start off its `cwd` and off its absolute paths.
            path = f"{cwd}/{path}"
    return posixpath.normpath(path) if "./" in path or "//" in path or path.endswith((".", "/")) else path


@lru_cache(maxsize=256)
def folder(cwd: str) -> str:
    """A line's `cwd`, in the form that `resolve` gives."""
    if _DRIVE.match(cwd):
        cwd = cwd[0].upper() + cwd[1:].replace("\\", "/")
    return cwd.rstrip("/") or cwd


def is_claude_note(path: str) -> bool:
    return _CLAUDE_HOME.match(path) is not None


@lru_cache(maxsize=4096)
def file_kind(path: str) -> str:
    """The context block of a repo file, from its path in the repo."""
    if _TEST.search(path):
        return "tests"
    if path.endswith(".md") or "/docs/" in f"/{path}":
        return "docs"
    is_data = "/data/" in f"/{path}" or path.endswith((".json", ".jsonl"))
    return "data" if is_data and posixpath.basename(path) != "package.json" else "code"


@dataclass(frozen=True, slots=True)
class CheckoutRule:
    """`pattern` matches up to a checkout's top. The repo is its `repo` group, else `repo`, else the last one used."""

    pattern: re.Pattern[str]
    repo: str


class Checkouts:
    """The checkouts that one session's paths can lie in: the fleet's, or else the folder the session started in."""

    def __init__(self, rules: Sequence[CheckoutRule], scratch: Sequence[re.Pattern[str]], first_cwd: str) -> None:
        self._rules, self._scratch = rules, scratch
        self._matches: dict[str, tuple[str | None, str, int] | None] = {}  # by folder
        start = folder(first_cwd)
        worktree = _WORKTREE.match(start)
        self.top = worktree[1] if worktree else start
        self.repo: str | None = posixpath.basename(self.top) or None
        self._ruled = any(rule.pattern.search(f"{start}/") for rule in rules)
        if self._ruled:
            self.repo = None
            self.locate(f"{start}/")

    def locate(self, path: str) -> tuple[str, str] | None:
        """The repo and the path within it; None for scratch."""
        if UNKNOWN in path:
            return None
        found = self._by_rule(path) if self._rules else None
        if found := found or self._by_start(path):
            for pattern in self._scratch:
                if pattern.search(found[1]):
                    return None
        return found

    def _by_rule(self, path: str) -> tuple[str, str] | None:
        within = path[: path.rfind("/") + 1]
        if within not in self._matches:
            self._matches[within] = self._match(within)
        if (matched := self._matches[within]) is None:
            return None
        named, default, top = matched
        inside = path[top:]
        if (repo := named or (inside and default)) and self._ruled:
            self.repo = repo
        return repo or self.repo or "repo", inside

    def _match(self, within: str) -> tuple[str | None, str, int] | None:
        for rule in self._rules:
            if match := rule.pattern.search(within):
                return match.groupdict().get("repo"), rule.repo, match.end()
        return None

    def _by_start(self, path: str) -> tuple[str, str] | None:
        if self._ruled or self.repo is None or not path.startswith(f"{self.top}/") or is_claude_note(path):
            return None
        worktree = _WORKTREE.match(path)
        return self.repo, path[worktree.end() if worktree else len(self.top) + 1 :]
