"""Alerts about several sessions at once. docs/alerts.md gives the rules in words.

They read the dataset, which holds a forked session's calls once. It is asked at most once a minute.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations
from typing import Any, NamedTuple

import polars as pl

from harbour_tui.analysis.alerts.alert import Alert, AlertInputs, alert_on
from harbour_tui.analysis.core.filters import given_filters, matching_sessions
from harbour_tui.analysis.core.measures import total
from harbour_tui.analysis.live.figures import minute_of
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.analysis.live.states import QUIET_AFTER, WORKING
from harbour_tui.fleets.layouts import worktree_of
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.frames.tables import among
from harbour_tui.shell.paths import HOME, folder

_EDITED_WITHIN, _FAILED_WITHIN = timedelta(minutes=30), timedelta(hours=1)
_SHARED_BY = 3  # sessions
_CLASSES_WITH_OPERAND = ("read", "search", "history")  # classes of call, whose errors mean nothing without it
_PATH_ERROR = r"(?i)no such file|does not exist|no matches found|merge conflict"


class _Edit(NamedTuple):
    sid: int
    call: str
    at: datetime
    path: str  # whole, so that it tells checkouts apart
    name: str  # within its repo


def collisions(inputs: AlertInputs) -> Iterator[Alert]:
    """Yields an alert for each group of sessions that edit the same file at the same time."""
    sessions = {session.sid: session for session in inputs.sessions}
    if len(sessions) < 2:
        return
    version = minute_of(inputs.query.now), frozenset(sessions)
    files: dict[Hashable, dict[int, _Edit]] = {}
    for edit in inputs.dataset.once("recent edits", lambda: list(_recent_edits(inputs)), version):
        # Containers give separate checkouts one path. In a home there is no such doubt, and a branch can be stale.
        turn = None if HOME.match(edit.path) else sessions[edit.sid].figures.last_turn
        files.setdefault((edit.path, turn.branch if turn else None), {})[edit.sid] = edit
    found: dict[frozenset[int], list[_Edit]] = {}  # the same sessions in several files are one cause
    for edits in files.values():
        if group := _concurrent((sessions[sid] for sid in edits), inputs.query.now):
            found.setdefault(frozenset(each.sid for each in group), []).append(edits[group[-1].sid])
    for sids, last_edits in found.items():
        last, more = max(last_edits, key=lambda edit: edit.at), len(last_edits) - 1
        subject = last.name + (f" and {more} more" if more else "")
        yield _alert_on_all(sorted((sessions[sid] for sid in sids), key=_start), "collision", last.call, subject)


def duplicates(inputs: AlertInputs) -> Iterator[Alert]:
    """Yields an alert for each group of a fleet's sessions that have the same role on the same ticket."""
    jobs: dict[tuple[str, str, str], list[LiveSession]] = {}
    for session in inputs.sessions:
        labels, turn = session.labels, session.figures.last_turn
        ticket = turn.ticket if turn else labels["ticket"]
        is_at_work = session.state.name == WORKING or session.state.needs_you
        if labels["fleet"] != PLAIN and is_at_work and ticket and ticket not in inputs.dataset.no_tickets:
            jobs.setdefault((labels["fleet"], labels["role"], ticket), []).append(session)
    for (_, role, ticket), same in jobs.items():
        if len(same) > 1 and (group := _concurrent(_not_handed_off(inputs, same), inputs.query.now)):
            extra = [session.figures.so_far for session in group[1:]]
            so_far = None if None in extra else sum(filter(None, extra))
            yield _alert_on_all(group, "duplicate", None, f"{role} on {ticket}", so_far=so_far)


def shared_errors(inputs: AlertInputs) -> list[Alert]:
    """Returns an alert for each error that several sessions met in the last hour, even if they have ended."""
    query = inputs.query
    name = "shared errors", tuple(given_filters(query).items()), query.measure
    return inputs.dataset.once(name, lambda: list(_shared_errors(inputs)), minute_of(query.now))


