"""What a repo tells its agents, and how large its files are, so that advice does not ask for what is there already."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.frames.commits import MEMORY_FILES
from harbour_tui.git.blobs import blob_contents, blob_sizes
from harbour_tui.git.log import first_parent_commits
from harbour_tui.git.run import GitError, git_text

_TEXT = (".md", ".json", ".yml", ".yaml", ".toml", ".sh", ".py", ".js", ".mjs", ".ts")
_MOST_FILES, _MOST_BYTES = 300, 500_000
_LINK = "120000"  # the mode of a symbolic link


def instructions(checkout: Path, commit: str) -> dict[str, str]:
    """Returns the text of its memory files, agents, commands, hooks and workflows, by path.

    A clone that lacks their contents gives none.
    """
    wanted = {path for agent in AGENTS.values() for path in (*agent.memory_files, *agent.instruction_paths)}
    with suppress(GitError):
        entries = git_text(checkout, "ls-tree", "-r", "-l", "-z", commit, "--", *sorted(wanted)).split("\0")[:-1]
        blobs = {}
        for about, _, path in (entry.partition("\t") for entry in entries):
            mode, _, blob, size = about.split()
            if path.endswith(_TEXT) and mode != _LINK and size.isdigit() and int(size) <= _MOST_BYTES:
                blobs[path] = blob
        paths = sorted(blobs, key=lambda path: (path.count("/"), path))[:_MOST_FILES]
        contents = blob_contents(checkout, [blobs[path] for path in paths])
        return {path: content.decode(errors="replace") for path, content in zip(paths, contents, strict=True)}
    return {}


def file_sizes(checkout: Path, commit: str, paths: Collection[str]) -> dict[str, int]:
    """Returns each file's bytes, which are 0 if it is gone. A clone that lacks all of their contents gives none."""
    paths = [path for path in paths if path.isprintable()]
    with suppress(GitError):
        sizes = blob_sizes(checkout, [(commit, path) for path in paths])
        if any(size is not None for size in sizes):
            return {path: size or 0 for path, size in zip(paths, sizes, strict=False)}
    return {}


def memory_files(repo: str, checkout: Path, head: str) -> pl.DataFrame:
    """Returns a row for each commit of the main branch that changed a memory file. A removed one's `size` is 0."""
    versions = [
        (name, datetime.fromtimestamp(seconds, UTC), commit)
        for name in sorted({name for agent in AGENTS.values() for name in agent.memory_files})
        for seconds, commit in first_parent_commits(checkout, head, name)
    ]
    sizes = blob_sizes(checkout, [(commit, name) for name, _, commit in versions])
    rows = [(repo, *version, size or 0) for version, size in zip(versions, sizes, strict=True)]
    return pl.DataFrame(rows[::-1], MEMORY_FILES, orient="row").sort("at", maintain_order=True)
