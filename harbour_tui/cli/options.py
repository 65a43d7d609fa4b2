"""The options that commands share, and what they turn into."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from harbour_tui.cli.process.log import start_log
from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.settings.query import MEASURES, Measure, Query

if TYPE_CHECKING:
    from harbour_tui.engine.inputs import Inputs
    from harbour_tui.settings.model import Settings

Command = Callable[..., None]
_log = logging.getLogger(__name__)


class _UserPath(click.Path):
    """Expands a `~` that the shell has left alone. Whoever opens the path says what is wrong with it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)


USER_PATH = _UserPath(readable=False, path_type=Path)
paths_argument = click.argument("paths", metavar="[PATH]...", nargs=-1, type=USER_PATH)
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv", "md"], case_sensitive=False),
    default="table",
    help="A table to read, or every column as JSON, CSV or Markdown.",
)
_FILTERS = ("person", "role", "ticket", "repo", "branch", "agent", "match", "session")
_SHARED = (
    click.option("--since", metavar="WHEN", help="From a date, a time, today, or a span ago like 7d."),
    click.option("--until", metavar="WHEN", help="Up to then. A date is included."),
    click.option("--tz", metavar="ZONE", help="The time zone of days and times. Default: this machine's."),
    click.option("--person", metavar="NAME", help="Only this person's sessions."),
    click.option("--role", metavar="ROLE", help="Only this role's sessions."),
    click.option("--ticket", metavar="ID", help="Only sessions on this ticket."),
    click.option("--repo", metavar="NAME", help="Only sessions in this repo."),
    click.option("--branch", metavar="NAME", help="Only the turns on this branch."),
    click.option("--agent", metavar="NAME", help="Only this program's sessions, such as claude-code."),
    click.option("--match", metavar="TEXT", help="Only sessions with this text in a title, prompt or command."),
    click.option("--session", metavar="ID", help="Only this session. The start of its id is enough."),
    click.option("--measure", type=click.Choice(MEASURES, case_sensitive=False), help="What shares are shares of."),
    click.option(
        "--checkout", metavar="[NAME=]PATH", multiple=True, help="A git checkout, to tell which files had changed."
    ),
    click.option("--now", metavar="WHEN", help="Freeze the clock, and hide all that came later."),
    click.option("--config", type=click.Path(path_type=Path), help="A settings file to use instead of your own."),
    click.option("--no-store", is_flag=True, help="Neither read nor write the store of past sessions."),
    click.option("--demo", is_flag=True, help="Use the bundled synthetic transcripts."),
    click.option("-v", "--verbose", is_flag=True, help="Log what is done to stderr, with tracebacks."),
)


@dataclass(frozen=True)
class Options:
    """Holds the shared options as they were typed, and works out the settings, the query and the inputs."""

    paths: tuple[Path, ...]
    since: str | None
    until: str | None
    tz: str | None
    filters: Mapping[str, Any]  # by the name of the query's field
    measure: Measure | None
    checkout: tuple[str, ...]
    now: str | None
    config: Path | None
    no_store: bool
    demo: bool

    @cached_property
    def settings(self) -> "Settings":
        from harbour_tui.settings.file import load_settings
        from harbour_tui.settings.locations import default_settings_path

        path = os.path.expanduser(self.config or default_settings_path())
        _log.info("Settings file: %s%s", path, "" if os.path.exists(path) else " (there is none)")
        return load_settings(self.config)

    @cached_property
    def query(self) -> Query:
        from harbour_tui.settings.times import parse_moment
        from harbour_tui.settings.zones import find_zone

        zone, now = find_zone(self.tz), datetime.now(UTC)
        now = parse_moment(self.now, "--now", now, zone) if self.now else now
        since = parse_moment(self.since, "--since", now, zone) if self.since else None
        until = parse_moment(self.until, "--until", now, zone, end=True) if self.until else None
        if since and until and since >= until:
            raise BadUsageError(f"--since {self.since} is not before --until {self.until}.")
        return Query(now, zone, self.measure or "units", "role", since, until, **self.filters)

    @property
    def today(self) -> datetime:
        from harbour_tui.settings.times import midnight

        return midnight(self.query.now.astimezone(self.query.zone).date(), self.query.zone)

    @contextmanager
    def inputs(self, replay: bool = False) -> Iterator["Inputs"]:
        from harbour_tui.agents.registry import default_roots
        from harbour_tui.engine.inputs import Inputs
        from harbour_tui.settings.locations import default_store_path

        frozen = self.query.now if self.now else None
        if not self.demo:
            roots = tuple(Path(os.path.expanduser(path)) for path in self.paths or default_roots())
            store = None if self.no_store else default_store_path()
            yield Inputs(roots, bool(self.paths), dict(map(_checkout, self.checkout)), store=store, now=frozen)
            return
        if self.paths:
            raise BadUsageError("--demo brings its own transcripts, so it takes no PATH.")
        from harbour_tui.engine.demo import demo_inputs

        with demo_inputs(self.query.now, replay and not self.now) as inputs:
            yield replace(inputs, now=frozen)


def shared_options(command: Command) -> Command:
    """Gives the command an `Options` as its first argument. Its paths are empty unless it takes `paths_argument`."""

    @wraps(command)
    def gathered(verbose: bool, **given: Any) -> None:
        if verbose:
            start_log()
        given.setdefault("paths", ())
        given["filters"] = {name: given.pop(name) for name in _FILTERS}
        command(Options(*(given.pop(field.name) for field in fields(Options))), **given)

    decorated: Command = gathered
    for option in reversed(_SHARED):
        decorated = option(decorated)
    return decorated


def _checkout(given: str) -> tuple[str, Path]:
    """Returns the repo's name and the folder that a --checkout gives."""
    name, named, rest = given.partition("=")
    if not named or os.path.isdir(given):
        name, rest = "", given
    path = Path(os.path.abspath(os.path.expanduser(rest)))
    if not os.path.isdir(path):
        raise UserError(f"--checkout: {rest} is not a folder.")
    from harbour_tui.git.locations import folder_name

    return name or folder_name(path), path
