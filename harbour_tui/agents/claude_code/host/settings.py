"""Puts our status line and hooks into Claude Code's settings, and takes them out."""

import os
import re
import shlex
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from harbour_tui.text.json_values import fields, objects, text

Values = dict[str, Any]

_EVENTS = {"SessionStart": {"matcher": "startup|resume|clear|fork"}, "SessionEnd": {}}
_TIMEOUT_SECONDS = 10
_REFRESH_SECONDS = 60
_PROGRAM = r"harbour[-_]tui(?:\.exe)?['\"]? "
_LAUNCHER = re.compile(r"(?:.*[\\/])?harbour-tui(?:\.exe)?|[^\n]*\n(?:-P\n)?-m\nharbour_tui")


def path() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR", "").split(",")[0].strip() or "~/.claude"
    return Path(os.path.expanduser(folder), "settings.json")


def with_ours(values: Values, launcher: list[str], is_posix: bool) -> Values:
    """Returns the settings with our status line and hooks, which the words in `launcher` start.

    `is_posix` is whether a POSIX shell runs them. Raises ValueError if a setting has a shape that is not known.
    """
    values = deepcopy(values)
    if not (line := _typed(values, "statusLine", dict)):
        line |= {"type": "command", "command": "", "refreshInterval": _REFRESH_SECONDS}
    if line.get("type") != "command" or type(command := line.get("command")) is not str:
        raise ValueError("its statusLine is not a command")
    ours = _arguments(command, "statusline")
    if ours is not None or not _runs(line, "statusline"):  # else the user has built it into a command of their own
        wrapping = ours if ours is not None else ["--wrap", command] if command else []
        line["command"] = shlex.join([*launcher, "statusline", *wrapping]) + (_fallback(wrapping) if is_posix else "")
    hook = shlex.join([*launcher, "hook"])
    for event, matcher in _EVENTS.items():
        groups = _typed(_typed(values, "hooks", dict), event, list)
        if not (there := [handler for handler in _handlers(groups) if _runs(handler, "hook")]):
            groups.append({**matcher, "hooks": [{"type": "command", "command": hook, "timeout": _TIMEOUT_SECONDS}]})
        for handler in filter(_is_our_hook, there):
            handler["command"] = hook
    return values


def without_ours(values: Values) -> Values:
    values = deepcopy(values)
    match _arguments(fields(values.get("statusLine")).get("command"), "statusline"):
        case []:
            del values["statusLine"]
        case [_, wrapped]:
            values["statusLine"]["command"] = wrapped
    hooks = fields(values.get("hooks"))
    for event in _EVENTS:
        for group in objects(hooks.get(event)):
            for handler in filter(_is_our_hook, _handlers([group])):
                # Only what this leaves empty goes with it.
                group["hooks"].remove(handler)
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del values["hooks"]
    return values


def missing(values: Values) -> list[str]:
    """Returns those of `status line` and `hook` that are not there."""
    hooks = fields(values.get("hooks"))
    found = {
        "status line": _runs(fields(values.get("statusLine")), "statusline"),
        "hook": all(any(_runs(handler, "hook") for handler in _handlers(hooks.get(event))) for event in _EVENTS),
    }
    return [name for name, is_there in found.items() if not is_there]


def present(values: Values) -> list[tuple[str, str]]:
    """Returns the name and the command of each entry that runs us, whoever wrote it."""
    line, hooks = fields(values.get("statusLine")), fields(values.get("hooks"))
    found = [("status line", line["command"])] if _runs(line, "statusline") else []
    return found + [
        ("hook", handler["command"])
        for groups in hooks.values()
        for handler in _handlers(groups)
        if _runs(handler, "hook")
    ]


def program(command: str) -> str | None:
    """Returns the word that starts us in a command that is `present`, which is a script or a Python."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words: list[str] = []
    with suppress(ValueError):
        for word in lexer:
            if word in ("statusline", "hook"):
                for start in range(len(words) - 1, -1, -1)[:4]:
                    if _LAUNCHER.fullmatch("\n".join(words[start:])) and words[start] != "-P":
                        return words[start]
            words.append(word)
    return None


def blocker(values: Values) -> str | None:
    """Returns the setting that keeps both from running."""
    return "disableAllHooks" if values.get("disableAllHooks") is True else None


def _typed(values: Values, key: str, kind: type) -> Any:
    if values.get(key) is None:
        values[key] = kind()
    if type(values[key]) is not kind:
        raise ValueError(f"its {key} is not {'a list' if kind is list else 'an object'}")
    return values[key]


def _handlers(groups: Any) -> list[Values]:
    return [handler for group in objects(groups) for handler in objects(group.get("hooks"))]


def _runs(handler: Values, name: str) -> bool:
    return re.search(rf"{_PROGRAM}{name}\b", text(handler.get("command"))) is not None


def _is_our_hook(handler: Values) -> bool:
    return _arguments(handler.get("command"), "hook") == []


def _fallback(wrapping: list[str]) -> str:
    """Returns the shell text that runs the user's own line when ours cannot start. Ours always exits with 0."""
    return f" || eval {shlex.quote(wrapping[1])}" if wrapping else ""


def _arguments(command: Any, name: str) -> list[str] | None:
    """Returns what follows the name, if the command is just as set-up writes it, from any install of ours."""
    try:
        words = shlex.split(text(command))
        at = words.index(name)
    except ValueError:
        return None
    rest = words[at + 1 : at + 3]
    if not _LAUNCHER.fullmatch("\n".join(words[:at])) or (rest and (len(rest) != 2 or rest[0] != "--wrap")):
        return None
    written = shlex.join(words[: at + 3])
    return rest if command in (written, written + _fallback(rest)) else None
