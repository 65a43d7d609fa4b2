"""One page for someone who has read no manual: the total, what it bought, why it moved, who spent it and on what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import polars as pl

from harbour_tui.analysis.changes.listing import APPLIED_KIND, TWO_SETUPS_KIND, changes
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import given_filters
from harbour_tui.analysis.core.groups import NO_TICKET, ticket_names
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import ACTIVITY_WORDS
from harbour_tui.analysis.levers.findings import combined_savings
from harbour_tui.analysis.levers.plan import LeverPlan
from harbour_tui.analysis.outcomes.figures import outcome_figures
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.analysis.spend.periods import SpendChange, largest_changes, month_forecast, spend_change, spend_rows
from harbour_tui.frames.applied import marks_made_by
from harbour_tui.frames.tables import among
from harbour_tui.reports.outcomes import OUTCOME_WORDS, OutcomeTotals, each_change, outcome_totals
from harbour_tui.reports.page import PageSection
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.settings.query import Measure, Query
from harbour_tui.settings.times import midnight
from harbour_tui.text.display import title_heading
from harbour_tui.text.numbers import (
    amount,
    amount_change,
    amount_in_words,
    counted,
    dollars,
    is_worth_showing,
    pct,
    short,
    total_dollars,
)

_WEEK = timedelta(days=7)
_MOST_CHANGES = 4
_MOST_ROWS = {"person": 6, "ticket": 6, "model": 3, "activity": 8, "outcome": 6}
_MOST_NAMED = 3
_MOST_FINDINGS = 3
_DETAILS = {
    "sessions": "{} conversations with an agent, against {}",
    "turns": "{} requests to the model in each, against {}",
    "window": "{} tokens (pieces of words) each, against {}",
    "caching": "new text costs far more than text that is sent again",
    "price": "the mix of models changed",
}


@dataclass(frozen=True, eq=False)
class Period:
    """Holds what the page is about. Each section is made from it."""

    dataset: Dataset
    query: Query
    range_note: str  # how the range was chosen, if nobody gave one

    @cached_property
    def selection(self) -> Selection:
        return Selection.of(self.dataset, self.query)

    @cached_property
    def change(self) -> SpendChange | None:
        return spend_change(self.dataset, self.query)

    @cached_property
    def outcomes(self) -> OutcomeTotals:
        return outcome_totals(self.selection)

    @cached_property
    def people(self) -> pl.DataFrame:
        return spend_rows(self.dataset, replace(self.query, by="person"))

    @cached_property
    def repos(self) -> int:
        """Returns the number of repos. Where there is one, names need not say which."""
        since = self.change.earlier.since if self.change and self.change.earlier else self.query.since
        return Selection.of(self.dataset, replace(self.query, since=since)).sessions["start_repo"].n_unique()

    @property
    def totals(self) -> dict[str, Any]:
        return self.people.row(-1, named=True)


def summary(dataset: Dataset, query: Query, measure: Measure | None) -> list[PageSection]:
    """Returns the page's sections, in dollars unless told otherwise or too much has no price."""
    query, range_note = _with_range(dataset, query)
    selection = Selection.of(dataset, query)
    priced = dataset.mostly_priced(selection.is_selected & among(selection.sessions["sid"]))
    period = Period(dataset, replace(query, measure=measure or ("cost" if priced else "tokens")), range_note)
    if selection.sessions.is_empty():
        return [PageSection(_title(period), ["Nothing was spent.", *filter(None, [dataset.left_out_note])])]
    sections = (
        _total(period),
        _outcomes(period),
        _causes(period),
        _largest_rows(period, "person", "Who spent it", "Person"),
        _tickets(period),
        _largest_rows(period, "activity", "What the agents were doing", "Activity"),
        _largest_rows(period, "model", "Models", "Model"),
        _changes(period),
        _suggestions(period),
        _definitions(period),
    )
    return [section for section in sections if section]  # one that has nothing to say is None


