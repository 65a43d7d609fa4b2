"""The selected session's box: its last words and, on a large screen, its window and its latest calls."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.live.preview import SessionPreview, session_preview
from harbour_tui.analysis.live.sessions import label_columns
from harbour_tui.analysis.session.timeline import bucketed
from harbour_tui.full_text.entries import LastWords
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, short
from harbour_tui.ui.drawing.charts import columns, stretched, with_scale
from harbour_tui.ui.drawing.columns import Column, lay_out, longest
from harbour_tui.ui.drawing.lines import Line, beside, clip, fit, plain, spread, wrap
from harbour_tui.ui.drawing.markdown import plain_lines
from harbour_tui.ui.drawing.names import PRODUCTIVE, Row, call_text, result_text
from harbour_tui.ui.view import View

_LABEL_CELLS, _GAP = 7, 4
_CHART_FROM, _CHART_ROWS = 12, 4
_LATEST_CALLS = 40
_MOST_CHARACTERS = 20_000  # more than any box holds


class LabelledText(NamedTuple):
    label: Line
    lines: list[Line]
    is_prose: bool = False  # then it is cut short to fit, where a command or a question is run together


def selected_session(view: View, sid: int | None, with_calls: bool) -> tuple[Row | None, SessionPreview | None]:
    if sid is None:
        return None, None
    found = view.dataset.sessions.filter(sid=sid)
    session = label_columns(view.dataset, found, "agent_name", "path", "source", "last_at")
    if session.is_empty():
        return None, None
    preview = session_preview(view.dataset, session, view.query, _LATEST_CALLS) if with_calls else None
    return session.row(0, named=True), preview


def draw_details(
    texts: Sequence[LabelledText], preview: SessionPreview | None, query: Query, width: int, height: int
) -> list[Line]:
    if preview is None:
        return _draw_texts(texts, width, height)
    left = width * 11 // 20
    right = width - left - _GAP
    chart = [*_window_chart(preview, right), []] if height >= _CHART_FROM and preview.turns.height > 1 else []
    return beside(
        _draw_texts(texts, left, height), left + _GAP, chart + _calls(preview, query, right, height - len(chart))
    )


def paragraphs(
    words: LastWords | None, is_blocked: bool, is_working: bool, alerts: Sequence[str]
) -> list[LabelledText]:
    """Returns what there is to say, in the order that it happened."""
    warnings = [_paragraph("alert", alert, label_ink="warning") for alert in alerts]
    if words is None:
        return [_paragraph("", "Its transcript is not on this machine.", "muted"), *warnings]
    texts = [_paragraph("you", words.prompt), _prose("agent", words.reply)]
    asking = "alert" if is_blocked else "muted"
    for question in words.questions:
        texts.append(_paragraph("asks", question.text, "bold", asking))
        texts[-1].lines.extend(plain(f"{n}. {option}") for n, option in enumerate(question.options, 1))
    if words.kind == "call":
        label_text = "allow?" if is_blocked else "runs" if is_working else "called"
        texts.append(_paragraph(label_text, words.text, "bold" if is_blocked else "", asking))
    elif words.kind == "error":
        texts.append(_paragraph("error", words.text, label_ink="alert"))
    elif words.kind in ("question", "plan") and not words.questions:
        texts.append(_prose("plan" if words.kind == "plan" else "asks", words.text, asking))
    return [paragraph for paragraph in texts if paragraph.lines] + warnings


def _paragraph(label: str, text: str, ink: str = "", label_ink: str = "muted") -> LabelledText:
    return LabelledText(plain(label, label_ink), [plain(line, ink) for line in text.splitlines() if line.strip()])


def _prose(label: str, markdown: str, label_ink: str = "muted") -> LabelledText:
    lines = [plain(line) for line in plain_lines(markdown[:_MOST_CHARACTERS])]
    return LabelledText(plain(label, label_ink), lines, is_prose=True)


def _draw_texts(texts: Sequence[LabelledText], width: int, height: int) -> list[Line]:
    """Gives each paragraph a line, the first and the last before any other, and shares the rest from the last."""
    cells = max(2, width - _LABEL_CELLS)
    if len(texts) > height:
        texts = [texts[0], *texts[1 - height :]] if height > 1 else texts[-1:]
    wanted = [len(_wrapped(each.lines, cells, height)) for each in texts]
    given = [1] * len(texts)
    for _ in range(height):
        for at in reversed(range(len(texts))):
            if given[at] < wanted[at] and sum(given) < height:
                given[at] += 1
    return [
        line
        for each, rows in zip(texts, given, strict=True)
        for line in beside([each.label], _LABEL_CELLS, _cut(each, cells, rows))
    ]


def _wrapped(lines: Sequence[Line], cells: int, rows: int) -> list[Line]:
    """Stops soon after the `rows` are full, since a reply can be pages long."""
    return [row for line in lines[: rows + 1] for row in wrap(clip(line, cells * (rows + 1)), cells)]


def _cut(paragraph: LabelledText, cells: int, rows: int) -> list[Line]:
    """Returns as much as fits the rows, with an ellipsis if there is more."""
    if len(wrapped := _wrapped(paragraph.lines, cells, rows)) <= rows:
        return wrapped
    if paragraph.is_prose:
        return [*wrapped[: rows - 1], clip([*wrapped[rows - 1], (" …", "muted")], cells)]
    together = [span for line in paragraph.lines[: rows * cells] for span in (*line, ("  ", ""))][:-1]
    wrapped = _wrapped([together], cells, rows)
    rest = [span for row in wrapped[rows - 1 :] for span in row]
    return [*wrapped[: rows - 1], fit(rest, cells)]


def _window_chart(preview: SessionPreview, width: int) -> list[Line]:
    turns = bucketed(preview.turns, width - 6)
    top = turns.select(pl.col("window").max()).item() or 0
    stacks = stretched([{"amount": size} for size in turns["window"]], width - 6)
    chart = with_scale(columns(stacks, _CHART_ROWS, top), short(top), short(top / 2), 6)
    return [plain(f"context size over {counted(preview.turns.height, 'turn')}", "muted"), *chart]


def _calls(preview: SessionPreview, query: Query, width: int, height: int) -> list[Line]:
    layout = lay_out(
        [
            Column("", lambda row, _: plain(f"{row['at'].astimezone(query.zone):%H:%M:%S}", "muted"), 8),
            Column("", lambda row, _: plain(PRODUCTIVE if row["productive"] else "", "work"), 1),
            Column(
                "", lambda row, _: plain(row["tool"], "muted"), longest(preview.calls["tool"], 4, max(12, width // 3))
            ),
            Column("", call_text, 20, 400),
            Column("", lambda row, _: result_text(row), 6, right=True),
        ],
        width,
    )
    heading = spread(plain("latest calls", "muted"), plain("tokens back", "muted"), width)
    return [heading, *map(layout.row, preview.calls.tail(max(0, height - 1)).to_dicts())]
