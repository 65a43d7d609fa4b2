"""Reads values out of a TOML table, naming the key and the cause of every mistake."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from harbour_tui.settings.errors import UserError, suggest


class Table:
    def __init__(self, values: Mapping[str, Any], where: str, prefix: str = "") -> None:
        self.values, self.where, self.prefix = values, where, prefix

    def mistake(self, key: str, cause: str) -> UserError:
        return UserError(f"{self.where}: {self.prefix}{key}: {cause}")

    def allow(self, *keys: str) -> "Table":
        for key in self.values:
            if key not in keys:
                raise self.mistake(key, f"no such setting. {suggest(key, keys)}")
        return self

    def _get(self, key: str, default: Any, kinds: tuple[type, ...], wanted: str) -> Any:
        value = self.values.get(key, default)
        if value is None:
            raise self.mistake(key, f"missing; it must be {wanted}")
        if type(value) not in kinds:
            raise self.mistake(key, f"must be {wanted}, not {value!r}" + _unquoting(value, kinds))
        return value

    def number(self, key: str, default: float | None = None, minimum: float = 0) -> float:
        value = self._get(key, default, (int, float), "a number")
        if not minimum <= value < 1e15:
            raise self.mistake(key, f"must be a number from {minimum:g} up to 1e15, not {value}")
        return float(value)

    def text(self, key: str, default: str | None = None) -> str:
        return str(self._get(key, default, (str,), "text in quotes"))

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.text(key, default).lower()
        if value != default and value not in choices:
            raise self.mistake(key, f"{value!r} is not known. {suggest(value, choices)}")
        return value

    def texts(self, key: str, choices: Collection[str] | None = None) -> tuple[str, ...]:
        """A list of strings; one string stands for a list of one."""
        value = self._get(key, [], (str, list), "text, or a list of texts")
        items = [value] if isinstance(value, str) else value
        for item in items:
            if not isinstance(item, str):
                raise self.mistake(key, f"must hold only text, not {item!r}")
            if choices is not None and item.lower() not in choices:
                raise self.mistake(key, f"{item!r} is not known. {suggest(item, choices)}")
        return tuple(items if choices is None else map(str.lower, items))

    def patterns(self, key: str, group: str | None = None) -> tuple[re.Pattern[str], ...]:
        compiled = []
        for source in self.texts(key):
            if "\b" in source:
                raise self.mistake(key, "in double quotes, \\b is a backspace. Write the pattern in single quotes")
            try:
                pattern = re.compile(source)
            except (re.error, OverflowError, RecursionError) as error:
                raise self.mistake(key, f"{source!r} is not a regular expression: {error}") from None
            if group and group not in pattern.groupindex:
                raise self.mistake(key, f"{source!r} needs a group written (?P<{group}>...)")
            compiled.append(pattern)
        return tuple(compiled)

    def table(self, key: str) -> "Table":
        return Table(self._get(key, {}, (dict,), "a table"), self.where, f"{self.prefix}{key}.")

    def tables(self, key: str) -> list["Table"]:
        heading = re.sub(r"\[\d+\]", "", self.prefix) + key
        wanted = f"a list of tables, written [[{heading}]]"
        items = self._get(key, [], (list,), wanted)
        if not all(isinstance(item, dict) for item in items):
            raise self.mistake(key, f"must be {wanted}")
        return [Table(item, self.where, f"{self.prefix}{key}[{n}].") for n, item in enumerate(items, 1)]


def _unquoting(value: Any, kinds: tuple[type, ...]) -> str:
    return ". Write it with no quotes or unit" if isinstance(value, str) and {float, bool} & set(kinds) else ""