def _with_range(dataset: Dataset, query: Query) -> tuple[Query, str]:
    if query.since or query.until:
        return query, ""
    so_far = Selection.of(dataset, replace(query, until=query.now)).turns
    last: datetime | None = so_far.select(pl.max("at")).collect().item()
    if last is None or query.session or query.ticket or query.branch:
        return query, "all time"
    if last >= query.now - _WEEK:
        return replace(query, since=query.now - _WEEK, until=query.now), "the last 7 days"
    end = last.astimezone(query.zone).date() + timedelta(days=1)
    week = replace(query, since=midnight(end - _WEEK, query.zone), until=midnight(end, query.zone))
    return week, "the latest 7 days with any spend"


def _title(period: Period) -> str:
    query = period.query
    first, last = period.selection.turns.select(first=pl.min("at"), last=pl.max("at")).collect().row(0)
    start, end = query.since or first, query.until or (last and last + timedelta(microseconds=1))
    if query.since and not query.until:
        end = max(end or query.now, query.now)
    days = f", {_days(start, end, query)}" if start and end else ""
    return f"Coding agents' spend{days}" + (f" ({period.range_note})" if period.range_note else "")


def _days(start: datetime, end: datetime, query: Query) -> str:
    first, last = (at.astimezone(query.zone).date() for at in (start, end - timedelta(microseconds=1)))
    until = f"{last.day} {last:%b %Y}"
    year = "" if first.year == last.year else f" {first.year}"
    return until if first >= last else f"{first.day} {first:%b}{year} to {until}"


def _total(period: Period) -> PageSection:
    query, whole, measure = period.query, period.totals, period.query.measure
    spent = amount_in_words(whole["spend"], measure)
    if measure == "cost":
        spent = f"{total_dollars(whole['cost'], whole['not_recorded'], bool(whole['unpriced_turns']))}, at list price,"
    people = period.people.height - 1
    lead = [f"{spent} in {counted(whole['sessions'], 'session')}" + (f" by {people} people." if people > 1 else ".")]
    lead += filter(None, [period.dataset.left_out_note])
    if filters := given_filters(query):
        lead.append(f"This counts only: {', '.join(f'{name} {value}' for name, value in filters.items())}.")
    if (moved := period.change) and (earlier := moved.earlier) and earlier.since and earlier.until:
        lead.append(f"{_comparison(moved, measure)} {_days(earlier.since, earlier.until, query)}.")
        if moved.partial:
            lead.append("The records begin within that earlier period, so some of its spend may be missing.")
    elif query.since:
        lead.append("There are no records from before this period to compare it with.")
    if (not query.until or query.until >= query.now) and (month := month_forecast(period.dataset, query)):
        so_far, heading_for = (amount_in_words(figure, measure) for figure in month[1:])
        lead.append(f"{month.month:%B} stands at {so_far}, and will reach about {heading_for} at the recent pace.")
    return PageSection(_title(period), lead)


def _comparison(moved: SpendChange, measure: str) -> str:
    before = amount_in_words(moved.before, measure)
    if not moved.before:
        return "Nothing was spent in the period before,"
    if abs(moved.change) < moved.before / 200:
        return f"That is about the same as the {before} of"
    by = f"{amount_in_words(abs(moved.change), measure)} ({pct(100 * abs(moved.change) / moved.before)})"
    return f"That is {by} {'more' if moved.change > 0 else 'less'} than the {before} of"


