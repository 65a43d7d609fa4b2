"""The to-do list: a row a finding, under a line that says what the ticked ones save together."""

from collections.abc import Set

import polars as pl

from harbour_tui.analysis.replay.changes import AT_MOST, REPLAYED
from harbour_tui.text.numbers import amount, amount_in_words, counted, pct
from harbour_tui.ui.drawing.charts import bar, range_bar
from harbour_tui.ui.drawing.columns import Column, chart, figure, longest
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, plain
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.levers.figures import Together
from harbour_tui.ui.panes.session.headline import day
from harbour_tui.ui.view import View

APPLIED = "applied"  # the kind of a row that is marked, and is not among this view's findings
TICKABLE = ("change", "trial")
_TELLING_OVERLAP = 0.01
_KIND_WORDS = {"trial": "worth a trial", "leave": "leave it", APPLIED: "done"}


def with_marks(findings: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """A change that worked is no longer found. It stays listed, so that it can still be undone."""
    gone = marks.join(findings, on="key", how="anti").select(
        "key", "lever", "action", "undo", change="title", kind=pl.lit(APPLIED), sessions=pl.lit(0, pl.Int64)
    )
    rows = pl.concat([findings, gone], how="diagonal")
    rows = rows.join(marks.select("key", applied="at"), on="key", how="left", maintain_order="left")
    return rows.with_columns(saving=pl.coalesce("likely", "high"), saving_pct=pl.coalesce("likely_pct", "high_pct"))


def columns(view: View, rows: pl.DataFrame, ticked: Set[str]) -> list[Column]:
    measure, largest = view.query.measure, rows.select(pl.max("saving")).item()

    def box(row: Row, _: int) -> Line:
        if row["kind"] not in TICKABLE:
            return []
        return plain("[✓]", "down bold") if row["key"] in ticked else plain("[ ]", "muted")

    def saving(row: Row, _: int) -> Line:
        if not _has_saving(row):
            return []
        figure = amount(row["saving"], measure)
        return plain(figure, "bold") if row["kind"] == "change" else plain(f"≤{figure}", "muted")

    def title(row: Row, _: int) -> Line:
        if row["applied"]:
            return plain(f"applied {applied_on(row, view)} ", "down") + plain(row["change"], "muted")
        return plain(row["change"], "bold" if row["key"] in ticked else "muted" * (row["kind"] == "leave"))

    def size(row: Row, cells: int) -> Line:
        saving = max(0, row["saving"] or 0)
        return (
            bar(saving, largest, cells, "accent") if row["kind"] == "change" else range_bar(0, saving, largest, cells)
        )

    widest = longest(rows["change"], most=70) + len("applied 30 Sep ") * bool(rows["applied"].count())
    return [
        Column("", box, 3),
        Column("saves", saving, 7, right=True, sort="saving"),
        Column("basis", lambda row, _: plain(_basis(row), "muted"), longest(rows["basis"], 14), sort="basis"),
        Column("what to change", title, min(widest, 60), widest, sort="change"),
        figure("share", "saving_pct", lambda row: pct(row["saving_pct"], 1) * _has_saving(row), spare=2),
        chart("■ likely □ at most", size, 18, spare=1),
        figure("sessions", "sessions", lambda row: f"{row['sessions']:,}" * bool(row["sessions"]), spare=3),
        Column("risk", lambda row, _: plain((row["risk"] or "").partition(" ")[0].strip(":,;"), "muted"), 6, spare=4),
    ]


def applied_on(row: Row, view: View) -> str:
    return day(row["applied"].astimezone(view.query.zone))


def head(view: View, together: Together, ticked: Set[str], width: int, _: int) -> list[Line]:
    measure, total = view.query.measure, together.saving
    if ticked != together.ticked:
        return [plain(f"{len(ticked)} ticked: …", "bold") * bool(ticked)]
    if not together.findings:
        done = "Every change with a likely figure is marked as applied." * together.leaves_out_applied
        return [clip(plain(done or view.nothing("No change has a likely figure"), "muted"), width)]
    which = " not yet applied" if together.leaves_out_applied else " together" * (together.findings > 1)
    best = f"The top {together.findings if together.findings > 1 else 'one'}{which}"
    lead = plain(f"{len(ticked)} ticked: " if ticked else f"{best}: ", "bold")
    if len(total.left_out) == together.findings:
        return [lead + plain("no total, as such a trial cannot be replayed", "muted")]
    saved = getattr(total, measure)
    share = f" ({pct(100 * saved / together.spend, 1)})" if saved is not None and together.spend else ""
    line = [
        *lead,
        *plain("at most " * (total.basis == AT_MOST) + amount(saved, measure), "down bold"),
        *plain(f" of {amount_in_words(together.spend, measure, together.unpriced_turns)}{share}"),
        *plain(" at list price" * (measure == "cost"), "muted"),
    ]
    if total.left_out:
        left_out = plain(f"without {counted(len(total.left_out), 'trial')}", "up")
        why_not = plain("not every trial can be replayed", "muted")
        return [as_many_as_fit([line + plain(", ") + left_out, why_not], width)]
    overlap = together.apart - (saved or 0)
    notes = {
        f"{amount(overlap, measure)} overlaps": overlap > _TELLING_OVERLAP * abs(together.apart),
        "replayed together": together.findings > 1 and total.basis == REPLAYED,
        total.basis: together.findings > 1 and total.basis not in (REPLAYED, AT_MOST),
        "x ticks your own choice": not ticked,
    }
    return [as_many_as_fit([line, *(plain(note, "muted") for note, applies in notes.items() if applies)], width)]


def _has_saving(row: Row) -> bool:
    return row["kind"] in TICKABLE and bool(row["sessions"])


def _basis(row: Row) -> str:
    return _KIND_WORDS.get(row["kind"]) or str(row["basis"])
