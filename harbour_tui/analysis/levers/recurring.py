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


class Failure(NamedTuple):
    """One thing that fails in several sessions."""

    name: str
    what: str  # a clause
    action: str
    turns: pl.DataFrame  # the `sid` and `key` of the main turns that met it


def mendable_failures(selection: Selection, turns: pl.DataFrame) -> Iterator[Failure]:
    """Yields them the most widespread first, each name and each turn once. `turns` are those of `extra-turns`."""
    names: set[str] = set()
    keys: set[int] = set()
    named = sorted(_by_error(selection), key=lambda each: each.what)
    for failure in sorted([*named, *_never_working(turns)], key=lambda each: -each.turns["sid"].n_unique()):
        if failure.name not in names and not keys.issuperset(failure.turns["key"]):
            names.add(failure.name)
            keys.update(failure.turns["key"])
            yield failure


def _never_working(turns: pl.DataFrame) -> Iterator[Failure]:
    """Finds a command that has never worked, and whose error is always the same size."""
    commands = turns.filter("runs").drop_nulls(["command", "program"])
    failed = pl.col("status") == "failed"
    commands = commands.filter(pl.col("command").is_in(pl.col("command").filter(failed).implode()))
    never_works = failed.all() & (pl.col("size").n_unique() == 1)
    failing = (
        commands.group_by("command")
        .agg(pl.first("program"), sessions=pl.col("sid").n_unique(), never_works=never_works)
        .filter("never_works", pl.col("sessions") >= FEWEST_SESSIONS)
        .sort("sessions", "command", descending=[True, False])
        .unique("program", keep="first", maintain_order=True)
    )
    for command, program in failing.select("command", "program").rows():
        action = f"Make `{command}` work, or say in {MEMORY_FILE} what to run instead."
        yield Failure(program, f"`{program}` keeps failing in the same way", action, commands.filter(command=command))


def _by_error(selection: Selection) -> list[Failure]:
    """Finds what is not installed, a commit or a push that is stopped, and a file that is not there."""
    failed = (
        selection.calls.filter(_ERROR != "", IS_MAIN, pl.col("turn") > 0)
        .select("sid", "at", "error", "tool_kind", file=_file(), program=PROGRAM, key=MAIN_TURN)
        .collect()
    )
    if failed.is_empty():
        return []
    missing = pl.coalesce(_ERROR.str.extract_groups(_NOT_INSTALLED).struct.unnest())
    is_git = pl.col("program").is_in(("git commit", "git push")) & ~_ERROR.str.contains(_OF_GIT)
    is_read = (pl.col("tool_kind") == "read") & _ERROR.str.contains(_NO_FILE) & (pl.col("file") != "")
    named = failed.with_columns(
        program=pl.when(is_git).then("program"),
        command=pl.when(~missing.str.contains("<", literal=True)).then(missing),
        file=pl.when(is_read).then("file"),
    )
    found = [
        Failure(name, f"{_kind(own)} `{name}` is not installed", f"Install `{name}`, or stop asking for it.", own)
        for (name,), own in _widespread(named, "command")
    ]
    found += [
        Failure(name, f'`{name}` fails with "{error}"', f"Mend the hook or setting that stops `{name}`.", own)
        for (name, error), own in _widespread(named.filter(pl.col("command").is_null()), "program", "error")
    ]
    files = _widespread(named, "file")
    opened = _last_opened(selection, [name for (name,), _ in files])
    found += [
        Failure(name, f"{name} is read but is not there", f"Say in {MEMORY_FILE} what to read for {name}.", own)
        for (name,), own in files
        if name not in opened or (own["at"] > opened[name]).all()
    ]
    return found


def _kind(failed: pl.DataFrame) -> str:
    return "The skill" if failed["tool_kind"][0] == "skill" else "The command"


def _file() -> pl.Expr:
    return pl.col("summary").str.replace(r":\d+-\d*$", "")


def _widespread(failed: pl.DataFrame, *by: str) -> list[tuple[tuple[str, ...], pl.DataFrame]]:
    wide = failed.drop_nulls(by).filter(pl.col("sid").n_unique().over(by) >= _LEAST_SESSIONS)
    return list(wide.partition_by(by, as_dict=True).items())


def _last_opened(selection: Selection, files: list[str]) -> dict[str, datetime]:
    """Returns when each was last read or written. One that is there later was only looked for before it was made."""
    if not files:
        return {}
    calls = selection.calls.filter(among(("read", "edit"), "call_class"), status="ok")
    opened = calls.filter(pl.col("summary").str.contains_any(files)).group_by(file=_file()).agg(pl.max("at"))
    return dict(opened.collect().rows())