def _outcomes(period: Period) -> PageSection | None:
    figures, note = period.outcomes
    if not figures or not (
        table := _largest_rows(period, "outcome", "What it bought", "Outcome", ("Meaning", OUTCOME_WORDS))
    ):
        return None
    lead = ["Nothing is known to have landed."]
    if changes := figures["changes"]:
        lead = [f"{counted(changes, 'change')} landed."]
        if figures["cost_per_change"] is not None:
            lead[0] += f" Counting all the spend, that is {each_change(figures)}."
        if (surviving := figures["surviving_pct"]) is not None:
            lead[0] += f" {pct(surviving)} of the lines were still there 30 days later, or are now."
    # Work with no ticket is many pieces under one key.
    tickets = outcome_figures(period.selection, "ticket").head(-1).filter(~among(period.dataset.no_tickets, "key"))
    notes = []
    for column, words in (
        ("landed_cost", "The most expensive that landed"),
        ("dropped_cost", "The most expensive that were dropped"),
        ("after_pr_cost", "Most spent after a pull request was opened"),
    ):
        most = tickets.filter(pl.col(column) > 0).sort(column, "key", descending=[True, False]).head(_MOST_NAMED)
        named = (f"{_name(period, 'ticket', key)} {dollars(cost)}" for key, cost in most.select("key", column).rows())
        if most.height:
            notes.append(f"{words}: {', '.join(named)}.")
    notes.append("A change is a ticket, a branch or a lone session that landed. That does not say that it was right.")
    return replace(table, lead=lead, notes=[*notes, *filter(None, [note])])


def _causes(period: Period) -> PageSection | None:
    if not (moved := period.change) or not moved.before:
        return None
    measure, least = period.query.measure, max(moved.spend, moved.before) / 10_000
    rows = [
        (words, amount_change(change, measure), _DETAILS[factor].format(short(after), short(before)))
        for factor, words, change, before, after in moved.reasons
        if abs(change) >= least
    ]
    notes = []
    for by, plural in (("person", "People"), ("ticket", "Work"), ("model", "Models")):
        changed = largest_changes(period.dataset, period.query, by).select("key", "change")
        found = changed.filter(pl.col("change").abs() >= 100 * least).rows()
        if len(found) > 1:
            listed = ", ".join(f"{_name(period, by, key)} {amount_change(change, measure)}" for key, change in found)
            notes.append(f"{plural} that moved most: {listed}.")
    return PageSection("Why it moved", (), ("Cause", "Effect", "Detail"), rows, (0, 2), notes) if rows else None


def _tickets(period: Period) -> PageSection | None:
    spend = pl.col(period.query.measure).sum()
    parts = period.selection.keyed_turns("ticket").group_by("key", "sid").agg(spend).collect()
    titled = parts.join(period.dataset.sessions.select("sid", "session", "title"), on="sid")
    largest_last = titled.sort(period.query.measure, "session").select("key", "title")
    titles = {key: title_heading(title) for key, title in largest_last.rows()}
    return _largest_rows(period, "ticket", "On what", "Ticket, or repo@branch", ("Its largest session", titles))


def _largest_rows(
    period: Period, by: str, title: str, heading: str, about: tuple[str, dict[str, str]] | None = None
) -> PageSection | None:
    """Returns a table of the largest rows, and the rest as one."""
    measure, most = period.query.measure, _MOST_ROWS[by]
    spent = period.people if by == "person" else spend_rows(period.dataset, replace(period.query, by=by))
    *groups, whole = spent.to_dicts()
    if [row["key"] for row in groups] == ["unknown"]:
        return None
    is_compared = bool(period.change) and by != "outcome"  # the earlier period has had longer to land
    shown, rest = (groups[:most], groups[most:]) if len(groups) > most + 1 else (groups, [])

    def cells(name: str, rows: Sequence[dict[str, Any]], change: float | None, words: str = "") -> list[str]:
        known = [row["spend"] for row in rows if row["spend"] is not None]
        spend = sum(known) if known else None
        share = 100 * spend / whole["spend"] if spend is not None and whole["spend"] else None
        figures = [amount(spend, measure, sum(row["unpriced_turns"] for row in rows)), pct(share)]
        if is_compared:
            figures.append(amount_change(change, measure))
        return [name, *figures, words] if about else [name, *figures]

    rows = [
        cells(_name(period, by, row["key"]), [row], row["change"], about[1].get(row["key"], "") if about else "")
        for row in shown
    ]
    if rest:
        change = whole["change"] - sum(row["change"] or 0 for row in shown) if whole["change"] is not None else None
        rows.append(cells(f"{len(rest):,} others", rest, change))
    headings = [heading, measure.capitalize(), "Share", *(["Change"] if is_compared else []), *(about or ())[:1]]
    return PageSection(title, (), headings, rows, (0, len(headings) - 1) if about else (0,), lists_names=True)


