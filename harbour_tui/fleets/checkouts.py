"""Places a path in a repo, and says what kind of file it is."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from harbour_tui.fleets.layouts import OWN_FOLDERS, SOURCE_FOLDERS, worktree_of
from harbour_tui.shell.paths import HOME, TEMPORARY, UNKNOWN, folder, is_windows

FILE_BLOCKS = ("code", "tests", "docs", "data")

_OWN_NAMES = OWN_FOLDERS.replace(r"\.", "")
# People who keep several accounts give each a folder like `~/.claude-work`.
_AGENTS_HOME = re.compile(rf"(?:~|{HOME.pattern})/\.(?:config/)?(?:{_OWN_NAMES})[\w.-]*/(?!worktrees/)")
_NOTE_ELSEWHERE = re.compile(
    rf"(?:{_OWN_NAMES})[^/]*/(?:(?!docs/)[^/]+/)?plans/[^/]+\.md$|/projects/[A-Z]?-[^/]+/memory/[^/]+\.md$"
)
_NO_CHECKOUT = re.compile(rf"{TEMPORARY.pattern}|/(?:usr|etc|dev|proc)(?:/|$)|(?:{HOME.pattern})$|.*/\.")
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__)/|[._-](?:test|spec)\.\w+$|(?:^|/)test_[^/]+$|[a-z]Tests?\.\w+$")


@lru_cache(maxsize=4096)
def file_kind(path: str) -> str:
    """Returns the context block of a repo file, from its path in the repo."""
    if _TEST.search(path):
        return "tests"
    if path.endswith(".md") or "/docs/" in f"/{path}":
        return "docs"
    is_data = "/data/" in f"/{path}" or path.endswith((".json", ".jsonl"))
    return "data" if is_data and posixpath.basename(path) != "package.json" else "code"


@dataclass(frozen=True, slots=True)
class CheckoutRule:
    """Matches a path up to a checkout's top. The repo is its `repo` group, else `repo`, else the last one used."""

    pattern: re.Pattern[str]
    repo: str


class Checkouts:
    """Places one session's paths in the fleet's checkouts, or else in those that the session worked in."""

    def __init__(
        self, rules: Sequence[CheckoutRule], scratch: Sequence[re.Pattern[str]], first_cwd: str, branch: str = ""
    ) -> None:
        self._rules, self._scratch, self._branch = rules, scratch, branch
        self._matches: dict[str, tuple[str | None, str, int] | None] = {}  # by folder
        self._places: dict[str, tuple[str, int] | None] = {}  # by folder: the repo, and the length of its top
        self._tops: dict[str, str] = {}  # the repo of each, with the innermost first
        self._cwd = start = folder(first_cwd)
        self._ignores_case = is_windows(start)
        self.top, self.repo = self._add(start)
        self.is_ruled = any(rule.pattern.search(f"{start}/") for rule in rules)
        if self.is_ruled:
            self.repo = None
            self.locate(f"{start}/")

    def visit(self, cwd: str, branch: str) -> None:
        """Notes a session's folder, since it can move to another worktree or clone."""
        if cwd == self._cwd or self.is_ruled:
            return
        self._cwd, self._branch = cwd, branch or self._branch
        is_known = any(self._folded(f"{cwd}/").startswith(top) for top in self._tops)
        if worktree_of(cwd):
            if not is_known or f"{cwd}/".endswith(f"/{branch}/"):
                self._add(cwd)
        elif cwd and not (is_known or _NO_CHECKOUT.match(cwd) or self.top.startswith(f"{cwd.rstrip('/')}/")):
            parts = cwd.split("/")
            self._add("/".join(parts[:-1]) if parts[-1] in SOURCE_FOLDERS and len(parts) > 4 else cwd)

    def is_agents_note(self, path: str) -> bool:
        """Returns whether it is a plan or a memory in an agent's own folder, which a setting can put anywhere."""
        return bool(_AGENTS_HOME.match(path) or (_NOTE_ELSEWHERE.search(path) and not self.locate(path)))

    def is_throwaway(self, cwd: str) -> bool:
        """Returns whether a folder is a temporary one outside every checkout, such as a repo made for a test."""
        return bool(TEMPORARY.match(cwd)) and not (self._match(f"{cwd}/") or self._by_start(f"{cwd}/"))

    def locate(self, path: str) -> tuple[str, str] | None:
        """Returns the repo and the path within it, or None for scratch."""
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
        if (repo := named or (default if inside else None)) and self.is_ruled:
            self.repo = repo
        return repo or self.repo or "repo", inside

    def _match(self, within: str) -> tuple[str | None, str, int] | None:
        for rule in self._rules:
            if match := rule.pattern.search(within):
                return match.groupdict().get("repo"), rule.repo, match.end()
        return None

    def _add(self, cwd: str) -> tuple[str, str | None]:
        """Returns the checkout that stands for the repo, and the repo."""
        worktree = worktree_of(cwd, self._branch, is_start=True)
        repo, top, main = worktree or (posixpath.basename(cwd), cwd, None)
        if repo:
            tops = {self._folded(f"{each}/"): repo for each in (top, main) if each} | self._tops
            self._tops = dict(sorted(tops.items(), reverse=True))
            self._places = {}
        return main or top, repo or None

    def _folded(self, path: str) -> str:
        return path.lower() if self._ignores_case else path

    def _by_start(self, path: str) -> tuple[str, str] | None:
        if self.is_ruled:
            return None
        within = path[: path.rfind("/") + 1]
        if within not in self._places:
            self._places[within] = self._place(within)
        place = self._places[within]
        return (place[0], path[place[1] :]) if place else None

    def _place(self, within: str) -> tuple[str, int] | None:
        if _AGENTS_HOME.match(within):
            return None
        folded = self._folded(within)
        top = next((top for top in self._tops if folded.startswith(top)), "")
        worktree = worktree_of(within[:-1], self._branch)
        if worktree and worktree.main and top and len(worktree.main) + 1 >= len(top):
            return self._tops[top], len(worktree.top) + 1
        if top:
            return self._tops[top], len(top)
        if worktree and worktree.repo in self._tops.values():
            return worktree.repo, len(worktree.top) + 1
        return None
