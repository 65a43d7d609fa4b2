"""What a repo tells its agents, and how large its files are, so that advice does not ask for what is there already."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from harbour_tui.agents.registry import AGENTS
from harbour_tui.git.run import GitError, git

_TEXT = (".md", ".json", ".yml", ".yaml", ".toml", ".sh", ".py", ".js", ".mjs", ".ts")
_MOST_FILES, _MOST_BYTES = 300, 500_000
_LINK = b"120000"


def instructions(checkout: Path, commit: str) -> dict[str, str]:
    """Returns the text of its memory files, agents, commands, hooks and workflows, by path.

    A clone that lacks their contents gives none.
    """
    wanted = {path for agent in AGENTS.values() for path in (*agent.memory_files, *agent.instruction_paths)}
    texts = {}
    with suppress(GitError):
        entries = git(checkout, "ls-tree", "-r", "-l", "-z", commit, "--", *sorted(wanted)).split(b"\0")[:-1]
        blobs = {}
        for about, _, name in (entry.partition(b"\t") for entry in entries):
            mode, _, blob, size = about.split()
            path = name.decode(errors="replace")
            if path.endswith(_TEXT) and mode != _LINK and size.isdigit() and int(size) <= _MOST_BYTES:
                blobs[path] = blob
        paths = sorted(blobs, key=lambda path: (path.count("/"), path))[:_MOST_FILES]
        data = git(checkout, "cat-file", "--batch", given=b"".join(blobs[path] + b"\n" for path in paths))
        end = -1
        for path in paths:
            start = data.index(b"\n", end + 1) + 1
            end = start + int(data[end + 1 : start].split()[2])
            texts[path] = data[start:end].decode(errors="replace")
    return texts


def file_sizes(checkout: Path, commit: str, paths: Collection[str]) -> dict[str, int]:
    """Returns each file's bytes, which are 0 if it is gone. A clone that lacks all of their contents gives none."""
    paths = [path for path in paths if path.isprintable()]
    with suppress(GitError):
        within = os.fsdecode(git(checkout, "rev-parse", "--show-prefix").rstrip(b"\n")) if paths else ""
        asked = os.fsencode("".join(f"{commit}:{within}{path}\n" for path in paths))
        sizes = git(checkout, "cat-file", "--batch-check=%(objectsize)", given=asked).splitlines() if paths else []
        if any(size.isdigit() for size in sizes):
            return {path: int(size) if size.isdigit() else 0 for path, size in zip(paths, sizes, strict=False)}
    return {}
