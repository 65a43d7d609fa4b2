"""Reads the issues and pull requests that `gh` saved, and the rewritten questions."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from harbour_tui.benchmark.saved_json import read_json, read_json_lines
from harbour_tui.errors import UserError
from harbour_tui.text.json_values import microseconds

_SAVE_ISSUES = (
    "Save it with: gh issue list --state closed --limit 400 --json number,title,body,url,author,createdAt,stateReason"
)
_SAVE_PULLS = (
    "Save it with: gh pr list --state merged --limit 1000 "
    "--json number,author,createdAt,mergeCommit,changedFiles,files,closingIssuesReferences"
)
_WRITE_REWRITES = 'Each line is {"id": "12", "question": "..."} or {"id": "12", "skip": true, "reason": "..."}.'
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "none": False, "": False}


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    url: str
    author: str | None  # None for a bot or a deleted account
    created: int
    state_reason: str


@dataclass(frozen=True)
class Pull:
    number: int
    author: str | None
    created: int
    merge_commit: str | None
    changed_files: int
    files: tuple[str, ...]
    closes: frozenset[str]  # the issues' URLs


@dataclass(frozen=True)
class Rewrite:
    number: int  # of its issue
    question: str | None  # None to skip the issue
    reason: str = ""


Numbered = TypeVar("Numbered", Issue, Pull, Rewrite)


@dataclass(frozen=True)
class _Entry:
    """Reads one JSON object, and names its mistakes by its place in its file."""

    values: Any
    place: str
    advice: str

    def mistake(self, cause: str) -> UserError:
        return UserError(f"{self.place} {cause}. {self.advice}")

    def _wrong(self, name: str, kind: str) -> UserError:
        return self.mistake(f'has {json.dumps(self.value(name))[:60]} for "{name}", which must be {kind}')

    def has(self, name: str) -> bool:
        if not isinstance(self.values, dict):
            raise self.mistake(f"must be an object, not {json.dumps(self.values)[:60]}")
        return name.lower() in self.values

    def value(self, name: str) -> Any:
        if not self.has(name):
            raise self.mistake(f'has no "{name}"')
        return self.values[name.lower()]

    def text(self, name: str) -> str:
        """Returns a text, which is empty for null."""
        if not isinstance(value := self.value(name), str | None):
            raise self._wrong(name, "text")
        return value or ""

    def word(self, name: str) -> str:
        if not (word := self.text(name).strip()):
            raise self._wrong(name, "filled in")
        return word

    def number(self, name: str) -> int:
        digits = str(self.value(name)).strip().removeprefix("#").removesuffix(".0")
        if not digits.isdecimal() or len(digits) > 18:
            raise self._wrong(name, "a whole number")
        return int(digits)

    def flag(self, name: str) -> bool:
        """Returns a truth value, which is false if it is missing."""
        if (flag := _FLAGS.get(str(self.value(name)).strip().lower()) if self.has(name) else False) is None:
            raise self._wrong(name, "true or false")
        return flag

    def time(self, name: str) -> int:
        if (time := microseconds(self.value(name))) is None:
            raise self._wrong(name, "a time like 2026-03-02T09:00:00Z")
        return time

    def inner(self, name: str) -> "_Entry | None":
        value = self.value(name)
        return None if value is None else _Entry(value, f'{self.place}: its "{name}"', self.advice)

    def listed(self, name: str) -> list["_Entry"]:
        if not isinstance(values := self.value(name), list | None):
            raise self._wrong(name, "a list")
        return [_Entry(value, f'{self.place}: one of its "{name}"', self.advice) for value in values or ()]


def read_issues(path: Path) -> list[Issue]:
    return _by_number(read_json(path, _SAVE_ISSUES), _issue, path, _SAVE_ISSUES)


def read_pulls(path: Path) -> list[Pull]:
    return _by_number(read_json(path, _SAVE_PULLS), _pull, path, _SAVE_PULLS)


def read_rewrites(path: Path) -> list[Rewrite]:
    return _by_number(read_json_lines(path, _WRITE_REWRITES), _rewrite, path, _WRITE_REWRITES)


def _by_number(values: Any, read: Callable[[_Entry], Numbered], path: Path, advice: str) -> list[Numbered]:
    if not isinstance(values, list) or not values:
        raise UserError(f"{path}: must be a JSON list with at least one entry. {advice}")
    found: dict[int, Numbered] = {}
    for count, value in enumerate(values, 1):
        row = read(_Entry(value, f"{path}: entry {count}", advice))
        if found.setdefault(row.number, row) != row:
            raise UserError(f"{path}: number {row.number} is given twice, with different values. Keep one.")
    return [found[number] for number in sorted(found)]


def _issue(entry: _Entry) -> Issue:
    return Issue(
        number=entry.number("number"),
        title=entry.text("title"),
        body=entry.text("body"),
        url=_url(entry),
        author=_person(entry),
        created=entry.time("createdAt"),
        state_reason=entry.text("stateReason").strip().upper(),
    )


def _pull(entry: _Entry) -> Pull:
    merge = entry.inner("mergeCommit")
    return Pull(
        number=entry.number("number"),
        author=_person(entry),
        created=entry.time("createdAt"),
        merge_commit=merge.word("oid").lower() if merge else None,
        changed_files=entry.number("changedFiles"),
        files=tuple(sorted({file.word("path") for file in entry.listed("files")})),
        closes=frozenset(map(_url, entry.listed("closingIssuesReferences"))),
    )


def _rewrite(entry: _Entry) -> Rewrite:
    if entry.flag("skip"):
        return Rewrite(entry.number("id"), None, entry.text("reason").strip() if entry.has("reason") else "")
    return Rewrite(entry.number("id"), entry.word("question").replace("\r\n", "\n"))


def _url(entry: _Entry) -> str:
    return entry.word("url").lower().rstrip("/")


def _person(entry: _Entry) -> str | None:
    author = entry.inner("author")
    return None if author is None or author.flag("is_bot") else author.text("login").strip().lower() or None
