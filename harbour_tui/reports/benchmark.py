"""A benchmark as people read it: the arms, the paired differences, each scope and question, and what was dropped."""

from collections.abc import Callable, Iterator, Sequence

from harbour_tui.analysis.stats.intervals import verdict
from harbour_tui.benchmark.scoring import SCORES, Benchmark, benchmark_rows, run_rows
from harbour_tui.reports.columns import Row
from harbour_tui.reports.intervals import DRAWN_HEADING, draw_interval, signed
from harbour_tui.reports.table import paragraph, table_lines
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import UNKNOWN, counted, dollars, pct, short

_FORMATS: dict[str, Callable[[float], str]] = {
    "tokens": short,
    "turns": "{:.1f}".format,
    "recall": "{:.1f}pt".format,
    "precision": "{:.1f}pt".format,
}
_NOTE = (
    "Tokens are unweighted and include subagents. Recall and precision are means over questions. A leak is an "
    "identifier that a run used before anything had shown it: judge it on the arm without the tool."
)


def benchmark_table(benchmark: Benchmark, by: str | None, width: int | None) -> str:
    """Returns the section for `by`, or every section if there is none."""
    sections: list[Sequence[str]] = []
    if by in (None, "arm"):
        arms = benchmark_rows(benchmark, "arm").to_dicts()
        sections += [_arms(arms, width), *(_differences(arms[0], row, width) for row in arms[1:])]
        sections.append([paragraph(leak, width) for leak in _leaks(benchmark)])
    sections += [_grouped(benchmark, name, width) for name in ("scope", "question") if by in (None, name)]
    runs = run_rows(benchmark)
    if by == "run":
        sections.append(_runs("run", runs.to_dicts(), width))
    elif benchmark.dropped:
        sections.append(_runs("dropped", runs.filter("dropped").to_dicts(), width))
    return "\n\n".join(["\n".join(lines) for lines in sections if lines] + [paragraph(_NOTE, width)])


def dropped_lines(benchmark: Benchmark) -> Iterator[str]:
    for row in run_rows(benchmark).filter("dropped").to_dicts():
        run = " ".join(filter(None, (row["arm"], row["question"], f"({row['session'][:8]})")))
        yield f"Dropped {run}, {row['tokens']:,} tokens: {row['reason']}."


def _scores(row: Row) -> list[str]:
    return [short(row["tokens"]), f"{row['turns']:,}", pct(row["recall_pct"]), pct(row["precision_pct"])]


def _cost(row: Row) -> str:
    return dollars(row["cost"], bool(row["unpriced_turns"]))


def _arms(rows: Sequence[Row], width: int | None) -> list[str]:
    cells = [[safe(r["arm"]), f"{r['questions']:,}", *_scores(r), pct(r["leak_pct"]), _cost(r)] for r in rows]
    return table_lines(("arm", "questions", *SCORES, "leak", "cost"), cells, width, (7, 1))


def _differences(first: Row, row: Row, width: int | None) -> list[str]:
    cells = []
    for score in SCORES:
        middle, low, high = (row[f"{score}_{part}"] for part in ("difference", "low", "high"))
        is_share = score not in first
        reach = 100 if is_share else first[score] / first["questions"]
        change = "" if is_share else signed(100 * middle / reach if reach else None, pct)
        cells.append([score, signed(middle, _FORMATS[score]), change, UNKNOWN, "too few".center(15), ""])
        if low is not None:
            bounds = f"{signed(low, _FORMATS[score]).removesuffix('pt')} to {signed(high, _FORMATS[score])}"
            cells[-1][3:] = bounds, draw_interval(low, middle, high, reach), verdict((low, high))
    title = safe(f"{row['arm']} less {first['arm']}, paired over {counted(row['questions'], 'question')}")
    return [title, *table_lines(("", "a question", "change", "95% interval", DRAWN_HEADING, ""), cells, width, (5, 2))]


def _leaks(benchmark: Benchmark) -> Iterator[str]:
    for arm in benchmark.arms:
        if found := [f"{', '.join(run.leaked)} ({run.question})" for run in benchmark.runs_of(arm) if run.leaked]:
            yield safe(f"Leaked in {arm}: {'; '.join(found)}.")


def _grouped(benchmark: Benchmark, by: str, width: int | None) -> list[str]:
    cells = []
    for row in benchmark_rows(benchmark, by).to_dicts():
        group = f"{row[by]} ({row['questions']})" if by == "scope" else row[by]
        low, high = (signed(row[f"tokens_{end}"], short) for end in ("low", "high"))
        is_first_arm = row["arm"] == benchmark.arms[0]
        change = "" if is_first_arm else signed(row["tokens_change_pct"], pct)
        interval = "" if row["tokens_low"] is None else f"{low} to {high}"
        cells.append([safe(group) if is_first_arm else "", safe(row["arm"]), *_scores(row), change, interval])
    interval = "95% interval, a question" if any(line[-1] for line in cells) else ""
    return table_lines((by, "arm", *SCORES, "token change", interval), cells, width, (7, 3), (0, 1))


def _runs(heading: str, rows: Sequence[Row], width: int | None) -> list[str]:
    cells = [
        [
            *(safe(text or UNKNOWN) for text in (row["arm"], row["question"], row["session"][:8])),
            *(short(row["tokens"]), _cost(row), safe(row["reason"] or "scored")),
        ]
        for row in rows
    ]
    return table_lines((heading, "question", "session", "tokens", "cost", "reason"), cells, width, (4,), (0, 1, 2, 5))
