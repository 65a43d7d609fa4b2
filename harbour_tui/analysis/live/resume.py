"""The command that takes a session up again."""

import shlex
from collections.abc import Mapping
from typing import Any

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN


def resume_command(dataset: Dataset, session: Mapping[str, Any]) -> str | None:
    """Returns it quoted for a POSIX shell, or None if the transcript is gone or the agent has no such command."""
    agent = AGENTS.get(session["agent_name"])
    words = agent.resume_command(session["session"]) if agent and not session["gone"] else None
    if not words:
        return None
    # An agent looks for a session under the folder that it started in.
    first = dataset.calls.lazy().filter(pl.col("sid") == session["sid"], IS_MAIN).select("cwd").head(1).collect()
    folder = first.item() if first.height else session["checkout"]
    # Shells differ on a backslash within quotes, and a pasted control code acts before any shell sees it.
    can_quote = folder.startswith("/") and folder.isprintable() and "\\" not in folder
    return f"cd {shlex.quote(folder)} && {shlex.join(words)}" if can_quote else shlex.join(words)
