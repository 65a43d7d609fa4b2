"""Reads files' contents and sizes from git's objects, many in one run."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from harbour_tui.git.run import as_input, git, rev_parse_path


def blob_contents(checkout: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    """Yields each blob's bytes, which are empty for one that is missing."""
    output, position = git(checkout, "cat-file", "--batch", given=as_input(blobs)), 0
    for _ in blobs:
        start = output.find(b"\n", position) + 1
        header = output[position:start].split()
        size = int(header[2]) if len(header) == 3 else -1
        position = start + size + 1
        yield output[start : start + size]


def blob_sizes(checkout: Path, files: Sequence[tuple[str, str]]) -> list[int | None]:
    """Returns the size of each file, given by its commit and its path, or None for one that is missing."""
    if not files:
        return []
    prefix = rev_parse_path(checkout, "--show-prefix")
    asked = os.fsencode("".join(f"{commit}:{prefix}{path}\n" for commit, path in files))
    sizes = git(checkout, "cat-file", "--batch-check=%(objectsize)", given=asked).splitlines()
    return [int(size) if size.isdigit() else None for size in sizes]
