"""Alerts for a live session, its ticket or the day having passed a budget. Filters do not shrink a total."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from harbour_tui.analysis.alerts.alert import Alert, AlertInputs, alert_on
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.live.sessions import LiveSession
from harbour_tui.frames.tables import among
from harbour_tui.settings.times import midnight


def over_budget(inputs: AlertInputs) -> Iterator[Alert]:
    """Yields the budget alerts. They are worked out again only for a new dataset, day or set of sessions."""
    sessions = {session.sid: session for session in inputs.sessions}
    dataset, zone = inputs.dataset, inputs.query.zone
    today = inputs.query.now.astimezone(zone).date()
    version = today, zone, frozenset(sessions)
    yield from dataset.once("budgets", lambda: list(_over_budget(dataset, sessions, today, zone)), version)


def _over_budget(dataset: Dataset, sessions: Mapping[int, LiveSession], today: date, zone: ZoneInfo) -> Iterator[Alert]:
    budgets, turns = dataset.settings.budgets, dataset.turns.lazy()
    spend = pl.col(budgets.measure).sum()

    def exceeded(rows: pl.LazyFrame, by: pl.Expr, budget: float) -> Iterator[tuple[Any, dict[str, Any]]]:
        for name, spent in rows.group_by(by).agg(spend).collect().rows():
            if spent > budget:
                yield name, {"spend": spent, "limit": budget, "measure": budgets.measure}

    counted: list[pl.Expr | bool] = []  # the turns that each budget is about
    if budgets.day is not None:
        hours = pl.col("at").is_between(midnight(today, zone), midnight(today + timedelta(days=1), zone), "left")
        counted.append(hours)
        for _, numbers in exceeded(turns.filter(hours), pl.lit(0), budgets.day):
            yield Alert(f"budget:day:{today}", "budget", None, None, None, "today", **numbers)
    if budgets.ticket is not None and (working := _latest_on_each_ticket(sessions.values())):
        counted.append(among(working, "ticket"))
        for ticket, numbers in exceeded(turns.filter(among(working, "ticket")), pl.col("ticket"), budgets.ticket):
            alert = alert_on(working[ticket], "budget", ticket, None, ticket, **numbers)
            yield replace(alert, key=f"budget:ticket:{ticket}")
    if budgets.session is not None:
        counted.append(among(sessions))
        for sid, numbers in exceeded(turns.filter(among(sessions)), pl.col("sid"), budgets.session):
            yield alert_on(sessions[sid], "budget", "session", None, "session", **numbers)
    if budgets.measure == "cost" and counted and not all(dataset.mostly_priced(one) for one in (True, *counted)):
        yield Alert("budget:blind", "budget", None, None, None, "dollar budgets", measure="cost")


def _latest_on_each_ticket(sessions: Iterable[LiveSession]) -> dict[str, LiveSession]:
    """Returns each ticket's latest session. A repo's name, which stands for no ticket, has no budget."""
    turns = [(turn.at, each.sid, turn.ticket, each) for each in sessions if (turn := each.figures.last_turn)]
    return {ticket: each for _, _, ticket, each in sorted(turns) if ticket and ticket != each.labels["start_repo"]}
