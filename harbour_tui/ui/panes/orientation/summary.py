"""The Orientation pane's answer, and the selected row in sentences and charts."""

from collections import Counter
from datetime import date, datetime, timedelta
from functools import partial

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.roles import has_role_in
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.fleets.rules import RoleGroup
from harbour_tui.fleets.vocabulary import UPPER_PHASES
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import PERIODS, Measure
from harbour_tui.text.numbers import amount, amount_in_words, dollars, is_worth_showing, pct, short
from harbour_tui.ui.drawing.charts import SCALE_CELLS, column_chart, time_chart
from harbour_tui.ui.drawing.lines import InkedText, Line, as_many_as_fit, plain, wrap, wrap_all
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.view import View

_KIND_NAMES = {
    "file": "files",
    "search": "searches",
    "other": "other calls",
    "rewrite": "cache rewrites",
    "start-up": "first turns",
    "reply": "replies",
}
_FEWEST_SESSIONS = 4  # that have a spread
_LEAST_ROWS = 5  # for one chart with its title and axis


def summary(view: View, by: str, groups: pl.DataFrame, width: int, height: int) -> list[Line]:
    """Returns the pane's answer, and under it what orientation means."""
    measure, whole = view.query.measure, groups.row(-1, named=True)
    share = f" ({pct(whole['upper_pct'])} of spend)" if whole["upper_pct"] is not None else ""
    parts = [[(_orientation_amount(whole, measure), "accent bold"), (f"{share} went on orientation", "")]]
    spenders = groups.filter(pl.col("key") != ALL, pl.col("upper") > 0)
    if spenders.height > 1 and by not in PERIODS:
        top = spenders.row(0, named=True)
        parts.append(plain(top["key"], "bold") + plain(f" spent most, {_orientation_amount(top, measure)}"))
    if measure == "cost" and is_worth_showing(missed := whole["upper_unrecorded_cost"], whole["upper"]):
        parts.append(plain(f"plus about {dollars(missed)} not recorded", "muted"))
    task, output = ("prompt", "an edit or run") if view.is_plain else ("task", "its real output")
    meaning = f"Orientation: spend before a {task}'s first productive call ({output})."
    return [as_many_as_fit(parts, width), *wrap(plain(meaning, "muted"), width)]


def spend_by_kind(targets: pl.DataFrame, measure: Measure, width: int) -> Line:
    """Returns the row's whole orientation spend by kind, as the list shows only its calls."""
    kinds = targets.group_by("kind").agg(pl.col("spend").sum()).sort("spend", "kind", descending=True)
    parts = [
        [(f"{_KIND_NAMES[kind]} ", "muted"), (amount(spend, measure), "")] for kind, spend in kinds.rows() if spend > 0
    ]
    return as_many_as_fit(parts, width)


def estimates(row: Row, subject: Subject, members: pl.DataFrame, view: View) -> list[Line]:
    """Returns sentences that give both ends of each of the row's estimates."""
    measure = view.query.measure
    if not row["upper"]:
        return [plain("It spent nothing that can be counted before a productive call.", "muted")]

    def part(name: str) -> InkedText:
        return amount_in_words(row["spend"] * row[name] / 100, measure), "bold"

    before = [(_orientation_amount(row, measure), "bold"), (" came before a productive call", "")]
    if row["lower_pct"]:
        before += [(", and ", ""), part("lower_pct"), (" before any file was read", "")]
    sentences = [[*before, (".", ""), (_advice_for_role(subject, members, view.dataset.settings), "muted")]]
    if row["refind_broad_pct"]:
        again = [("Up to ", ""), part("refind_broad_pct"), (" went on files that an earlier session had read", "")]
        if row["refind_strict_pct"]:
            unchanged = "files that may not have changed" if row["strict_is_upper_bound"] else "unchanged files"
            again += [(", ", ""), part("refind_strict_pct"), (f" of it on {unchanged}", "")]
        sentences.append([*again, (".", "")])
    return sentences


def _orientation_amount(row: Row, measure: Measure) -> str:
    return amount_in_words(row["upper"], measure, row["unpriced_turns"])


def _advice_for_role(subject: Subject, members: pl.DataFrame, settings: Settings) -> str:
    def all_roles_are(group: RoleGroup) -> bool:
        return subject.by == "role" and subject.key != ALL and members.filter(~has_role_in(group, settings)).is_empty()

    if all_roles_are("reading"):
        return " Reading is this role's work, so go by the smaller figure."
    return " This role's work is to change things, so go by the larger figure." if all_roles_are("writing") else ""


def details(
    words: list[Line], trend: pl.DataFrame, spread: Row, since: date | None, width: int, height: int
) -> list[Line]:
    """Returns the words, and then those charts that fit and have enough to show."""
    lines = wrap_all(words, width)
    charts = [partial(_trend_chart, trend, since)] if trend.height > 1 else []
    if len(spread["calls"]) >= _FEWEST_SESSIONS:
        charts.append(partial(_calls_histogram, spread))
    room = max(0, height - len(lines)) if width > SCALE_CELLS else 0
    charts = charts[: room // (_LEAST_ROWS + 1)]
    for chart in charts:
        lines += [[], *chart(width, room // len(charts) - 1)]
    return lines


def _trend_chart(trend: pl.DataFrame, since: date | None, width: int, height: int) -> list[Line]:
    days = {datetime.fromisoformat(row["key"]): row for row in trend.to_dicts()}
    length = (max(days) - min(days)).days
    shown = [max(days) - timedelta(back) for back in reversed(range(min(width - SCALE_CELLS, length + 1)))]
    if len(shown) * 3 < length or sum(day in days for day in shown) * 3 < len(shown):
        shown = sorted(days)  # too sparse for a calendar
    stacks = {day: {phase: days[day][f"{phase}_pct"] or 0 for phase in UPPER_PHASES if day in days} for day in shown}
    title = [plain("share of spend, by day", "muted")]
    if since and min(days).date() < since:
        title.append(plain("from before the range", "muted"))
    return [as_many_as_fit(title, width), *time_chart(stacks, pct, width, height - 1)]


def _calls_histogram(spread: Row, width: int, height: int) -> list[Line]:
    """Returns a histogram, whose last bar takes in the rare sessions that would flatten the rest."""
    calls: list[int] = spread["calls"]
    limit = int(min(max(calls), 2 * spread["p90"] + 4))
    size = limit // max(1, min((width - SCALE_CELLS) // 2, 30)) + 1
    counts = Counter(min(count, limit) // size for count in calls)
    labels = {at: str(at * size) for at in range(limit // size + 1)}
    if max(calls) > limit:
        labels[limit // size] += "+"
    title = [
        plain("sessions, by calls before a productive one", "muted"),
        plain(f"median {spread['median']:g}"),
        plain(f"9 in 10 within {spread['p90']:.0f}"),
    ]
    chart = column_chart([{"amount": counts[at]} for at in labels], labels, short, width, height - 1, least_top=4)
    return [as_many_as_fit(title, width), *chart]
