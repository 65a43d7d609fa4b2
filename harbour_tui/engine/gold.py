"""Reads a benchmark's `ground_truth.json`: for each question, its scope and the files of the right answer."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from harbour_tui.analysis.benchmark import Gold
from harbour_tui.engine.answers import repo_path
from harbour_tui.settings.errors import UserError
from harbour_tui.settings.text_files import read_text

_SHAPE = 'Each entry is written like "app_q1": {"scope": "single", "files": ["lib/a.js"]}.'
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|(?://|#)[^\n]*|/\*.*?\*/", re.DOTALL)
_FENCE = re.compile(rf"({_STRING})|^ *```\w*", re.MULTILINE)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_HINTS = (
    ("'", "JSON takes only double quotes"),
    ("“”‘’", "that is a curly quote, and JSON takes only straight ones"),
    ("\\", "write a path with /, or double each backslash"),
    ("\xa0\u200b\ufeff", "an invisible character stands there"),
)


def read_gold(path: Path) -> dict[str, Gold]:
    """By question id, in lower case."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. --gold takes the experiment's ground_truth.json.")
    entries = _parse(path)
    if not isinstance(entries, dict) or not entries:
        found = "no questions" if entries == {} else "a list" if isinstance(entries, list) else "a single value"
        raise UserError(f"{path}: must be a JSON object with an entry for each question, but holds {found}. {_SHAPE}")
    try:
        return {question.removesuffix(".txt"): _gold(question, entry) for question, entry in entries.items()}
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None


def _parse(path: Path) -> Any:
    text = read_text(path).rstrip("\0\x1a")
    if text.startswith(("\x1f", "PK\x03", "{\\rtf")):
        raise UserError(f"{path}: not plain text. Unpack it, or save it as plain text.")
    if not text.strip():
        raise UserError(f"{path} is empty. {_SHAPE}")
    # A fence, comments and last commas become spaces, so that a mistake keeps its line and column.
    for ignored in (_FENCE, _COMMENT, _LAST_COMMA):
        text = ignored.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    try:
        return json.loads(text, object_pairs_hook=_object, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        here = text[error.pos : error.pos + 1]
        if not text[error.pos :].strip():
            cause = "it ends too soon, so it may have been cut short"
        elif error.msg == "Extra data":
            cause = "more follows the first value, and all the questions belong in one object"
        else:
            cause = next((hint for marks, hint in _HINTS if here in marks), error.msg.removesuffix(" at"))
        raise UserError(f"{path}: not valid JSON at line {error.lineno}, column {error.colno}: {cause}.") from None
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None
    except RecursionError:
        raise UserError(f"{path}: nested too deeply to be a gold file. {_SHAPE}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        name = key.strip().lower()
        if found.setdefault(name, value) != value:
            raise ValueError(f"{key} is given twice, with different values. Keep one.")
    return {name: value for name, value in found.items() if not name.startswith(("$", "//", "_comment"))}


def _gold(question: str, entry: Any) -> Gold:
    if isinstance(entry, list):
        entry = {"files": entry}
    if not isinstance(entry, dict) or "files" not in entry:
        raise ValueError(f'{question}: has no "files". {_SHAPE}')
    files, scope = entry["files"], entry.get("scope")
    if isinstance(files, str) and not re.search(r"[,;\s]", files.strip()):
        files = [files]
    if not isinstance(files, list) or not all(isinstance(file, str) for file in files):
        raise ValueError(f'{question}: "files" must be a list of paths in quotes, not {json.dumps(files)[:80]}.')
    paths = frozenset(filter(None, map(repo_path, files)))
    if mangled := [file for file in sorted(paths) if not file.isprintable()]:
        raise ValueError(f"{question}: {mangled[0]!a} holds a control code. Write a path with /, not a backslash.")
    if scope is not None and not isinstance(scope, str):
        raise ValueError(f'{question}: "scope" must be text, like "single", not {json.dumps(scope)[:80]}.')
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", scope or "").lower())
    return Gold("-".join(words) or "no scope", paths)
