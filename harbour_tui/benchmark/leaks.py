"""The recall leak: identifiers that a session used before anything had shown them to it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from harbour_tui.agents.records import MAIN_THREAD, Attachment, Prompt, Record, ToolResult, ToolUse
from harbour_tui.text.masking import mask

# Neither a shell option like -rnE nor a pattern's \b is part of a name.
_NO_NAME = re.compile(r"(?<!\S)--?\w+|\\[bBdDsSwWnt]")
_WORD = re.compile(r"(?<!\w)[A-Za-z_]\w*", re.ASCII)
_CODE_LIKE = re.compile(r"[a-z]\d*[A-Z]|[A-Z]{2}[a-z]{2}|[a-z\d]_+[a-z]")
_TOOL_SETTINGS = frozenset({"output_mode", "subagent_type", "status", "model", "type"})  # their values are the tool's
_IN_ANY_REPO = "node_modules"


def leaked_identifiers(records: Iterable[Record]) -> list[str]:
    """Returns the identifiers in the main thread's tool inputs, up to its first result, that it had not been given.

    Part of a given word, in any letter case, counts as given.
    """
    given, used = [_IN_ANY_REPO], list[str]()
    for record in records:
        if record.origin.thread != MAIN_THREAD:
            continue
        if isinstance(record, ToolResult):
            break
        given += record.origin.cwd, record.origin.branch
        if isinstance(record, Prompt):
            given.append(record.text)
        elif isinstance(record, Attachment):
            given += texts_in(record.fields)
        elif isinstance(record, ToolUse):
            given.append(record.tool)
            used += (word for text in texts_in(record.input) for word in _WORD.findall(_NO_NAME.sub(" ", mask(text))))
    known = "\n".join(given).lower()
    return [word for word in dict.fromkeys(used) if _CODE_LIKE.search(word) and word.lower() not in known]


def texts_in(given: dict[str, Any]) -> Iterator[str]:
    """Yields the texts among its values, at any depth."""
    waiting: list[Any] = [given]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            waiting += reversed([inner for key, inner in value.items() if key not in _TOOL_SETTINGS])
        elif isinstance(value, list):
            waiting += reversed(value)
