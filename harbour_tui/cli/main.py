"""The entry point, which finds the command, and turns every expected failure into a message and an exit status."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module

import click
from click.shell_completion import CompletionItem

from harbour_tui.cli.empty_values import CheckedGroup
from harbour_tui.cli.output import warn
from harbour_tui.cli.process.failures import explain, is_closed_pipe
from harbour_tui.cli.process.log import silence_log
from harbour_tui.cli.process.signals import exit_on_signal
from harbour_tui.errors import BadUsageError, UserError

_log = logging.getLogger(__name__)
_GROUP_OPTIONS = ("-h", "--help", "--version")
# A row that starts with `report` shows that report's own summary.
_COMMANDS_BY_JOB: dict[str, tuple[str, ...]] = {
    "See who needs you": ("dashboard", "status"),
    "See where the money went": ("summary", "report usage", "report", "sql"),
    "Explain a session": ("report sessions", "show"),
    "See what came of a ticket": ("report outcomes", "lookup", "pointers"),
    "Choose and try a change": ("report levers", "whatif", "trial", "compare"),
    "Set up, test and share": ("setup", "statusline", "hook", "doctor", "screenshot", "export", "forget"),
    "Reproduce the published studies": ("benchmark", "questions"),
}
_NAMES = sorted(name for names in _COMMANDS_BY_JOB.values() for name in names if " " not in name)
_LABELS = {"dashboard": "(no command)", "report": "report NAME"}
# Any other command is in the module of its own name.
_MODULES = {
    **dict.fromkeys(("setup", "statusline", "hook"), "host"),
    **dict.fromkeys(("export", "forget"), "store"),
}


def _command(name: str) -> click.Command:
    """Imports a command, so that none pays for what the others import."""
    command: click.Command = getattr(import_module(f"harbour_tui.cli.commands.{_MODULES.get(name, name)}"), name)
    return command


def all_commands() -> dict[str, click.Command]:
    return {name: _command(name) for name in _NAMES}


class _DashboardByDefault(CheckedGroup):
    """Gives the dashboard whatever does not start with a command's name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _NAMES else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing and not args:
            return super().parse_args(ctx, args)
        at = self._first_operand(args)
        word = args[at] if at < len(args) else ""
        if word in _NAMES:
            args = [word, *args[:at], *args[at + 1 :]]
        elif not any(arg in _GROUP_OPTIONS for arg in args):
            if word and not os.path.exists(word) and (close := get_close_matches(word, _NAMES, 1, 0.75)):
                raise BadUsageError(f"{word} is no command, file or folder. Did you mean `harbour-tui {close[0]}`?")
            args = ["dashboard", *args]
        else:
            args = [arg for arg in args if arg in _GROUP_OPTIONS]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        # Click would take a closed pipe for a failure, but only once the output had outgrown its buffer.
        with suppress(BrokenPipeError):
            super().invoke(ctx)

    @staticmethod
    def _first_operand(args: list[str]) -> int:
        """Returns the place of the first word that is no option, since shared options may come before the command."""
        shared = _command("dashboard").params if args and args[0].startswith("-") else []
        valued = {name for p in shared if isinstance(p, click.Option) and not p.is_flag for name in p.opts}
        at = 0
        while at < len(args) and args[at].startswith("-"):
            at += 2 if args[at] in valued else 1
        return at

    def _options(self, ctx: click.Context) -> list[click.Option]:
        params = (*_command("dashboard").params, *self.get_params(ctx))
        return [param for param in params if isinstance(param, click.Option)]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if not incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        named = ((name, option) for option in self._options(ctx) for name in option.opts)
        return [CompletionItem(name, help=option.help) for name, option in named if name.startswith(incomplete)]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from harbour_tui.reports.catalogue import REPORTS, REPORTS_BY_JOB, STUDIES

        summaries = {name: command.get_short_help_str(200) for name, command in all_commands().items()}
        summaries |= {f"report {name}": report.summary for name, report in REPORTS.items()}
        for job, names in _COMMANDS_BY_JOB.items():
            if REPORTS_BY_JOB.get(job) is STUDIES:
                names = (*names, *(f"report {name}" for name in STUDIES))
            with formatter.section(job):
                formatter.write_dl([(f"{_LABELS.get(name, name):<18}", summaries[name]) for name in names])
        with formatter.section("Options"):
            records = (param.get_help_record(ctx) for param in self._options(ctx))
            formatter.write_dl([record for record in records if record])


@click.group(
    cls=_DashboardByDefault,
    subcommand_metavar="[PATH]... | COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  harbour-tui --demo            the dashboard on synthetic transcripts, replayed live
  harbour-tui                   the dashboard on your own agents' transcripts
  harbour-tui report usage --since 7d""",
)
@click.version_option(package_name="harbour-tui", prog_name="harbour-tui")
def cli() -> None:
    """See where a fleet of coding agents spends its tokens.

    With no command, opens the dashboard. PATH is a transcript, or any folder above some. With none, it reads the
    folders where the agents keep theirs, which `doctor` lists.
    """


def tune_memory() -> None:
    atexit.register(gc.freeze)  # there is no garbage worth finding on the way out
    # Polars' allocator then hands freed memory back to the system, which takes a quarter off the peak.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,muzzy_decay_ms:0")


def main() -> None:
    tune_memory()
    silence_log()
    warnings.filterwarnings("ignore", "Polars binary is missing")  # for lack of memory, and an error follows
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        try:
            with exit_on_signal():
                cli(prog_name="harbour-tui")
        finally:
            sys.stdout.flush()
    except UserError as error:
        warn(str(error))
        sys.exit(2 if isinstance(error, BadUsageError) else 1)
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in polars is no Exception
        if is_closed_pipe(error):
            # The reader has what it wanted. Without this, Python would complain again as it closes stdout.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return
        _log.exception("Unexpected error")
        warn(explain(error))
        sys.exit(1)
