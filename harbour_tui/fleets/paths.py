"""Places a path in a repo, as text: it may be a Windows path, and need not exist here."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

# Stands before a variable or substitution whose value we do not know. No real path can hold it.
UNKNOWN = "\0"

_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\\w")
_GIT_BASH_DRIVE = re.compile(r"/([A-Za-z])/")
_HOME = re.compile(r"(?:[A-Z]:)?/(?:Users|home)/[^/]+(?=/|$)|/root(?=/|$)")
_CLAUDE_HOME = re.compile(rf"(?:~|{_HOME.pattern})/\.claude/(?!worktrees/)")
_WORKTREE = re.compile(r"(.*?)/(?:\.claude/worktrees|\.worktrees)/[^/]+(?:/|$)")
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__)/|[._-](?:test|spec)\.\w+$|(?:^|/)test_[^/]+$|[a-z]Tests?\.\w+$")


def resolve(path: str, cwd: str) -> str:
    """An absolute path with forward slashes."""
    on_windows = cwd[1:2] == ":" or cwd.startswith("\\\\")
    if on_windows or path[1:2] == ":":
        path = path.replace("\\", "/")
        if on_windows and (drive := _GIT_BASH_DRIVE.match(path)):
            path = f"{drive[1]}:/{path[3:]}"
    if _DRIVE.match(path):
        path = path[0].upper() + path[1:]
    elif path.startswith("~"):
        path = home[0] + path[1:] if (home := _HOME.match(cwd)) and path[1:2] in ("", "/") else path
    elif not path.startswith(("/", UNKNOWN)):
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


@dataclass(frozen=True)
class CheckoutRule:
    """`pattern` matches up to a checkout's top. The repo is its `repo` group, else `repo`, else the last one used."""

    pattern: re.Pattern[str]
    repo: str


class Checkouts:
    """The checkouts that one session's paths can lie in: the fleet's, or else the folder the session started in."""

    def __init__(self, rules: Sequence[CheckoutRule], scratch: Sequence[re.Pattern[str]], first_cwd: str) -> None:
        self._rules, self._scratch = rules, scratch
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
        found = None if UNKNOWN in path else self._by_rule(path) or self._by_start(path)
        if found is None or any(pattern.search(found[1]) for pattern in self._scratch):
            return None
        return found

    def _by_rule(self, path: str) -> tuple[str, str] | None:
        for rule in self._rules:
            if match := rule.pattern.search(path):
                inside = path[match.end() :]
                if repo := match.groupdict().get("repo") or (inside and rule.repo):
                    self.repo = repo if self._ruled else self.repo
                return (repo or self.repo or "repo", inside)
        return None

    def _by_start(self, path: str) -> tuple[str, str] | None:
        if self._ruled or self.repo is None or not path.startswith(f"{self.top}/") or is_claude_note(path):
            return None
        worktree = _WORKTREE.match(path)
        return self.repo, path[worktree.end() if worktree else len(self.top) + 1 :]
