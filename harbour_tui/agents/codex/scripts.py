"""Finds what an `exec` call's JavaScript runs, from its string literals. Nothing is evaluated."""

import re
from typing import NamedTuple

import orjson

_STRING = r""""[^"\\]*+(?:\\.[^"\\]*+)*+"|'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+'|`[^`\\]*+(?:\\.[^`\\]*+)*+`"""
_PIECE = re.compile(
    rf"""(?s)\btools\.(\w+)|(?:\b|["'])(cmd|command|workdir)["']?\s*:\s*({_STRING})|({_STRING})|//[^\n]*"""
)
_ESCAPE = re.compile(r"(?s)\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
PATCH_START = "*** Begin Patch"


class ScriptCommand(NamedTuple):
    text: str
    folder: str


class Script(NamedTuple):
    tools: list[str]
    commands: list[ScriptCommand]
    patches: list[str]


def read_script(source: str) -> Script:
    script, folder, is_open = Script([], [], []), "", False
    for tool, field, value, literal in _PIECE.findall(source):
        if tool:
            script.tools.append(tool)
            folder, is_open = "", False
        elif field == "workdir" and is_open:
            script.commands[-1] = script.commands[-1]._replace(folder=_value(value))
            is_open = False
        elif field == "workdir":
            folder = _value(value)
        elif field:
            script.commands.append(ScriptCommand(_value(value), folder))
            folder, is_open = "", not folder
        elif PATCH_START in literal:
            script.patches.append(_value(literal))
    return script


def _value(literal: str) -> str:
    try:
        return str(orjson.loads(literal))
    except orjson.JSONDecodeError:
        return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), literal[1:-1])
