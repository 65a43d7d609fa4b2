"""The failures that recur and that an engineer could mend. A failing test or a missed edit is the agent's own work."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import PROGRAM
from harbour_tui.analysis.levers.findings import MEMORY_FILE
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS
from harbour_tui.analysis.replay.windows import MAIN_TURN
from harbour_tui.frames.tables import among

_LEAST_SESSIONS = 3  # as in `report failures`
_SAME = ("name", "tool_kind", "stopped_by")
_ERROR = pl.col("error")
_NOT_INSTALLED = (
    r"(?i)command not found: (\S+)|([^\s:]+): (?:command )?not found$|'([^']+)' is not recognized as"
    r"|Unknown skill: (\S+)"
)
_NO_FILE = r"(?i)does not exist|no such file|ENOENT|file not found"
# What git says of the repo's state or of the agent's own command, which no hook is behind.
_OF_GIT = (
    r"(?i)nothing (added )?to commit|no changes added|not staged|untracked files|on branch|pathspec|unmerged|conflict"
    r"|rejected|failed to push|upstream|ignored by|unexpected EOF|index\.lock"
)


class MendableFailure(NamedTuple):
    name: str
    what: str  # a clause
    action: str
    turns: pl.DataFrame  # the `sid` and `key` of the main turns that met it


def mendable_failures(selection: Selection, turns: pl.DataFrame) -> Iterator[MendableFailure]:
    """Yields them the most widespread first, each name and each turn once. `turns` are those of `extra-turns`."""
    names: set[str] = set()
    keys: set[int] = set()
    named = sorted(_by_error(selection), key=lambda each: each.what)
    for failure in sorted([*named, *_never_working(turns)], key=lambda each: -each.turns["sid"].n_unique()):
        if failure.name not in names and not keys.issuperset(failure.turns["key"]):
            names.add(failure.name)
            keys.update(failure.turns["key"])
            yield failure


def _never_working(turns: pl.DataFrame) -> Iterator[MendableFailure]:
    """Finds a command that has never worked, and whose error is always the same size."""
    commands = turns.lazy().filter("runs").drop_nulls(["command", "program"])
    failed = pl.col("status") == "failed"
    never_works = failed.all() & (pl.col("size").n_unique() == 1) & (pl.col("sid").n_unique() >= FEWEST_SESSIONS)
    failing = (
        commands.filter(pl.col("command").is_in(pl.col("command").filter(failed).implode()))
        .filter(never_works.over("command"))
        .sort("command")
        .collect()
    )
    for (command, program), own in failing.partition_by("command", "program", as_dict=True).items():
        action = f"Make `{command}` work, or say in {MEMORY_FILE} what to run instead."
        yield MendableFailure(program, f"`{program}` keeps failing in the same way", action, own)


def _by_error(selection: Selection) -> list[MendableFailure]:
    """Finds what is not installed, a commit or a push that is stopped, and a file that is not there."""
    missing = pl.coalesce(_ERROR.str.extract_groups(_NOT_INSTALLED).struct.unnest())
    is_missing = ~missing.str.contains("<", literal=True)
    is_git = PROGRAM.is_in(("git commit", "git push")) & ~_ERROR.str.contains(_OF_GIT)
    is_read = (pl.col("tool_kind") == "read") & _ERROR.str.contains(_NO_FILE) & (_file() != "")
    failed = (
        selection.calls.filter(_ERROR != "", IS_MAIN, pl.col("turn") > 0)
        .select(
            *("sid", "at", "error", "tool_kind"),
            key=MAIN_TURN,
            name=pl.when(is_missing).then(missing).when(is_git).then(PROGRAM).when(is_read).then(_file()),
            stopped_by=pl.when(is_git, ~is_missing.fill_null(False)).then(_ERROR),
        )
        .drop_nulls("name")
        .filter(pl.col("sid").n_unique().over(_SAME) >= _LEAST_SESSIONS)
        .collect()
    )
    groups = failed.partition_by(_SAME, as_dict=True)
    opened = _last_opened(selection, [name for name, kind, _ in groups if kind == "read"])
    found = []
    for (name, kind, error), own in groups.items():
        if error:
            what, action = f'`{name}` fails with "{error}"', f"Mend the hook or setting that stops `{name}`."
        elif kind != "read":
            what = f"The {'skill' if kind == 'skill' else 'command'} `{name}` is not installed"
            action = f"Install `{name}`, or stop asking for it."
        elif name not in opened or opened[name] < min(own["at"]):
            what = f"{name} is read but is not there"
            action = f"Correct whatever names {name}, or say in {MEMORY_FILE} what to read instead."
        else:
            continue
        found.append(MendableFailure(name, what, action, own))
    return found


def _file() -> pl.Expr:
    return pl.col("summary").str.replace(r":\d+-\d*$", "")


def _last_opened(selection: Selection, files: list[str]) -> dict[str, datetime]:
    """Returns when each was last read or written. One that is there later was only looked for before it was made."""
    if not files:
        return {}
    calls = selection.calls.filter(among(("read", "edit"), "call_class"), status="ok")
    opened = calls.filter(pl.col("summary").str.contains_any(files)).group_by(file=_file()).agg(pl.max("at"))
    return dict(opened.collect().rows())
