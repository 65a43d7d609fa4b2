"""The findings as a list, what the best or the ticked ones would save, and the selected one in words."""

from collections.abc import Set

import polars as pl

from harbour_tui.analysis.replay.changes import AT_MOST, EQUAL_WORK, REPLAYED
from harbour_tui.reports.plain_words import finding_title, plain_word
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import amount, amount_in_words, pct
from harbour_tui.ui.drawing.charts import bar
from harbour_tui.ui.drawing.columns import Column, chart, figure, longest
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, flow, labelled, plain
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.panes.levers.figures import LeversAnswer
from harbour_tui.ui.view import View

TICKABLE = ("change", "trial")
_APPLIED = "applied"  # the kind of a row that is marked, and is not among this view's findings
Paragraphs = dict[str, Line]  # by their labels

_INDENT, _LONGEST_LINE = 7, 120
_SAVINGS = {
    REPLAYED: "{}, priced from your own turns with this change.",
    EQUAL_WORK: "{}, if the same work gets done in the same turns.",
    AT_MOST: "Up to {}. Only a trial can tell how much.",
}


def with_marks(findings: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """Returns the rows to list. A change that worked is no longer found, but stays so that it can be undone."""
    gone = marks.join(findings, on="key", how="anti").select(
        "key", "lever", "action", "undo", change="title", kind=pl.lit(_APPLIED), sessions=pl.lit(0, pl.Int64)
    )
    rows = pl.concat([findings, gone], how="diagonal")
    rows = rows.join(marks.select("key", applied="at"), on="key", how="left", maintain_order="left")
    titles = pl.Series("change", map(finding_title, rows["key"], rows["change"], rows["action"]), pl.String)
    saving, share = pl.coalesce("likely", "high"), pl.coalesce("likely_pct", "high_pct")
    return rows.with_columns(titles, saving=saving, saving_pct=share)


def has_saving(row: Row) -> bool:
    """Returns whether the row claims a saving, though that may have no price."""
    return row["kind"] in TICKABLE and row["sessions"] > 0 and (row["saving"] is None or row["saving"] > 0)


def columns(view: View, rows: pl.DataFrame, ticked: Set[str]) -> list[Column]:
    largest = rows.select(pl.max("saving")).item()

    def box(row: Row, _: int) -> Line:
        if row["kind"] not in TICKABLE:
            return []
        return plain("[✓]", "down bold") if row["key"] in ticked else plain("[ ]", "muted")

    def saving(row: Row, _: int) -> Line:
        if not has_saving(row):
            return plain("leave it", "muted") if row["kind"] == "leave" else []
        figure = amount(row["saving"], view.query.measure)
        return plain(figure, "bold") if row["kind"] == "change" else [("up to ", "muted"), (figure, "")]

    def title(row: Row, _: int) -> Line:
        if row["applied"]:
            return plain("applied ", "down") + plain(row["change"], "muted")
        return plain(row["change"], "muted" if row["kind"] == "leave" else "")

    def size(row: Row, cells: int) -> Line:
        if row["kind"] == "change":
            return bar(row["saving"], largest, cells, "accent")
        if not (has_saving(row) and row["saving"]):
            return []
        return plain("□" * max(1, round(row["saving"] / largest * cells)), "amount")  # hollow, as it is only a bound

    widest = longest(rows["change"], most=80) + (len("applied ") if rows["applied"].count() else 0)
    return [
        Column("", box, 3),
        Column("saves", saving, len("up to $99.99"), right=True, sort="saving"),
        Column("what to change", title, min(widest, 56), widest, sort="change"),
        figure("of spend", "saving_pct", lambda row: pct(row["saving_pct"], 1) if has_saving(row) else "", spare=2),
        chart("", size, 18, spare=1),
        figure("sessions", "sessions", lambda row: f"{row['sessions']:,}" if has_saving(row) else "", spare=3),
    ]


def top_line(view: View, found: LeversAnswer, ticked: Set[str], width: int, _: int) -> list[Line]:
    measure, chosen = view.query.measure, found.chosen
    if ticked != chosen.ticked:  # their total is still being worked out
        return [plain("…", "muted")]
    if chosen.saving is None:
        return [clip(plain("These models have no price. m shows the savings in units or tokens.", "muted"), width)]
    if chosen.saving <= 0:
        nothing = "The ticked changes claim no saving." if ticked else view.nothing("Nothing more would save anything")
        return [clip(plain(nothing, "muted"), width)]
    which = f"{chosen.changes} changes" if chosen.changes > 1 else "change"
    which = f"the {which} ticked" if ticked else f"the top {which}"
    is_bound = chosen.basis == AT_MOST
    if not ticked:
        which += " not yet applied" if chosen.skips_applied else "" if is_bound else " with no trial needed"
    spend = amount_in_words(chosen.spend, measure, found.plan.spend["unpriced_turns"])
    share = f" ({pct(100 * chosen.saving / chosen.spend)})" if chosen.spend else ""
    answer = [
        (f"{'Up to ' if is_bound else ''}{amount(chosen.saving, measure)}", "down bold"),
        (f" of {spend}{share} {'could' if is_bound else 'would'} be saved by {which}", "bold"),
    ]
    caveat = {AT_MOST: "only a trial can tell how much", EQUAL_WORK: "if the same work gets done"}.get(chosen.basis)
    parts = [as_many_as_fit([answer, plain(caveat, "muted")] if caveat else [answer], width)]
    if chosen.changes > 1 and (apart := amount(chosen.apart, measure)) != amount(chosen.saving, measure):
        parts.append(plain(f"their rows add up to {apart}, but one change alters what another saves", "muted"))
    return flow(parts, width)


def steps(row: Row) -> Paragraphs:
    paragraphs = {"do": plain(row["action"], "bold")}
    if row["kind"] != "leave":
        paragraphs["undo"] = plain(row["undo"])
    if row["kind"] in TICKABLE:
        paragraphs["risk"] = plain(f"{row['risk'].capitalize()}.")
    return paragraphs


def reasons(row: Row, query: Query) -> Paragraphs:
    texts = {"why": plain_word("evidence", row["evidence"] or "It is not among the findings here.")}
    if row["applied"]:
        texts["why"] += f" You marked it as applied ({moment(row['applied'], query)})."
    if has_saving(row):
        texts["saves"] = _SAVINGS[row["basis"]].format(amount_in_words(row["saving"], query.measure))
    if row["measure_after"]:
        texts["watch"] = plain_word("measure_after", row["measure_after"])
    return {label: plain(text, "muted") for label, text in texts.items()}


def draw_paragraphs(paragraphs: Paragraphs, width: int, _: int) -> list[Line]:
    cells = min(width, _LONGEST_LINE)
    return [
        line for label, text in paragraphs.items() for line in labelled(plain(label, "muted"), text, _INDENT, cells)
    ]
