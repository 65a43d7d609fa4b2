"""`harbour-tui export` and `harbour-tui forget`."""

import os
import socket
import sys
from pathlib import Path

import click

from harbour_tui.cli.options import USER_PATH, Options, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, warn
from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted


@click.command(
    epilog="""\b
Examples:
  harbour-tui export ~/exports/laptop --source laptop
  harbour-tui report usage ~/exports --by source"""
)
@click.argument("folder", metavar="DIR", type=USER_PATH)
@paths_argument
@click.option("--source", metavar="NAME", help="What to call this machine. Default: its host name.")
@click.option("--no-text", is_flag=True, help="Leave out prompts, titles, commands, patterns and URLs.")
@shared_options
def export(options: Options, folder: Path, source: str | None, no_text: bool) -> None:
    """Write the sessions to a folder, as Parquet.

    It writes the whole of each session that has a turn in the range, unless it is excluded or was forgotten.

    Polars, DuckDB and Spark can read it, and DIR can be given back as a PATH on any machine. An earlier export of the
    same source in DIR is added to, and keeps its sessions. A new one can be read only by you.
    """
    from harbour_tui.analysis.core.selection import Selection
    from harbour_tui.engine.export.tables import sessions_to_export, whole_sessions
    from harbour_tui.engine.export.writing import Exporter
    from harbour_tui.privacy.gate import Gate
    from harbour_tui.settings.locations import default_store_path
    from harbour_tui.store.exports import check_destination, is_export

    source = safe(source or socket.gethostname())
    check_destination(folder, source)
    with options.inputs() as inputs:
        dataset = load_and_warn(options, inputs, git=False, links=True).dataset
    sessions = sessions_to_export(Selection.of(dataset, options.query))
    gate = Gate(options.settings, default_store_path(), may_write=inputs.store is not None)
    names = set(sessions["session"])
    asked_for = names if options.query.session and len(names) == 1 else set()
    if not is_export(folder) and not names - gate.withheld(dataset.frames, asked_for=asked_for):
        cause = "Every session is excluded or forgotten" if names else "There are no sessions to export"
        raise UserError(f"{cause}, so {folder} is left as it was.")
    exporter = Exporter(dataset, gate, source, not no_text, asked_for=asked_for)
    done = exporter.write(folder, whole_sessions(dataset, sessions))
    if done.withheld:
        warn(f"Left out {counted(done.withheld, 'session')} that you have excluded or forgotten.")
    if not names:
        raise UserError(f"There are no sessions to export, so nothing was added to {folder}.")
    if done.carried_over:
        warn(f"It keeps {counted(done.carried_over, 'session')} from the earlier export. For fewer, use a new folder.")
    print(f"Exported {counted(done.sessions, 'session')} and {counted(done.turns, 'turn')} to {safe(str(folder))}")


@click.command(
    epilog="""\b
Examples:
  harbour-tui forget --until 2026-06-30
  harbour-tui forget ~/clients/acme --yes"""
)
@paths_argument
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options
def forget(options: Options, yes: bool) -> None:
    """Remove sessions from the store and your team export.

    That is for good, but no transcript is touched. It takes the sessions whose transcripts are or were under the PATHs,
    or that worked there, or all of them with no PATH. With a range or --ticket, it takes only those that are wholly
    inside it, and the other filters narrow it further.
    """
    import polars as pl

    from harbour_tui.agents.registry import is_on_disk
    from harbour_tui.analysis.core.filters import in_range
    from harbour_tui.analysis.core.selection import Selection
    from harbour_tui.engine.forgetting import Forgetter
    from harbour_tui.frames.tables import among
    from harbour_tui.settings.folders import FolderRule
    from harbour_tui.settings.locations import default_store_path
    from harbour_tui.store.store import Store

    if options.demo or options.no_store:
        raise BadUsageError("forget works on the store, so it takes neither --demo nor --no-store.")
    store, query = Store(default_store_path()), options.query
    folders = [FolderRule(os.path.abspath(path)) for path in options.paths]
    forgetter = Forgetter(store, options.settings)
    for path, rule in zip(options.paths, folders, strict=True):
        if not (rule.folders or forgetter.under([rule]).sids() or forgetter.stray_readings([rule])):
            forgetter.clear_team_exports()
            raise UserError(f"{path}: no such file or folder, and the store has nothing that was under it.")
    for notice in store.notices:
        warn(notice)
    held = forgetter.under(folders)
    selection = Selection.of(forgetter.dataset_of(held), query)
    left_out = selection.dataset.turns.filter(~selection.is_selected)["sid"].unique()
    inside = in_range("started", query) & in_range("last_at", query) & ~among(left_out)
    # A session that has moved has a reading for each place.
    sessions = (
        selection.candidates.with_columns(inside=inside, touched=among(selection.sessions["sid"]))
        .group_by("session")
        .agg(pl.min("started"), pl.max("last_at"), "path", pl.all("inside"), pl.any("touched"))
    )
    if partly := sessions.filter("touched", ~pl.col("inside")).height:
        warn(f"Keeping {counted(partly, 'session')} that only partly {'matches' if partly == 1 else 'match'}.")
    sessions = sessions.filter("inside")
    strays = forgetter.stray_readings(folders, query)
    if sessions.is_empty() and not strays:
        forgetter.clear_team_exports()
        print("The store has no such session, so nothing was forgotten.")
        return
    days = pl.col("started", "last_at").dt.convert_time_zone(query.zone.key).dt.date()
    first, last = sessions.select(days).select(pl.min("started"), pl.max("last_at")).row(0)
    dates = first if first == last else f"{first} to {last}"
    stored = f"{counted(sessions.height, 'session')} ({dates})" if sessions.height else ""
    unstored = f"the quota readings of {counted(len(strays), 'unstored session')}" if strays else ""
    what = " and ".join(filter(None, (stored, unstored)))
    on_disk = sum(any(map(is_on_disk, paths)) for paths in sessions["path"])
    if not yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError(f"This would forget {what}. With no terminal to ask on, add --yes.")
        lost = sessions.height - on_disk
        final = f" For {lost:,} of them, the store has the only record." if lost else ""
        click.confirm(f"Forget {what}?{final}", abort=True, err=True)
    # Files that held no session leave only their names, which go too.
    forgetter.forget({*sessions["session"], *strays}, held.sids() - set(held.sessions["sid"]))
    try:
        forgetter.clear_team_exports()
    except UserError as error:
        raise UserError(f"Took {what} out of the store only. {error}") from None
    print(f"Forgot {what}.")
    if on_disk:
        print(f"Reports go on showing the {counted(on_disk, 'transcript')} still on disk, but nothing keeps a copy.")
