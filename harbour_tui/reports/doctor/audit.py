"""The doctor's account of the totals: what was found, how its lines became dollars, and what no transcript holds."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.spend import audit
from harbour_tui.analysis.spend.usage import usage
from harbour_tui.frames.pricing import priced_notes
from harbour_tui.reports.table import table_lines
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollars, short, with_commas

Hide = Callable[[str], str]

_MOST_VERSIONS = 12
_WITHOUT_LINES = {
    "progress": "+ of subagents that have no file",
    "advisor": "+ advisor calls, inside a line",
    "attempt": "+ attempts before a fallback",
    "unshown": "+ only in a run's or a tool's totals",
}
_CAUSES = {"subagent": "subagent run", "compaction": "compaction"}


def found_tables(dataset: Dataset, hide: Hide, everything: bool) -> Iterator[str]:
    fleets = [(hide(fleet), *map(with_commas, counts)) for fleet, *counts in audit.by_fleet(dataset).rows()]
    yield from table_lines(("fleet", "sessions", "turns", "in subagents"), fleets)
    for (name,), versions in audit.by_version(dataset).group_by("agent_name", maintain_order=True):
        yield ""
        title = AGENTS[name].title if name in AGENTS else hide(name)
        yield from _versions_table(title, versions.drop("agent_name"), hide, everything)


def _versions_table(agent: str, versions: pl.DataFrame, hide: Hide, everything: bool) -> list[str]:
    if versions.height > _MOST_VERSIONS and not everything:
        pooled = pl.format("up to {}", pl.last("version")).alias("version"), pl.exclude("version").sum()
        versions = pl.concat([versions.head(1 - _MOST_VERSIONS).select(pooled), versions.tail(_MOST_VERSIONS - 1)])
    rows = [(hide(version)[:30] or "unknown", *map(with_commas, counts)) for version, *counts in versions.rows()]
    return table_lines((agent, "sessions", "turns", "unfinished"), rows)


def line_counts_table(counts: audit.LineCounts, dataset: Dataset, query: Query) -> list[str]:
    selected = audit.CountAndTokens(*usage(dataset, query).select("turns", "tokens").row(-1))
    left_out = audit.CountAndTokens(counts.turns.number - selected.number, counts.turns.tokens - selected.tokens)
    rows: list[tuple[str, ...]] = [
        ("  lines in the files", with_commas(counts.lines), ""),
        ("- prompts, results and other lines", with_commas(counts.lines - counts.with_usage.number), ""),
    ]
    # A headless run's totals can add more to its responses than their further lines take away.
    repeats = "- further lines of one response" if counts.repeats.tokens >= 0 else "- further lines, less final usage"
    usual = [
        ("= lines with a usage", counts.with_usage),
        (repeats, counts.repeats),
        ("= responses", counts.responses),
        ("- copies in forks and other files", counts.copies),
    ]
    rare = [
        *((words, counts.lineless[kind]) for kind, words in _WITHOUT_LINES.items() if kind in counts.lineless),
        ("+ now only in the store", counts.kept),
        ("+ from exports", counts.exported),
    ]
    steps = [*usual, *(row for row in rare if row[1].number), ("= turns", counts.turns)]
    if left_out.number:
        steps += [("- outside your filters", left_out), ("= turns selected", selected)]
    rows += [(label, *map(with_commas, count)) for label, count in steps]
    return table_lines(("", "count", "tokens"), rows)


def totals_table(dataset: Dataset, query: Query, hide: Hide, width: int | None) -> list[str]:
    rows = [
        (
            hide(row["key"]).removeprefix("claude-")[:40],
            with_commas(row["turns"]),
            *map(short, (row["input"], row["output"], row["cache_read"])),
            *map(short, (row["cache_write"] - row["cache_write_1h"], row["cache_write_1h"], row["units"])),
            dollars(row["cost"], bool(row["unpriced_turns"])),
        )
        for row in usage(dataset, replace(query, by="model", measure="tokens")).iter_rows(named=True)
    ]
    headings = ("model", "turns", "input", "output", "cache read", "write 5m", "write 1h", "units", "cost")
    return table_lines(headings, rows, width, spare=(7, 1))


def missing_sentences(dataset: Dataset) -> Iterator[str]:
    """Yields a sentence for each cause of requests that are known to be missing."""
    notes = priced_notes(dataset.turns, dataset.settings)
    causes = notes.group_by("cause").agg(pl.len(), pl.sum("cost"), unpriced=pl.col("cost").null_count())
    for cause, count, cost, unpriced in causes.sort("cost", "cause", descending=True).rows():
        worth = "has no price" if unpriced == count else f"is about {dollars(cost, bool(unpriced))}"
        if cause in _CAUSES:
            yield f"{counted(count, _CAUSES[cause])} left no lines. What was not recorded {worth}."
        else:
            yield f"The agent's own totals hold requests that left no lines. What was not recorded {worth}."
    if unsized := _unsized_subagents(dataset):
        yield f"{counted(unsized, 'subagent')} left neither lines nor a size, so no figure includes that."


def _unsized_subagents(dataset: Dataset) -> int:
    notes = dataset.turns["missing"].explode().struct.unnest().filter(cause="subagent")
    known = {key.rpartition(":")[0] for key in notes["key"]}
    known.update(part for thread in dataset.turns["thread"].unique() for part in thread.split("/"))
    launched = dataset.calls.filter(pl.col("agent").is_not_null(), tool_kind="subagent", status="ok")
    return len(set(launched["agent"]) - known)
