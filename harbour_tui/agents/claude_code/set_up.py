"""Reads the user's own set-up of Claude Code, and answers what advice needs to know of it and of a checkout's."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from harbour_tui.agents.agent import SetUp
from harbour_tui.agents.claude_code import layout
from harbour_tui.agents.claude_code.host import settings as host_settings
from harbour_tui.errors import UserError
from harbour_tui.text.files import read_text
from harbour_tui.text.json_values import fields

_ENVIRONMENT = "your shell's environment"
_VARIABLES = re.compile(r".*PROMPT_CACH.*|.*AUTO_COMPACT.*|CLAUDE_CODE_(?:SUBAGENT_MODEL.*|EFFORT_LEVEL)")
_SETTINGS_FILES = ("/settings.json", "/settings.local.json")
_OFF = ("", "0", "false")


def read_set_up(checkouts: Iterable[Path]) -> SetUp:
    """Reads the set-up. A file that cannot be read is left out, which only makes the advice more general."""
    folder, files = host_settings.path().parent, {}
    paths = [
        folder / "settings.json",
        folder / "CLAUDE.md",
        *(top / ".claude/settings.local.json" for top in checkouts),
    ]
    with suppress(OSError, ValueError):
        paths += sorted([*folder.glob("agents/*.md"), *folder.glob("commands/*.md")])
    for path in filter(os.path.isfile, paths):
        with suppress(UserError):
            files[_as_typed(path)] = read_text(path)
    roots = tuple(os.path.join(os.path.abspath(root), "") for root in layout.default_roots())
    roots += tuple(os.path.join(os.path.realpath(root), "") for root in roots)
    variables = {name: value for name, value in os.environ.items() if _VARIABLES.fullmatch(name)}
    return SetUp(_as_typed(folder), roots, variables, files)


def _as_typed(path: Path) -> str:
    home = os.path.expanduser("~")
    return (Path("~", path.relative_to(home)) if path.is_relative_to(home) else path).as_posix()


def settings_of(set_up: SetUp) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each settings file's path and values."""
    for path, text in set_up.files.items():
        if path.endswith(_SETTINGS_FILES):
            with suppress(ValueError, RecursionError):
                yield path, fields(json.loads(text))


def values_of(set_up: SetUp, name: str) -> dict[str, str]:
    """Returns a setting or a variable by where it is set. A variable that is turned off counts as not set."""
    found = {_ENVIRONMENT: set_up.variables.get(name)}
    for path, values in settings_of(set_up):
        found[path] = (fields(values.get("env")) if name.isupper() else values).get(name)
    given = {place: str(value).lower() for place, value in found.items() if value is not None}
    return {place: value for place, value in given.items() if not (name.isupper() and value in _OFF)}


def subagent_file(set_up: SetUp, kind: str) -> tuple[str, str | None] | None:
    """Returns the path of the file that defines a subagent, and the model that it pins."""
    for path, text in set_up.files.items():
        if "/agents/" in path and (front := re.match(r"(?s)\s*---\s*\n(.*?)\n---", text)):
            keys = dict(re.findall(r"(?m)^(name|model):[ \t'\"]*([\w.:\[\]-]{1,100})", front[1]))
            if keys.get("name", Path(path).stem) == kind:
                return path, keys.get("model")
    return None


def files_that_use(set_up: SetUp, tools: Iterable[str]) -> list[str]:
    """Returns the hooks, commands, agents and workflows that name one of these tools."""
    hooks = {path: str(values.get("hooks")) for path, values in settings_of(set_up)}
    named = re.compile(rf"\b(?:{'|'.join(tools)})\b")
    return [path for path, text in set_up.files.items() if named.search(hooks.get(path, text))]
