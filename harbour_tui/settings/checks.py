"""The pieces that the settings' schemas are made of. Voluptuous walks the TOML; these word its mistakes."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from voluptuous import All, Coerce, Invalid, MultipleInvalid, RequiredFieldInvalid, Schema

from harbour_tui.errors import UserError, suggest

Check = Callable[[Any], Any]  # returns the value as it is used, or raises `Invalid`


def validate(check: Check, values: Any, file: str, *path: str | int) -> Any:
    """Returns the checked values, or raises UserError. `path` leads from the top of the file to `values`."""
    try:
        return Schema(check)(values)
    except MultipleInvalid as mistakes:
        # Missing keys come last, since a misspelt key explains them, and in a fixed order.
        first = min(mistakes.errors, key=lambda one: str(one.path) if isinstance(one, RequiredFieldInvalid) else "")
        steps = (f"[{s + 1}]" if isinstance(s, int) else f".{str(s).strip() or repr(s)}" for s in (*path, *first.path))
        cause = "missing; it is required" if isinstance(first, RequiredFieldInvalid) else first.msg
        raise UserError(f"{file}: {''.join(steps)[1:]}: {cause}") from None


def must(test: Check, cause: str, key: str | None = None) -> Check:
    """Makes a check of a test. `{}` in the cause stands for the value, and a table's test names the `key` to mend."""

    def check(value: Any) -> Any:
        if not test(value):
            raise Invalid(cause.format(value), [key] if key else [])
        return value

    return check


def table(keys: Mapping[Any, Any], *then: Check) -> Check:
    def unknown(key: str) -> None:
        raise Invalid(f"no such setting. {suggest(key, map(str, keys))}")

    return Schema(All(_TABLE, {**keys, unknown: object}, *then))


def table_of(check: Check) -> Check:
    """Returns a check for a table whose keys are the user's own names."""
    return Schema(All(_TABLE, {must(str.strip, "a name must not be empty"): check}))


def tables(heading: str, check: Check) -> Check:
    listed = must(lambda value: isinstance(value, list), f"must be a list of tables, written [[{heading}]]")
    return Schema(All(listed, [All(_TABLE, check)], Coerce(tuple)))


def one_or_list(check: Check) -> Check:
    """Returns a check for a list of texts, where one text stands for a list of one."""
    return lambda value: tuple(map(check, value if isinstance(value, list) else [value]))


def number(least: float = 0) -> Check:
    return All(
        must(lambda value: type(value) is not str, "must be a number, not {!r}. Write it with no quotes or unit"),
        must(lambda value: type(value) in (int, float), "must be a number, not {!r}"),
        must(lambda value: least <= value < 1e15, f"must be a number from {least:g} up to 1e15, not {{}}"),
        Coerce(float),
    )


def choice(choices: Collection[str]) -> Check:
    def check(value: Any) -> str:
        if (word := str(text(value)).lower()) not in choices:
            raise Invalid(f"{value!r} is not known. {suggest(word, choices)}")
        return word

    return check


def pattern(value: Any, group: str | None = None) -> re.Pattern[str]:
    if "\b" in text(value):
        raise Invalid("in double quotes, \\b is a backspace. Write the pattern in single quotes")
    try:
        compiled = re.compile(value)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise Invalid(f"{value!r} is not a regular expression: {error}") from None
    if group and group not in compiled.groupindex:
        raise Invalid(f"{value!r} needs a group written (?P<{group}>...)")
    return compiled


_TABLE = must(lambda value: isinstance(value, dict), "must be a table, not {!r}")
text = must(lambda value: isinstance(value, str), "must be text in quotes, not {!r}")
label: Check = Schema(All(text, must(str.strip, "must not be empty")))