def _shared_errors(inputs: AlertInputs) -> Iterator[Alert]:
    dataset, query = inputs.dataset, inputs.query
    is_recent = pl.col("at").is_between(query.now - _FAILED_WITHIN, query.now)
    needs_operand = among(_CLASSES_WITH_OPERAND, "call_class") | pl.col("error").str.contains(_PATH_ERROR)
    operand = pl.when(needs_operand).then("summary").alias("operand")
    shared = (
        dataset.frames.calls.lazy()
        .select("sid", "key", "thread", "turn", "at", "error", "tool_kind", "call_class", "summary")
        .filter(is_recent, pl.col("error") != "", pl.col("tool_kind") != "edit")
        .join(matching_sessions(dataset, query).lazy().select("sid", "session"), on="sid")
        .with_columns(operand)
        .filter(pl.col("sid").n_unique().over("error", "operand") >= _SHARED_BY)
        .sort("at", "key")
        .collect()
    )
    for (error, about), calls in shared.group_by("error", "operand") if shared.height else ():
        turns = dataset.turns.lazy().filter(among(calls["sid"]))
        failed = turns.join(calls.lazy(), on=["sid", "thread", "turn"], how="semi")
        sids, names = zip(*dict.fromkeys(calls.select("sid", "session").rows()), strict=True)
        last = calls.row(-1, named=True)
        subject = f"{about}: {error}" if about else str(error)
        alert = Alert(f"shared-error:{subject}", "shared-error", last["session"], last["sid"], last["key"], subject)
        so_far = failed.select(total(query.measure)).collect().item()
        yield replace(alert, count=len(sids), since=calls["at"][0], so_far=so_far, sessions=names, sids=sids)


def _recent_edits(inputs: AlertInputs) -> Iterator[_Edit]:
    frames, now = inputs.dataset.frames, inputs.query.now
    is_recent = among([each.sid for each in inputs.sessions]) & pl.col("at").is_between(now - _EDITED_WITHIN, now)
    calls = frames.calls.lazy().filter(is_recent, status="ok").select("sid", "tool_kind", "command", "cwd", call="key")
    edits = frames.touches.lazy().filter(is_recent, action="edit").join(calls, on=["sid", "call"]).sort("at")
    rows = edits.select("sid", "call", "at", "thing", "tool_kind", "command", "cwd").collect().rows()
    tops = {session.sid: session.labels["checkout"] for session in inputs.sessions}
    for sid, call, at, thing, kind, command, cwd in rows:
        name = thing.partition(":")[2]
        if path := _whole_path(name, kind, command, folder(cwd), tops[sid]):
            yield _Edit(sid, call, at, path, name)


def _whole_path(name: str, kind: str, command: str, cwd: str, checkout: str) -> str | None:
    """Returns the file's path in its own worktree, or None if the call does not show which worktree that is."""
    if kind == "edit" and command.endswith(f"/{name}"):
        return command
    worktree = worktree_of(cwd)
    top = worktree.top if worktree else checkout if f"{cwd}/".startswith(f"{checkout}/") else cwd
    rest = command.replace(f"{top}/{name}", "").replace(f"cd {top} ", "")
    return None if "cd " in rest or f"/{name}" in rest else f"{top}/{name}"


def _concurrent(sessions: Iterable[LiveSession], now: datetime) -> list[LiveSession]:
    """Returns those that run beside another, oldest first. One that stopped before the next began was followed."""
    found: dict[int, LiveSession] = {}
    for earlier, later in combinations(sorted(sessions, key=_start), 2):
        # Its last line can come just after its successor's first, but its last turn cannot.
        went_on = (turn_at := earlier.summary.last_turn_at) and turn_at > later.labels["started"]
        if went_on or (earlier.state.name == WORKING and now - earlier.summary.last_at <= QUIET_AFTER):
            found |= {earlier.sid: earlier, later.sid: later}
    return sorted(found.values(), key=_start)


def _not_handed_off(inputs: AlertInputs, sessions: Sequence[LiveSession]) -> list[LiveSession]:
    """Drops the sessions that have handed off, which only wait to be killed while their successors start."""
    dataset = inputs.dataset
    gone = dataset.once("handed off", lambda: set(dataset.frames.touches.filter(action="handoff")["call"]))
    return [each for each in sessions if not ((last := each.summary.last_main_call) and last.key in gone)]


def _start(session: LiveSession) -> tuple[datetime, str]:
    return session.labels["started"], session.labels["session"]


def _alert_on_all(group: Sequence[LiveSession], kind: str, call: str | None, subject: str, **numbers: Any) -> Alert:
    """Returns one alert about the whole group, which leads to its newest session."""
    names = tuple(session.labels["session"] for session in group)
    alert = alert_on(group[-1], kind, ":".join(names[:-1]), call, subject, count=len(group), **numbers)
    return replace(alert, sessions=names, sids=tuple(session.sid for session in group))
