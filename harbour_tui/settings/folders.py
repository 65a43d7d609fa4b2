"""Folders as people type them in the settings, and the rule that keeps one private."""

import glob
import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

_WILDCARD = re.compile(r"[*?[]")
_UNEXPANDED = re.compile(r"^~|\$[\w{]|%\w+%")
_SEVERAL = re.compile(r"[,;:\s][~$]|[,;:]\s*/|\{.*,.*\}")

Parts = tuple[str, ...]


def expanded(text: str) -> str:
    """Returns the path with its `~` and its variables filled in. Raises ValueError if one cannot be."""
    path = os.path.expanduser(os.path.expandvars(text.strip()))
    if _UNEXPANDED.search(path) and not os.path.exists(path):
        raise ValueError(f"{text!r} has a variable or a ~ that means nothing here. Write the whole path")
    return path


@dataclass(frozen=True)
class FolderRule:
    """Matches a folder and all that is below it. `*`, `?` and `**` are as in a shell, and letter case never matters."""

    path: str

    @staticmethod
    def parse(text: str, relative_to: Path) -> "FolderRule":
        """Raises ValueError for a rule that is unlikely to match what its writer meant."""
        path = expanded(text)
        if path.startswith("*"):
            return FolderRule(os.path.join(os.sep, "**", path.removeprefix("**/")))
        whole = os.path.abspath(relative_to / path)
        if _SEVERAL.search(path[2:]) and not os.path.exists(whole):
            raise ValueError(f"{text!r} looks like several folders. Put each in its own quotes")
        if not os.path.isabs(path) and not (os.path.exists(whole) or glob.glob(whole)):
            raise ValueError(f"{text!r} counts from {relative_to}, which has no such folder. Start it with ~ or /")
        return FolderRule(whole)

    def matches(self, path: str) -> bool:
        """Returns whether the path is in the folder, as either is spelled or where their links lead."""
        if not path or "\0" in path:
            return False
        is_local = os.path.isabs(path) and not path.startswith(("//", "\\\\"))  # or we would use the network
        spellings = {parts_of(path), parts_of(os.path.realpath(path) if is_local else path)}
        return any(_starts_with(parts, pattern) for parts in spellings for pattern in self._patterns)

    @cached_property
    def names(self) -> frozenset[str]:
        """Returns the last folder with no wildcard in each spelling. A path that matches holds one of them."""
        fixed = ([part for part in pattern if not _WILDCARD.search(part)] for pattern in self._patterns)
        return frozenset(parts[-1] if parts else "" for parts in fixed)

    @cached_property
    def folders(self) -> list[str]:
        """Returns the folders that it names and that exist. `**` is not followed, as that could walk the whole disk."""
        return [self.path] if os.path.exists(self.path) else glob.glob(self.path)

    @cached_property
    def _patterns(self) -> frozenset[Parts]:
        return frozenset(map(parts_of, (self.path, *map(os.path.realpath, (self.path, *self.folders)))))


def parts_of(path: str) -> Parts:
    return tuple(filter(None, normalize("NFC", path).lower().replace("\\", "/").split("/")))


def _starts_with(parts: Parts, pattern: Parts) -> bool:
    for at, wanted in enumerate(pattern):
        if wanted == "**":
            return any(_starts_with(parts[start:], pattern[at + 1 :]) for start in range(at, len(parts) + 1))
        if at >= len(parts) or not (parts[at] == wanted or fnmatchcase(parts[at], wanted)):
            return False
    return True
