"""What the Orientation pane says in sentences."""

import polars as pl

from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.roles import has_role_in
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.fleets.rules import RoleGroup
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import PERIODS, Measure
from harbour_tui.text.numbers import amount, amount_in_words, pct, total_dollars
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, plain, wrap
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.view import View

_KINDS = {
    "file": "files",
    "search": "searches",
    "other": "other calls",
    "rewrite": "cache rewrites",
    "start-up": "first turns",
    "reply": "replies",
}


def summary(view: View, by: str, groups: pl.DataFrame, width: int, height: int) -> list[Line]:
    measure, whole = view.query.measure, groups.row(-1, named=True)
    output = "edit or run" if view.is_plain else "real output"
    task = "prompt" if view.is_plain else "task"
    gloss = [("Orientation", "bold"), (f": spend before each {task}'s first productive call ({output})", "muted")]
    total = amount_in_words(whole["upper"], measure, whole["unpriced_turns"])
    if measure == "cost":
        total = total_dollars(whole["upper"], whole["upper_unrecorded_cost"], bool(whole["unpriced_turns"]))
    figure, plus, unrecorded = total.partition(" + ")
    parts = [[(figure, "bold"), (plus + unrecorded, "muted")], plain(f"{pct(whole['upper_pct'])} of all spend")]
    rivals = groups.filter(pl.col("key") != ALL, pl.col("upper") > 0)
    if rivals.height > 1 and by not in PERIODS:
        top = rivals.row(0, named=True)
        parts.insert(0, [*plain(top["key"], "accent bold"), (" spends most: ", ""), (_upper(top, measure), "bold")])
        parts[1].insert(0, ("in all ", ""))
    return [*wrap(gloss, width), as_many_as_fit(parts, width)]


def split_by_kind(targets: pl.DataFrame, measure: Measure, width: int) -> Line:
    """All of the row's orientation, of which the list shows the calls."""
    kinds = targets.group_by("kind").agg(pl.col("spend").sum()).sort("spend", "kind", descending=True)
    parts = [[(f"{_KINDS[kind]} ", "muted"), (amount(spend, measure), "")] for kind, spend in kinds.rows() if spend > 0]
    return as_many_as_fit(parts, width)


def ranges(row: Row, subject: Subject, members: pl.DataFrame, view: View) -> list[Line]:
    """The two ends of each of the row's estimates."""
    measure = view.query.measure
    if not row["upper"]:
        return [plain("It spent nothing that can be counted before a productive call.", "muted")]

    def part(name: str) -> tuple[str, str]:
        return amount_in_words(row["spend"] * row[name] / 100, measure), "bold"

    whole = [(_upper(row, measure), "bold"), (" came before a productive call", "")]
    if row["reorientation_pct"]:
        whole += [(", ", ""), part("reorientation_pct"), (" of it re-orienting after later prompts", "")]
    least = [(". ", ""), part("lower_pct"), (" came before a session's first read", "")]
    advice = _nearer_end(subject, members, view.dataset.settings)
    sentences = [whole + least * bool(row["lower_pct"]) + [(".", ""), (advice, "muted")]]
    if row["refind_broad_pct"]:
        again = " of orientation went on re-finding what an earlier session on the ticket or branch had read"
        unchanged = "files that may not have changed" if row["strict_is_upper_bound"] else "unchanged files"
        strict = [(", ", ""), part("refind_strict_pct"), (f" of it on {unchanged}", "")] * bool(
            row["refind_strict_pct"]
        )
        sentences.append([("Up to ", ""), part("refind_broad_pct"), (again, ""), *strict, (".", "")])
    return sentences


def _upper(row: Row, measure: Measure) -> str:
    return amount_in_words(row["upper"], measure, row["unpriced_turns"])


def _nearer_end(subject: Subject, members: pl.DataFrame, settings: Settings) -> str:
    def all_in(group: RoleGroup) -> bool:
        return subject.by == "role" and subject.key != ALL and members.filter(~has_role_in(group, settings)).is_empty()

    if all_in("reading"):
        return " Reading is this role's work, so go by the smaller figure."
    return " This role's work is to change things, so go by the larger figure." * all_in("writing")
