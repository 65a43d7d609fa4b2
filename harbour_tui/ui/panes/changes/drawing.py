"""The list of changes, and the selected one in words and as charts of the sessions on each side."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

import polars as pl

from harbour_tui.analysis.changes.applied import MEASURED, NOT_SEEN, SEEN, AppliedResult
from harbour_tui.analysis.changes.detection import MEMORY_FILE, MODEL, STARTUP, DetectedChange
from harbour_tui.analysis.changes.listing import KINDS, level_text
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollar_change, dollars, pct
from harbour_tui.ui.drawing.charts import SCALE_CELLS, Stack, bar, column_chart
from harbour_tui.ui.drawing.columns import Column, chart, longest
from harbour_tui.ui.drawing.lines import Line, clip, plain, wrap
from harbour_tui.ui.drawing.names import Row, day, moment

_CELLS_A_SESSION = 3  # which leaves a gap between two columns
_LEAST_LABELLED = 5  # columns, under which a date has room
_LEAST_CHART = 5  # lines, with its title and its axis
_OUTLIER = 1.2  # times the ninth decile, where a column is cut so that it does not dwarf the others


def list_columns(rows: pl.DataFrame, query: Query) -> list[Column]:
    largest = rows.select(pl.col("saving").abs().max()).item()
    widest, widest_target = longest(rows["change"], 12), longest(rows["target"], 3)

    def text(row: Row, words: str, ink: str = "") -> Line:
        return plain(words, ink if row["in_range"] else "muted")

    def saving(row: Row, _: int) -> Line:
        if row["saving"] is None:
            return plain(row["verdict"] or "unpriced", "muted")
        return text(row, saving_text(row["saving"]), saving_ink(row["saving"]))

    def size(row: Row, cells: int) -> Line:
        ink = saving_ink(row["saving"])
        return bar(abs(row["saving"]), largest, cells, ink if row["in_range"] else "faint") if ink else []

    days = [_day(at, query) for at in rows["at"]]
    return [
        Column("when", lambda row, _: text(row, _day(row["at"], query)), longest(days, 4), sort="at"),
        Column("who", lambda row, _: text(row, row["target"]), min(13, widest_target), widest_target),
        Column("what changed", lambda row, _: text(row, row["change"]), min(32, widest), widest, sort="change"),
        Column("per 1,000 turns", saving, 17, right=True, sort="saving"),
        chart("", size, 12, spare=1),
        Column("sessions since", lambda row, _: text(row, f"{row['since']:,}"), 14, right=True, sort="since", spare=2),
    ]


def detail(
    change: DetectedChange | AppliedResult, sessions: pl.DataFrame, query: Query, width: int, height: int
) -> list[Line]:
    """Returns the facts, a chart of the size that changed if one did, and where there is room a chart of the cost."""
    facts = _detected_facts(change, query) if isinstance(change, DetectedChange) else _applied_facts(change, query)
    lines = wrap(plain(" ".join(facts)), width)
    shown = _nearest(sessions, change.at, (width - SCALE_CELLS) // _CELLS_A_SESSION - _LEAST_LABELLED)
    if shown.is_empty():
        return lines
    costs = shown.select(1000 * pl.col("cost") / pl.col("priced_turns").clip(1)).to_series()
    charts: list[tuple[str, pl.Series, Callable[[float], str]]] = []
    if isinstance(change, DetectedChange) and change.kind in (STARTUP, MEMORY_FILE):
        charts.append((f"{KINDS[change.kind]} size", shown["level"], partial(level_text, change.kind)))
    if most := _OUTLIER * (costs.quantile(0.9) or 0):
        charts.append(("cost of 1,000 turns", costs.clip(0, most), dollars))
    room = height - len(lines)
    charts = charts[: 2 if room > 4 * _LEAST_CHART else 1] if room > _LEAST_CHART else []
    cut = int((shown["started"] < change.at).sum())
    labels = {0: _day(shown["started"][0], query)} if cut >= _LEAST_LABELLED else {}
    labels[cut] = f"▲ {_day(change.at, query)}"
    for title, sizes, scale in charts:
        stacks: list[Stack] = [{"amount" if at < cut else "accent": size} for at, size in enumerate(sizes)]
        stacks += [{}] * (cut + _LEAST_LABELLED - len(stacks))
        lines += [[], plain(f"Each session's {title}, before the change and from ▲ on", "muted")]
        lines += column_chart(stacks, labels, scale, width, room // len(charts) - 2)
    return lines


def _nearest(sessions: pl.DataFrame, at: datetime, most: int) -> pl.DataFrame:
    """Returns the sessions nearest that time. Each side gets half of the room, and whatever the other leaves."""
    before, after = sessions.filter(pl.col("started") < at), sessions.filter(pl.col("started") >= at)
    after = after.head(max(most // 2, most - before.height, 0))
    return pl.concat([before.tail(max(0, most - after.height)), after])


def _day(at: datetime, query: Query) -> str:
    local = at.astimezone(query.zone)
    return day(local) if local.year == query.now.astimezone(query.zone).year else f"{day(local)} {local.year}"


def saving_ink(saving: float | None) -> str:
    if not saving or abs(saving) < 0.005:
        return ""
    return "down" if saving > 0 else "up"


def saving_text(saving: float) -> str:
    if not saving_ink(saving):
        return "costs the same"
    return f"saves {dollars(saving)}" if saving > 0 else f"costs {dollars(-saving)} more"


def headline(change: DetectedChange | AppliedResult, row: Row, width: int, _: int) -> list[Line]:
    """Returns what changed in this row of the list, and then what it saves or why that is not known."""
    saving, share = row["saving"], row["saving_pct"]
    if saving_ink(saving) and share:
        effect = f"a turn costs {pct(abs(share), 1)} {'less' if share > 0 else 'more'}"
    elif saving is not None:
        effect = f"{saving_text(saving)} in every 1,000 turns"
    elif isinstance(change, DetectedChange):
        effect = "nothing changed for good" if change.alternates else "no price is known"
    else:
        unseen = "no such change is seen yet" if change.is_detectable else "the predicted saving has not come"
        effect = unseen if change.verdict == NOT_SEEN else change.verdict
    what = clip(plain(f"{row['target']}, {row['change']}", "bold"), width - len(effect) - 2)
    return [what + plain(f": {effect}", f"{saving_ink(saving)} bold")]


def _detected_facts(change: DetectedChange, query: Query) -> list[str]:
    if stale := change.stale:
        return [f"Version {stale.version} of the agent is still in use beside {stale.newest}. Update or remove it."]
    if change.alternates:
        return ["Sessions go back and forth between the two, as from two machines or two sets of settings."]
    since = sum(started >= change.at for started in change.sessions["started"])
    held = f"{change.new.height:,} of the {since:,}" if change.new.height < since else f"All {since:,}"
    found = [f"{held} sessions from {moment(change.at, query)} on had it. The figure is for the same work."]
    if change.commit:
        found.append(f"It came with commit {change.commit[:8]}.")
    if all(change.versions):
        found.append("The agent's version went from {} to {} with it.".format(*change.versions))
    if change.kind == MODEL:
        found.append("Another model may need more turns, or fewer.")
    return found


def _applied_facts(result: AppliedResult, query: Query) -> list[str]:
    found = [f"You marked it as applied at {moment(result.mark['at'], query)}."]
    if result.predicted:
        found.append(f"The prediction was that it {saving_text(result.predicted)} per 1,000 turns.")
    since = counted(result.sessions_since, "session")
    if result.verdict == SEEN:
        found.append(f"The change shows in the {since} since.")
    elif result.bounds:
        low, high = (dollar_change(-saving) for saving in reversed(result.bounds))
        found.append(f"Over the {since} since, the cost of 1,000 turns has moved by {low} to {high} (95% interval).")
    else:
        found.append(f"It takes {FEWEST_OBSERVATIONS} priced sessions on each side, and there are {since} since.")
    if result.verdict == MEASURED:
        found.append("Other causes may have had a part in that.")
    return found
