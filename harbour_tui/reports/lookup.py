"""A lookup's answer as plain lines, short enough to hand to an agent."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted

_HEADINGS = {"file": "edited files"}
_SHORT_ID, _SHORT_TITLE = 8, 60


def as_answer(rows: pl.DataFrame, limit: int) -> str:
    """Returns at most `limit` lines of each kind."""
    several_repos = rows.filter(pl.col("kind") != "session")["repo"].n_unique() > 1
    lines = []
    for (kind,), alike in rows.group_by("kind", maintain_order=True):
        count = f"{limit} of {alike.height:,}; --limit shows more" if alike.height > limit else alike.height
        lines.append(f"{_HEADINGS.get(kind, f'{kind}s')} ({count}):")
        lines += [f"  {safe(_line(row, several_repos))}" for row in alike.head(limit).iter_rows(named=True)]
    return "".join(f"{line}\n" for line in lines)


def _line(row: Mapping[str, Any], with_repo: bool) -> str:
    repo = f"{row['repo']}:" if with_repo else ""
    match row["kind"]:
        case "commit":
            return f"{repo}{row['commit']} {row['at']:%Y-%m-%d} {row['text']}"
        case "session":
            who = f"{row['ticket']} {row['role']}" if row["ticket"] else row["role"]
            title = "" if row["text"] == who else f": {row['text'][:_SHORT_TITLE]}"
            return f"{row['key'][:_SHORT_ID]} {row['at']:%Y-%m-%d %H:%M} {who}{_touched(row)}{title}"
        case "file":
            return f"{repo}{row['path']}{_touched(row)}"
    return f"{repo}{row['path']}:{row['line']}: {row['text']}"


def _touched(row: Mapping[str, Any]) -> str:
    counts = ", ".join(counted(row[f"{action}s"], action) for action in ("read", "edit") if row[f"{action}s"])
    return f" ({counts})" if counts else ""
