"""Reads a benchmark's `ground_truth.json`: for each question, its scope and the files of the right answer."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from harbour_tui.benchmark.answers import repo_path
from harbour_tui.benchmark.saved_json import read_json
from harbour_tui.benchmark.scoring import Gold
from harbour_tui.errors import UserError

_SHAPE = 'Each entry is written like "app_q1": {"scope": "single", "files": ["lib/a.js"]}.'


def read_gold(path: Path) -> dict[str, Gold]:
    """Returns the right answers by question id, in lower case."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. --gold takes the experiment's ground_truth.json.")
    entries = read_json(path, _SHAPE)
    if not isinstance(entries, dict) or not entries:
        found = "no questions" if entries == {} else "a list" if isinstance(entries, list) else "a single value"
        raise UserError(f"{path}: must be a JSON object with an entry for each question, but holds {found}. {_SHAPE}")
    try:
        return {question.removesuffix(".txt"): _gold(question, entry) for question, entry in entries.items()}
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None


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
