"""`harbour-tui status`."""

import os
import sys
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import opening_span, print_rows, show_reading, span_of, warn, warn_if_all_hidden
from harbour_tui.cli.process.signals import signals_deferred
from harbour_tui.cli.process.terminal import has_lost_stdout, write_to_terminal
from harbour_tui.errors import BadUsageError

if TYPE_CHECKING:
    from harbour_tui.engine.inputs import Inputs


@click.command(
    epilog="""\b
Examples:
  harbour-tui status
  harbour-tui status --format json
  harbour-tui status --follow >> events.jsonl"""
)
@paths_argument
@click.option("--follow", is_flag=True, help="Stay, print a line of JSON for each event, and send the notifications.")
@format_option
@shared_options
def status(options: Options, follow: bool, form: str) -> None:
    """Say who needs you in one line, for tmux or a prompt."""
    if follow and form not in ("table", "json"):
        raise BadUsageError(f"--follow prints JSON lines, so it takes no --format {form}.")
    # Its queries are small: more threads finish them no sooner, and use more CPU.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    with options.inputs(replay=follow) as inputs:
        if follow:
            with suppress(KeyboardInterrupt):  # which is the usual way to end it
                _follow(options, inputs)
        else:
            _print_once(options, inputs, form)


def _print_once(options: Options, inputs: "Inputs", form: str) -> None:
    from harbour_tui.analysis.alerts.baselines import needs_history
    from harbour_tui.analysis.alerts.status import LiveStatus
    from harbour_tui.analysis.live.sessions import live_sessions
    from harbour_tui.analysis.live.states import ENDED_AFTER
    from harbour_tui.engine.inputs import HistorySpan
    from harbour_tui.engine.loader import prepared_loader
    from harbour_tui.reports.status import status_frame, status_line

    is_today = not (options.since or options.until)
    query = replace(options.query, since=options.today) if is_today else options.query
    span = span_of(query, reads=False)
    since = span.since and min(span.since, options.today, query.now - ENDED_AFTER)
    loader = prepared_loader(replace(span, since=since, until=None, live=True), inputs, options.settings, show_reading)
    warn_if_all_hidden(snapshot := loader.snapshot(), query)
    dataset = snapshot.dataset
    if since and needs_history(dataset, query, live_sessions(dataset, query, {}, loader.processes)):
        loader.load(HistorySpan(since, None, reads=options.settings.budgets.ticket is not None, now=query.now))
        dataset = loader.snapshot().dataset
    rows = status_frame(dataset, query, LiveStatus.of(dataset, query, {}, loader.processes))
    if form == "table":
        print(status_line(rows.row(0, named=True), is_today, is_partial=bool(dataset.left_out_note)))
    else:
        print_rows(rows, form)
        if dataset.left_out_note:
            warn(dataset.left_out_note)


def _follow(options: Options, inputs: "Inputs") -> None:
    from harbour_tui.analysis.alerts.status import LiveStatus
    from harbour_tui.engine.live.follower import Follower
    from harbour_tui.engine.live.stream import snapshots
    from harbour_tui.engine.loader import Loader
    from harbour_tui.notify.events import EventDetector
    from harbour_tui.notify.notifier import BELL, Notifier, title_restored

    limits, query, warned = options.settings.alerts, options.query, set[str]()
    follower = Follower(Loader(inputs, options.settings), options.today, opening_span(options), links=False)
    events, measure = EventDetector(limits.long_job_minutes), options.measure
    with (
        signals_deferred() as signalled,
        title_restored(write_to_terminal),
        closing(Notifier(limits, write_to_terminal, lambda: write_to_terminal(BELL), warn)) as notifier,
        closing(
            snapshots(follower, lambda: signalled() or has_lost_stdout(), lambda: events.due_in() == 0)
        ) as published,
    ):
        for number, snapshot in enumerate(published):
            if number == 0:
                warn_if_all_hidden(snapshot, query)
            for notice in sorted({*snapshot.notices} - warned):
                warn(notice)
            warned |= {*snapshot.notices}
            measure = measure or ("cost" if snapshot.dataset.mostly_priced() else "units")
            query = replace(query, now=inputs.now or datetime.now(UTC), measure=measure)
            live_status = LiveStatus.of(snapshot.dataset, query, snapshot.activity, snapshot.processes)
            new = events.new(live_status, snapshot.activity, query)
            notifier.show_count(live_status.counts().need_you)
            notifier.send(new)
            sys.stdout.writelines(f"{event.as_json()}\n" for event in new)
            sys.stdout.flush()
