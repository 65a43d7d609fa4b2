"""The Orientation pane's sentences."""

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.roles import has_role_in
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.fleets.rules import RoleGroup
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import PERIODS, Measure
from harbour_tui.text.numbers import amount, amount_in_words, dollars, is_worth_showing, pct
from harbour_tui.ui.drawing.lines import InkedText, Line, as_many_as_fit, plain, wrap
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
        parts.append(plain(f"the logs miss about {dollars(missed)} more", "muted"))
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
