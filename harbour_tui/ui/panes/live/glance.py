"""A glance at the selected session: its window over its turns, beside its latest calls."""

import polars as pl

from harbour_tui.analysis.live.glance import Glance
from harbour_tui.analysis.session.timeline import bucketed
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, short
from harbour_tui.ui.drawing.calls import PRODUCTIVE, call_text, result_text
from harbour_tui.ui.drawing.charts import columns, stretched, with_scale
from harbour_tui.ui.drawing.columns import Column, lay_out
from harbour_tui.ui.drawing.lines import Line, beside, plain


def drawn_glance(seen: Glance, query: Query, width: int, height: int) -> list[Line]:
    left = width * 2 // 5
    turns = bucketed(seen.turns, left - 8)
    top = turns.select(pl.col("window").max()).item() or 0
    stacks = stretched([{phase: size} for phase, size in turns.select("phase", "window").rows()], left - 8)
    chart = with_scale(columns(stacks, max(1, height - 1), top), short(top), short(top / 2), 6)
    layout = lay_out(
        [
            Column("", lambda row, _: plain(f"{row['at'].astimezone(query.zone):%H:%M:%S}", "muted"), 8),
            Column("", lambda row, _: plain(PRODUCTIVE * row["productive"], "work"), 1),
            Column("class", lambda row, _: plain(row["call_class"], "muted"), 12, spare=1),
            Column(
                "latest calls", lambda row, cells: call_text(row, cells) if row["summary"] else row["tool"], 20, 400
            ),
            Column("result", lambda row, _: result_text(row), 6, right=True),
        ],
        width - left,
    )
    calls = map(layout.row, seen.calls.tail(max(0, height - 1)).to_dicts())
    heading = plain(f"window over {counted(seen.turns.height, 'turn')}", "muted")
    return beside([heading, *chart], left, [layout.headings(), *calls])
