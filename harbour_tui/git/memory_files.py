"""How large a repo's memory files have been. An agent puts one in every session's base."""

import os
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.frames.commits import MEMORY_FILES
from harbour_tui.git.run import git


def memory_files(repo: str, checkout: Path, head: str) -> pl.DataFrame:
    """A row for each commit that changed one on the main branch. Its `size` is 0 where that removed it."""
    versions = []
    for name in sorted({name for agent in AGENTS.values() for name in agent.memory_files}):
        words = git(checkout, "rev-list", "--first-parent", "--timestamp", head, "--", name).decode().split()
        versions += [(name, int(at), commit) for at, commit in zip(words[::2], words[1::2], strict=True)]
    within = os.fsdecode(git(checkout, "rev-parse", "--show-prefix").rstrip(b"\n")) if versions else ""
    asked = os.fsencode("".join(f"{commit}:{within}{name}\n" for name, _, commit in versions))
    sizes = git(checkout, "cat-file", "--batch-check=%(objectsize)", given=asked).splitlines() if versions else []
    rows = [
        (repo, name, datetime.fromtimestamp(at, UTC), commit, int(size) if size.isdigit() else 0)
        for (name, at, commit), size in zip(versions, sizes, strict=True)
    ]
    return pl.DataFrame(rows[::-1], MEMORY_FILES, orient="row").sort("at", maintain_order=True)
