"""An issue's text, and how much of the answer it gives away."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from harbour_tui.git.pinned import PinnedRepo

_NOT_SOURCE = frozenset("md rst txt adoc json jsonl csv lock sum snap po svg png jpg jpeg gif ico pdf".split())
_NOT_SOURCE_FOLDERS = frozenset({"doc", "docs", "vendor", "node_modules"})
_REMOVED = (
    re.compile(r"<!--.*?-->", re.DOTALL),
    re.compile(r"^```.*?(?:\n```[^\n]*|\Z)", re.DOTALL | re.MULTILINE),
    re.compile(r"!\[[^\]]*\]\([^)]*\)|<img[^>]*>", re.IGNORECASE),
    re.compile(r"https?://[^\s)]+"),
    re.compile(r"(?<![^\W_])#\d+"),
)
_BETWEEN_PARTS = re.compile(r"[_-]|(?<=[a-z0-9])(?=[A-Z])")


def is_source(path: str) -> bool:
    *folders, name = parts = path.split("/")
    extension = PurePosixPath(name).suffix[1:].lower()
    return (
        bool(extension)
        and extension not in _NOT_SOURCE
        and "-lock." not in name
        and not re.search(r"""[\s"'`]""", path)
        and not any(part.startswith(".") for part in parts)
        and _NOT_SOURCE_FOLDERS.isdisjoint(folders)
    )


def issue_text(title: str, body: str) -> str:
    """Returns the issue without comments, code blocks, pictures and links, which tend to point at the fix."""
    text = f"{title}\n\n{body}".replace("\r\n", "\n")
    for pattern in _REMOVED:
        text = pattern.sub("", text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def leaks_in(question: str, gold: Sequence[str], repo: PinnedRepo) -> list[str]:
    """Returns the gold files' names that the question holds, their stems, and identifiers found mostly in them."""
    names = (re.escape(PurePosixPath(path).name) for path in gold)
    leaks = {found for name in names for found in re.findall(rf"(?<!\w){name}(?!\w)", question, re.IGNORECASE)}
    stems = {parts for parts in map(_stem_parts, gold) if len(parts) > 1}
    leaks |= {run for run in re.findall(r"[A-Za-z0-9_-]+", question) if _parts(run) in stems}
    identifiers = {run for run in re.findall(r"[A-Za-z0-9_]+", question) if len(_parts(run)) > 1} - leaks
    # Searching the whole repo is slow, and needless for a word that no gold file has.
    for word in identifiers and identifiers & repo.words_in(gold):
        holders = set(filter(is_source, repo.files_with(word)))
        if holders and 2 * len(holders.intersection(gold)) >= len(holders):
            leaks.add(word)
    return sorted(leaks)


def vocabulary_pct(question: str, gold: Sequence[str]) -> float | None:
    """Returns the share of the words in the gold files' names that the question uses."""
    parts = {part for path in gold for part in _stem_parts(path) if len(part) >= 3 and part.isalpha()}
    parts -= {"test", "tests", "spec"}
    used = parts.intersection(re.findall(r"[^\W\d_]+", question.lower()))
    return round(100 * len(used) / len(parts), 1) if parts else None


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part.lower() for part in _BETWEEN_PARTS.split(name) if part)


def _stem_parts(path: str) -> tuple[str, ...]:
    return _parts(PurePosixPath(path).name.partition(".")[0])
