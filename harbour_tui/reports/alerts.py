"""An alert in words, which are one line with its evidence, and the rows of `report alerts`."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

import polars as pl
from rich.cells import cell_len, chop_cells

from harbour_tui.analysis.alerts.status import alerts
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.sessions import live_sessions
from harbour_tui.frames.tables import among
from harbour_tui.reports.columns import short_title
from harbour_tui.reports.table import cut
from harbour_tui.settings.query import Measure, Query
from harbour_tui.store.digests import digest
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import UNKNOWN, amount, amount_in_words, duration, short

_WIDTH = 62
_SHORTEST_SUBJECT = 16
# What a session's row says in place of its state, for each kind of alert.
ALERT_WORDS = {
    "gave-up": "gave up",
    "budget": "over budget",
    "failing": "looping",
    "collision": "same file",
    "duplicate": "duplicate",
    "shared-error": "same error",
    "cache": "expiring",
    "rereading": "looping",
    "orienting": "searching",
    "large-result": "big result",
}
_UNCUT = 1000


def alert_rows(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the rows of `report alerts`, in dollars but for a budget that has a measure of its own."""
    query, rows = replace(query, measure="cost"), []
    for alert in alerts(dataset, query, live_sessions(dataset, query, {})):
        cost = alert.spend if alert.kind == "budget" and alert.measure == "cost" else alert.so_far
        key = f"{alert.kind}:{digest(alert.key)[:8]}"
        rows.append((key, alert.kind, list(alert.sessions), describe(vars(alert), "cost", _UNCUT), cost))
    schema = {"key": str, "kind": str, "sessions": list[str], "text": str, "cost": float}
    return pl.DataFrame(rows, schema, orient="row")


def alert_paragraphs(rows: pl.DataFrame, dataset: Dataset, width: int) -> str:
    """Returns a paragraph for each alert: its sessions' titles and its sentence, and below them the ids."""
    named = dataset.sessions.filter(among({name for names in rows["sessions"] for name in names}, "session"))
    titles = {name: short_title(title or UNKNOWN) for name, title in named.select("session", "title").rows()}
    paragraphs = []
    for names, text in rows.select("sessions", "text").rows():
        who = ", ".join(dict.fromkeys(titles[name] for name in names))
        ids = f"{'session' if len(names) == 1 else 'sessions'} {' '.join(name[:8] for name in names)}" if names else ""
        wrapped = (textwrap.wrap(safe(each), max(width - 2, 20), break_on_hyphens=False) for each in (who, text, ids))
        lines = [part for block in wrapped for line in block for part in chop_cells(line, max(width - 2, 20))]
        paragraphs.append("▲ " + "\n  ".join(lines) + "\n")
    return "\n".join(paragraphs)


def describe(row: Mapping[str, Any], measure: Measure, width: int = _WIDTH) -> str:
    """Returns an alert as one line, in which only the subject is cut to fit. A budget keeps its own measure."""
    before, after = _around_subject(row, row["measure"] or measure)
    if after is None:
        return before
    subject, room = safe(row["subject"]), max(_SHORTEST_SUBJECT, width - cell_len(before + after))
    return before + cut(subject, room) + after


def _around_subject(row: Mapping[str, Any], measure: Measure) -> tuple[str, str | None]:
    count, spend = row["count"], amount_in_words(row["spend"], measure)
    # In tokens a cache read weighs as much as a write, so the spend would say nothing.
    priced = row["spend"] is not None and measure != "tokens"
    # Not "so far", which is what a whole session has cost.
    so_far = f", {amount_in_words(row['so_far'], measure)} on this" if row["so_far"] else ""
    match row["kind"]:
        case "budget" if row["spend"] is None:
            return "dollar budgets are blind: over a tenth of tokens have no price", None
        case "budget":
            return "", f" has used {spend}, over its budget of {amount(row['limit'], measure)}"
        case "failing":
            return f"{'same output' if row['is_silent'] else 'failed'} {count} times running{so_far}: ", ""
        case "gave-up":
            did = "gave the same output" if row["is_silent"] else "failed"
            return "gave up: ", f" {did} {'once' if count == 1 else f'{count} times'}{so_far}"
        case "collision":
            return f"{count} sessions are editing ", ""
        case "duplicate":
            return f"{count} sessions are doing ", so_far
        case "shared-error":
            return f"same error in {count} sessions{so_far}: ", ""
        case "rereading":
            return f"read {count} times unchanged{so_far}: ", ""
        case "orienting":
            return f"{count} calls, none productive{so_far}; {row['percentile']:g}% of ", f" take ≤{row['limit']:.0f}"
        case "large-result":
            cost = f"{so_far}, ~{spend} to carry" if priced else " to carry"
            return f"{short(row['tokens'])} tokens{cost}: ", ""
    expiry = f"{short(row['tokens'])} cache expires in {duration(timedelta(seconds=row['seconds_left']))}"
    if not priced:
        return f"{expiry}; resuming then writes it all again", None
    return f"{expiry}; resuming then: {spend} (now {amount(row['spend_now'], measure)})", None
