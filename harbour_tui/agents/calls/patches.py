"""Unified diffs, and the syntax of `apply_patch`, which OpenAI's models write in whichever agent they run."""

import re

_PATCHED = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): *([^\r\n]+)")


def patched_paths(patch: str) -> list[str]:
    return _PATCHED.findall(patch)


def patched_files(patch: str) -> list[tuple[str, list[str]]]:
    """Returns each file with the lines of its hunks. Those of a file that is moved go with its new name."""
    parts = _PATCHED.split(patch.partition("\n*** End Patch")[0])
    return [(path.strip(), hunks.split("\n")) for path, hunks in zip(parts[1::2], parts[2::2], strict=True)]


def hunk_lines(diff: str) -> list[str]:
    """Returns the lines of one file's unified diff, without the head that names the file."""
    return f"\n{diff}".partition("\n@@")[2].split("\n")[1:]
