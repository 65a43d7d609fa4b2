"""Reads JSON as people and their tools save it. Keys come back in lower case."""

import json
import math
import re
from pathlib import Path
from typing import Any

from harbour_tui.errors import UserError
from harbour_tui.text.files import read_text

# Not JSON5, which would silently read the path "src\main.js" as "srcmain.js".
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT_OR_FENCE = re.compile(rf"{_STRING}|//.*|/\*(?s:.*?)\*/|#.*|^ *```\w*", re.MULTILINE)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_HINTS = (
    ("'", "JSON takes only double quotes"),
    ("“”‘’", "that is a curly quote, and JSON takes only straight ones"),
    ("\\", "write a path with /, or double each backslash"),
    ("\xa0\u200b\ufeff", "an invisible character stands there"),
)


def read_json(path: Path, advice: str) -> Any:
    """Returns the file's value. The `advice` says what it should hold, if it does not."""
    return _parse(_plain_text(path, advice), path, advice)


def read_json_lines(path: Path, advice: str) -> list[Any]:
    """Returns the value on each line, or else the one list that holds them all."""
    text = _plain_text(path, advice)
    if text.lstrip().startswith("["):
        return list(_parse(text, path, advice))
    lines = enumerate(text.split("\n"))
    return [_parse("\n" * above + line, path, advice) for above, line in lines if line.strip()]


def _plain_text(path: Path, advice: str) -> str:
    text = read_text(path).rstrip("\0\x1a")
    if text.startswith(("\x1f", "PK\x03", "{\\rtf")):
        raise UserError(f"{path}: not plain text. Unpack it, or save it as plain text.")
    if not text.strip():
        raise UserError(f"{path} is empty. {advice}")
    for pattern in (_COMMENT_OR_FENCE, _TRAILING_COMMA):  # as spaces, they leave a mistake its line and column
        text = pattern.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)
    return text


def _parse(text: str, path: Path, advice: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{path}: not valid JSON at line {error.lineno}, column {error.colno}: {_cause(error)}."
        ) from None
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None
    except RecursionError:
        raise UserError(f"{path}: nested too deeply. {advice}") from None


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :]
    if not rest.strip() or error.msg.startswith("Unterminated string"):
        return "it ends too soon, so it may have been cut short"
    if error.msg == "Extra data":
        return "more follows the first value, and everything belongs in one object or list"
    if error.msg.startswith("Invalid control character"):
        return "a closing quote is missing, or the text holds a tab or a line break"
    if error.msg == "Expecting ',' delimiter" and rest[0] in '"{[':
        return "a comma is missing"
    return next((hint for marks, hint in _HINTS if rest[0] in marks), error.msg)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, given in pairs:
        name = key.strip().lower()
        value = None if isinstance(given, float) and not math.isfinite(given) else given  # pandas' empty cell is NaN
        if found.setdefault(name, value) != value:
            raise ValueError(f"{key} is given twice, with different values. Keep one.")
    return {name: value for name, value in found.items() if not name.startswith(("$", "//", "_comment"))}
