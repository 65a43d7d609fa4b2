"""The lines that an edit adds and removes, in whichever way an agent spells it."""

import re
from collections import Counter
from collections.abc import Iterator

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.records import ToolUse
from harbour_tui.text.json_values import objects, text

ChangedLines = tuple[str, list[str], list[str]]  # a file's path, the lines added to it and the lines removed
# `apply_patch` has a syntax of its own, which OpenAI's models write in whichever agent they run.
_PATCHED = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): *([^\r\n]+)")


def replacements(agent: Agent, use: ToolUse) -> Iterator[tuple[str, str]]:
    """Yields each text that an edit takes out of its file, with the text that takes its place."""
    old, new = agent.edit_fields
    for change in objects(use.input.get("edits")) or [use.input]:
        yield text(change.get(old)), text(change.get(new) or change.get("content") or change.get("new_source"))


def edited_lines(agent: Agent, use: ToolUse, diffs: dict[str, list[str]] | None) -> Iterator[ChangedLines]:
    """Yields what an edit changed. Its result's `diffs` come first, as they have whole lines and all it replaced."""
    if diffs and any(diffs.values()) and ("" not in diffs or len(use.paths) == 1):
        yield from ((path or use.paths[0], *added_and_removed(lines)) for path, lines in diffs.items())
    elif patches := agent.patches(use):
        yield from ((path, *added_and_removed(lines)) for patch in patches for path, lines in patched_files(patch))
    elif use.kind == "edit":
        yield from ((use.paths[0], *changed_lines(old, new)) for old, new in replacements(agent, use))


def added_and_removed(diff: list[str]) -> tuple[list[str], list[str]]:
    """Returns the added and the removed among the lines of a diff's hunks."""
    return [line[1:] for line in diff if line[:1] == "+"], [line[1:] for line in diff if line[:1] == "-"]


def changed_lines(old: str, new: str) -> tuple[list[str], list[str]]:
    """Returns the lines that the new text has more often than the old, and those that it has less often."""
    if not old:
        return new.split("\n"), []
    counts = Counter(new.split("\n"))
    for line in old.split("\n"):
        counts[line] = counts.get(line, 0) - 1
    return (
        [line for line, more in counts.items() if more > 0],
        [line for line, more in counts.items() if more < 0],
    )


def patched_paths(patch: str) -> list[str]:
    return _PATCHED.findall(patch)


def patched_files(patch: str) -> list[tuple[str, list[str]]]:
    """Returns each file with the lines of its hunks. Those of a file that is moved go with its new name."""
    parts = _PATCHED.split(patch.partition("\n*** End Patch")[0])
    return [(path.strip(), hunks.split("\n")) for path, hunks in zip(parts[1::2], parts[2::2], strict=True)]


def hunk_lines(diff: str) -> list[str]:
    """Returns the lines of one file's unified diff, without the head that names the file."""
    return f"\n{diff}".partition("\n@@")[2].split("\n")[1:]
