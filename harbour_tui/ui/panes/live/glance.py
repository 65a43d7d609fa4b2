"""A glance at the selected session: its last words and, on a large screen, its window and its latest calls."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.live.preview import SessionPreview
from harbour_tui.analysis.session.timeline import bucketed
from harbour_tui.full_text.last_words import LastWords
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, short
from harbour_tui.ui.drawing.calls import PRODUCTIVE, call_text, result_text
from harbour_tui.ui.drawing.charts import columns, stretched, with_scale
from harbour_tui.ui.drawing.columns import Column, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, beside, clip, fit, plain, spread, wrap
from harbour_tui.ui.drawing.markdown import plain_lines

_LABEL_CELLS, _GAP = 7, 4
_CHART_FROM, _CHART_ROWS = 12, 4
_MOST_CHARACTERS = 20_000  # more than any box holds


class Paragraph(NamedTuple):
    label: Line
    lines: list[Line]
    is_prose: bool = False  # then it is cut short to fit, where a command or a question is run together


def drawn_glance(
    said: Sequence[Paragraph], seen: SessionPreview | None, query: Query, width: int, height: int
) -> list[Line]:
    if seen is None:
        return _words(said, width, height)
    left = width * 11 // 20
    right = width - left - _GAP
    chart = [*_window_chart(seen, right), []] if height >= _CHART_FROM and seen.turns.height > 1 else []
    return beside(_words(said, left, height), left + _GAP, chart + _calls(seen, query, right, height - len(chart)))


def paragraphs(words: LastWords | None, is_blocked: bool, is_working: bool, alerts: Sequence[str]) -> list[Paragraph]:
    """Returns what there is to say, in the order that it happened."""
    warnings = [_paragraph("alert", alert, label_ink="warning") for alert in alerts]
    if words is None:
        return [_paragraph("", "Its transcript is not on this machine.", "muted"), *warnings]
    said = [_paragraph("you", words.prompt), _prose("agent", words.reply)]
    asking = "alert" if is_blocked else "muted"
    for question in words.questions:
        said.append(_paragraph("asks", question.text, "bold", asking))
        said[-1].lines.extend(plain(f"{n}. {option}") for n, option in enumerate(question.options, 1))
    if words.kind == "call":
        label_text = "allow?" if is_blocked else "runs" if is_working else "called"
        said.append(_paragraph(label_text, words.text, "bold" if is_blocked else "", asking))
    elif words.kind == "error":
        said.append(_paragraph("error", words.text, label_ink="alert"))
    elif words.kind in ("question", "plan") and not words.questions:
        said.append(_prose("plan" if words.kind == "plan" else "asks", words.text, asking))
    return [paragraph for paragraph in said if paragraph.lines] + warnings


def _paragraph(label: str, text: str, ink: str = "", label_ink: str = "muted") -> Paragraph:
    return Paragraph(plain(label, label_ink), [plain(line, ink) for line in text.splitlines() if line.strip()])


def _prose(label: str, markdown: str, label_ink: str = "muted") -> Paragraph:
    lines = [plain(line) for line in plain_lines(markdown[:_MOST_CHARACTERS])]
    return Paragraph(plain(label, label_ink), lines, is_prose=True)


def _words(said: Sequence[Paragraph], width: int, height: int) -> list[Line]:
    """Each paragraph has a line, the first and the last before any other. They share the rest, the last first."""
    cells = max(2, width - _LABEL_CELLS)
    if len(said) > height:
        said = [*said[: height > 1], *said[len(said) - max(1, height - 1) :]]
    wanted = [len(_wrapped(each.lines, cells, height)) for each in said]
    given = [1] * len(said)
    for _ in range(height):
        for at in reversed(range(len(said))):
            given[at] += given[at] < wanted[at] and sum(given) < height
    return [
        line
        for each, rows in zip(said, given, strict=True)
        for line in beside([each.label], _LABEL_CELLS, _cut(each, cells, rows))
    ]


def _wrapped(lines: Sequence[Line], cells: int, rows: int) -> list[Line]:
    """Stops soon after the `rows` are full, since a reply can be pages long."""
    return [row for line in lines[: rows + 1] for row in wrap(clip(line, cells * (rows + 1)), cells)]


def _cut(paragraph: Paragraph, cells: int, rows: int) -> list[Line]:
    """Returns as much as fits the rows, with an ellipsis if there is more."""
    if len(wrapped := _wrapped(paragraph.lines, cells, rows)) <= rows:
        return wrapped
    if paragraph.is_prose:
        return [*wrapped[: rows - 1], clip([*wrapped[rows - 1], (" …", "muted")], cells)]
    together = [span for line in paragraph.lines[: rows * cells] for span in (*line, ("  ", ""))][:-1]
    wrapped = _wrapped([together], cells, rows)
    rest = [span for row in wrapped[rows - 1 :] for span in row]
    return [*wrapped[: rows - 1], fit(rest, cells)]


def _window_chart(seen: SessionPreview, width: int) -> list[Line]:
    turns = bucketed(seen.turns, width - 6)
    top = turns.select(pl.col("window").max()).item() or 0
    stacks = stretched([{"amount": size} for size in turns["window"]], width - 6)
    chart = with_scale(columns(stacks, _CHART_ROWS, top), short(top), short(top / 2), 6)
    return [plain(f"context size over {counted(seen.turns.height, 'turn')}", "muted"), *chart]


def _calls(seen: SessionPreview, query: Query, width: int, height: int) -> list[Line]:
    layout = lay_out(
        [
            Column("", lambda row, _: plain(f"{row['at'].astimezone(query.zone):%H:%M:%S}", "muted"), 8),
            Column("", lambda row, _: plain(PRODUCTIVE * row["productive"], "work"), 1),
            Column("", lambda row, _: plain(row["tool"], "muted"), longest(seen.calls["tool"], 4, max(12, width // 3))),
            Column("", call_text, 20, 400),
            Column("", lambda row, _: result_text(row), 6, right=True),
        ],
        width,
    )
    heading = spread(plain("latest calls", "muted"), plain("tokens back", "muted"), width)
    return [heading, *map(layout.row, seen.calls.tail(max(0, height - 1)).to_dicts())]
