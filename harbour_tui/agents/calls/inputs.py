"""What the agents' tools have in common in how they are named and what they are given."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from harbour_tui.agents.records import WHOLE_FILE, CallKind, Dialect, LineRange, Origin
from harbour_tui.text.json_values import line_number, text

CONNECTOR_TOOL = re.compile(r"mcp__(\S{1,100}?)__")


def kinds_by_tool(tools: Mapping[CallKind, str]) -> dict[str, CallKind]:
    """Inverts a table that has the tools of each kind with spaces between them."""
    return {tool: kind for kind, names in tools.items() for tool in names.split()}


def dialect_of(tool: str) -> Dialect:
    """Returns the language of a shell tool's commands."""
    return "powershell" if tool in ("PowerShell", "powershell") else "posix"


def first_text(arguments: dict[str, Any], names: Iterable[str]) -> str:
    """Returns the first of the named arguments that holds any text."""
    return next((value for name in names if (value := text(arguments.get(name)))), "")


def lines_asked(arguments: dict[str, Any]) -> LineRange:
    """Returns the lines that an `offset`, counted from 1, and a `limit` ask for."""
    if "offset" not in arguments and "limit" not in arguments:
        return WHOLE_FILE
    first, length = line_number(arguments.get("offset")) or 1, line_number(arguments.get("limit"))
    return first, first + length - 1 if length else None


def in_folder(origin: Origin, folder: str) -> Origin:
    """Returns the origin of a command that is run in that folder, if it names one."""
    return replace(origin, cwd=os.path.normpath(os.path.join(origin.cwd, folder))) if folder else origin
