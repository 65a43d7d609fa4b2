"""The files and symbols that a ticket's or a prompt's text names."""

import posixpath
import re
from collections.abc import Iterable

_WORD = re.compile(r"[\w@.\[\]/$+-]+")
_EXTENSION = re.compile(r"\w\]?\.[A-Za-z]\w{0,9}$")
_LONGEST_PATH = 300
_BACKTICKED = re.compile(r"`([^`\n]{1,200})`")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_CALLED = re.compile(r"\b([A-Za-z_]\w{3,100})\(", re.ASCII)
_CODE_LIKE = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|^[A-Z][A-Z0-9]+$")


def path_tokens(text: str) -> list[str]:
    """Returns the words with a folder or an extension, in order, once each."""
    likely = " ".join([chunk for chunk in text.replace("\\", "/").split() if "/" in chunk or "." in chunk[:-1]])
    words = (word.rstrip(".") for word in _WORD.findall(likely) if len(word) <= _LONGEST_PATH)
    # Brackets belong to a path (`app/[slug]/page.tsx`) unless they wrap it, as a Markdown link's do.
    bare = (word[1:-1] if word.startswith("[") and word.endswith("]") else word for word in words)
    return list(dict.fromkeys(word for word in bare if "/" in word or _EXTENSION.search(word)))


def named_files(tokens: Iterable[str], repo: str, files: Iterable[str]) -> list[str]:
    """Returns the files that tokens match by whole path, or as the only one with that ending or name."""
    by_name: dict[str, list[str]] = {}
    for path in files:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    found = []
    for token in tokens:
        token = re.sub(r"^(?:\.{0,2}/)+", "", token)
        alike = by_name.get(posixpath.basename(token), [])
        if token not in alike:
            token = f"/{token}".split(f"/{repo}/", 1)[-1].lstrip("/")
        matches = [token] if token in alike else [path for path in alike if path.endswith(f"/{token}")]
        if len(matches) == 1:
            found += matches
    return list(dict.fromkeys(found))


def named_symbols(text: str) -> set[str]:
    """Returns the identifiers of four or more characters that are in backticks or called, and look like code."""
    quoted = (word for span in _BACKTICKED.findall(text) for word in _IDENTIFIER.findall(span))
    return {word for word in (*quoted, *_CALLED.findall(text)) if len(word) >= 4 and _CODE_LIKE.search(word)}
