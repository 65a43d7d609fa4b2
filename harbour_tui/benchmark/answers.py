"""A benchmark run's answer: the paths in its answer file, or in what it last wrote there."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.records import ToolUse
from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SimpleCommand, operands

ANSWERS_FOLDER = "benchmark_output"
_NOT_A_PATH = re.compile(r"""^(?:[-*#>]|\d+[.)](?!\w))|[\s"'`]|^[^.]*$""")


def repo_path(written: str) -> str:
    path = unicodedata.normalize("NFC", written.strip()).replace("\\", "/")
    return re.sub(r"^(?:\.?/)+", "", path)


def answer_paths(answer: str) -> tuple[frozenset[str], int]:
    """Returns the paths, and how many other lines there were. As in coldbench, a line is a bare path or is ignored."""
    lines = [line.strip() for line in answer.splitlines() if line.strip()]
    paths = [repo_path(line) for line in lines if not _NOT_A_PATH.search(line)]
    return frozenset(paths), len(lines) - len(paths)


def answer_files(roots: Iterable[Path]) -> dict[str, Path]:
    """Returns the text files below the roots, by stem in lower case. The nearest wins, so that an archive does not."""
    found: list[Path] = []
    for root in roots:
        for folder, below, names in os.walk(root):
            below[:] = [name for name in below if name not in (".git", "node_modules")]
            found += [Path(folder, name) for name in names if name.lower().endswith(".txt")]
    found.sort(key=lambda path: (len(path.parts) - (path.parent.name == ANSWERS_FOLDER), path), reverse=True)
    return {path.stem.lower(): path for path in found}


def last_written(agent: Agent, question: str, calls: Sequence[ToolUse]) -> str | None:
    """Returns what these calls, which all succeeded, left in the question's answer file, if they show it."""
    name, content = re.compile(rf"(?:^|[\\/]){re.escape(question)}\.txt$", re.IGNORECASE), None
    for call in calls:
        if question in call.command.lower():
            content = _after_command(call.command, name, content)
        elif call.kind == "edit" and any(map(name.search, call.paths)):
            content = agent.after_edit(call, content)
    return content


def _after_command(command: str, name: re.Pattern[str], content: str | None) -> str | None:
    try:
        commands = parse_command(command, "/")
    except ValueError:
        return None
    begun = False  # `{ echo a; echo b; } > file` gives its one redirect to each command
    for simple in commands:
        tees = simple.name == "tee" and any(map(name.search, operands(simple.args)))
        if tees or name.search(simple.output_file or ""):
            appends = not {"-a", "--append"}.isdisjoint(simple.args) if tees else simple.appends
            before, printed = content if appends or begun else "", _printed(simple)
            content = None if before is None or printed is None or UNKNOWN in printed else before + printed
            begun = command.count(">") == 1
    return content


def _printed(command: SimpleCommand) -> str | None:
    if command.name == "tee" or (command.name == "cat" and not command.args):
        if command.heredoc is not None:
            return f"{command.heredoc}\n"
        return _printed(command.source) if command.source else None
    if command.name == "echo":
        return " ".join(arg for arg in command.args if arg not in ("-e", "-n")).replace("\\n", "\n") + "\n"
    if command.name == "printf" and command.args:
        form, *values = (arg.replace("\\n", "\n") for arg in command.args)
        if form.count("%s") == 1:
            return "".join(form.replace("%s", value) for value in values)
        return "".join(f"{value}\n" for value in values) if set(form.split()) == {"%s"} else None if values else form
    return None
