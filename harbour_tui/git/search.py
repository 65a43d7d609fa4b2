"""Asks a checkout about a symbol, a path or a ticket. What is asked about follows `-e`, `=` or `--`."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from harbour_tui.fleets.checkouts import file_kind
from harbour_tui.git.trees import Repo

_DECLARES = "def|class|function|fn|func|fun|type|interface|struct|enum|trait|module|const|let|var|val|define"
_IMPORTS = re.compile(r"^\s*(?:import\b|from\s+\S+\s+import\b|use\s)|=\s*require\(")
_LONGEST_LINE = 400


@dataclass(frozen=True)
class SymbolUse:
    kind: str  # definition, caller or mention
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class FoundCommit:
    commit: str
    at: datetime
    message: str


def uses_of(repo: Repo, symbol: str, commit: str) -> list[SymbolUse]:
    """Returns each line that has the word, code first. A line's kind goes by its look, in any language."""
    name = rf"(?<![\w$]){re.escape(symbol)}(?![\w$])"
    defines = re.compile(
        rf"\b(?:{_DECLARES})[\s*]+(?:\([^()]*\)\s*|self\.)?{name}"  # with Go's receiver, or Ruby's
        rf"|^{name}\s*(?::[^=]+)?=(?!=)"
        rf"|{name}\s*[:=]\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|\w+)\s*=>)"
        rf"|^\s*(?!(?:if|while|for|switch|match|return|else)\b)(?:[\w<>\[\],*&:]+\s+){{0,6}}\*?{name}"
        rf"\s*\([^()]*\)[^=;()]*\{{\s*$"
    )
    calls = re.compile(rf"{name}\s*(?:<[^<>]*>)?\(|<{name}")
    found = repo.text("grep", "--no-color", "--no-column", "--no-full-name", "-InzwF", "-e", symbol, commit, "--")
    uses = []
    for path, line, whole in re.findall(rf"^{commit}:([^\0]*)\0(\d+)\0(.*)", found, re.MULTILINE):
        text, kind = whole[:_LONGEST_LINE], "mention"
        if file_kind(path) != "docs" and not _IMPORTS.search(text):
            kind = "definition" if defines.search(text) else "caller" if calls.search(text) else kind
        uses.append(SymbolUse(kind, path, int(line), text.strip()))
    return sorted(uses, key=lambda use: file_kind(use.path) != "code")


def commits_of_path(repo: Repo, path: str, commit: str) -> list[FoundCommit]:
    found = _log(repo, "--follow", commit, "--", path)
    return [each for each in found if not any(edge.startswith(each.commit) for edge in repo.boundary)]


def commits_of_ticket(repo: Repo, ticket: str, commit: str | None) -> list[FoundCommit]:
    """Returns the commits that name the ticket, on any branch unless one is given. `LIN-1` is not `LIN-12`."""
    named = ticket[ticket.rfind("#") :] if "#" in ticket else ticket
    word_start = r"(?<![^\W_])" if named[:1].isalnum() else ""
    whole = re.compile(rf"{word_start}{re.escape(named)}(?![^\W_])", re.IGNORECASE)
    tips = (commit,) if commit else ("--branches", "--remotes", "HEAD")
    return [each for each in _log(repo, "-i", "-F", f"--grep={named}", *tips, "--") if whole.search(each.message)]


def _log(repo: Repo, *args: str) -> list[FoundCommit]:
    entries = (entry.split(" ", 2) for entry in repo.text("log", "-z", "--format=%h %ct %B", *args).split("\0"))
    return [
        FoundCommit(commit, datetime.fromtimestamp(int(seconds), UTC), message)
        for commit, seconds, message in (entry for entry in entries if len(entry) == 3)
    ]