def _name(period: Period, by: str, key: str) -> str:
    if by == "activity":
        return ACTIVITY_WORDS[key]
    if by == "outcome":
        return plain_word("outcome", key)
    if by == "ticket" and key in period.dataset.no_tickets:
        return NO_TICKET if period.repos == 1 else ticket_names([key])[key]
    return key


def _suggestions(period: Period) -> PageSection | None:
    replay = Replay(period.selection)
    plan, measure, spend = LeverPlan.of(replay, trials=False), period.query.measure, period.totals["spend"]
    done = set(marks_made_by(period.dataset.applied, period.query.now)["key"])
    likely = [
        found for found in plan.findings if found.is_likely and not found.is_applied(done) and found.saving(measure)
    ]
    if not (best := likely[:_MOST_FINDINGS]) or not spend:
        return None
    rows = [(found.title, amount(found.saving(measure), measure), found.basis) for found in best]
    saved = float(combined_savings(replay, best)[measure].sum())
    note = (
        f"{'Together they' if len(best) > 1 else 'It'} would have saved {amount_in_words(saved, measure)} "
        f"({pct(100 * saved / spend)}) in this period. "
        + ("Changes affect each other, so that need not be their sum. " if len(best) > 1 else "")
        + "`harbour-tui report levers --by target` has the steps."
    )
    if any(found.is_likely and found.is_applied(done) for found in plan.findings):
        note += " Changes that are marked as applied are left out."
    return PageSection("What to change", (), ("Change", "Saving", "Basis"), rows, (0, 2), [note])


def _changes(period: Period) -> PageSection | None:
    """Lists the changes that were worth most, either way, in the order in which they came."""
    found, measure = changes(period.dataset, period.query), period.query.measure
    saving = pl.col("saving_per_1000_turns")
    lasting = found.filter(~pl.col("kind").is_in((APPLIED_KIND, TWO_SETUPS_KIND)))
    shown = lasting.sort(saving.abs(), descending=True, nulls_last=True, maintain_order=True).head(_MOST_CHANGES)
    rows = [
        (f"{at.day} {at:%b}", f"{target}: {change}", _effect(saved, measure))
        for at, target, change, saved in shown.sort("at", "key").select("at", "target", "change", saving).rows()
    ]
    note = "The effect is on what 1,000 requests to the model take, for the same work."
    if more := found.height - shown.height:
        note += f" `harbour-tui report changes` lists {more:,} more."
    return PageSection("What changed", (), ("From", "Change", "Effect"), rows, (0, 1), [note]) if rows else None


def _effect(saving: float | None, measure: Measure) -> str:
    """Says a saving in words, since a plus means more spend in the tables above and more saved in `report changes`."""
    if not saving:
        return "unknown" if saving is None else "none"
    return f"{'saves' if saving > 0 else 'adds'} {amount(abs(saving), measure)}"


def _definitions(period: Period) -> PageSection:
    whole, measure = period.totals, period.query.measure
    lead = {
        "cost": ["List price is what the model's maker charges for each use. A subscription is billed differently."],
        "tokens": ["A token is a piece of a word, and is what models are paid by."],
        "units": ["A unit is a token (a piece of a word), weighted by how expensive its kind and its model are."],
    }[measure]
    if measure == "cost" and is_worth_showing(whole["not_recorded"], whole["cost"]):
        lead.append(
            "What is not recorded is an estimate for work that the agents did not write down. Other figures omit it."
        )
    if unpriced := whole["unpriced_turns"]:
        lead.append(f"No price is known for {counted(unpriced, 'request')}, which a cost (marked ≥) would leave out.")
    if not period.outcomes.figures and period.outcomes.note:
        lead.append(period.outcomes.note)
    return PageSection("About these figures", [" ".join(lead)])
