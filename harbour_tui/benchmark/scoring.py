"""A coldbench-style experiment: each arm's runs, paired by question and scored against the gold files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import polars as pl

from harbour_tui.analysis.stats.intervals import paired_bounds

SCORES = ("tokens", "turns", "recall", "precision")
_SCOPES = ("single", "multi-file", "cross-cutting")
_FIGURES = {
    **dict.fromkeys(("questions", "tokens", "turns"), pl.Int64),
    **dict.fromkeys(("recall_pct", "precision_pct", "leak_pct"), pl.Float64),
    "leaked": pl.String,
    "cost": pl.Float64,
    "unpriced_turns": pl.Int64,
    "tokens_change_pct": pl.Float64,
    **{f"{score}_{part}": pl.Float64 for score in SCORES for part in ("difference", "low", "high")},
}
_RUNS = {
    **dict.fromkeys(("key", "arm", "question", "session"), pl.String),
    "dropped": pl.Boolean,
    "reason": pl.String,
    **dict.fromkeys(("tokens", "turns"), pl.Int64),
    "cost": pl.Float64,
    "unpriced_turns": pl.Int64,
}


class Gold(NamedTuple):
    scope: str
    files: frozenset[str]


@dataclass(frozen=True, eq=False)
class BenchmarkRun:
    """Holds what one session and its subagents were asked, answered and spent."""

    arm: str
    session: str
    folder: str
    question: str | None
    names_answer_file: bool  # one of its calls was about the answer file
    answer: frozenset[str] | None
    ignored_lines: int
    tokens: int
    turns: int
    cost: float | None
    unpriced_turns: int
    models: frozenset[str]
    version: str
    compactions: int
    prompts: int
    leaked: tuple[str, ...]


@dataclass(frozen=True)
class Benchmark:
    arms: Sequence[str]  # the first is what the others are held against
    gold: Mapping[str, Gold]
    questions: Sequence[str]  # those that every arm answered
    scored: Mapping[tuple[str, str], BenchmarkRun]  # by arm and question
    dropped: Mapping[BenchmarkRun, str]  # with the reason

    def runs_of(self, arm: str, questions: Sequence[str] | None = None) -> list[BenchmarkRun]:
        return [self.scored[arm, question] for question in questions or self.questions]


def pair(arms: Mapping[str, Sequence[BenchmarkRun]], gold: Mapping[str, Gold]) -> Benchmark:
    """Keeps the questions that every arm answered. Each arm's runs must be in the order in which they ended."""
    dropped: dict[BenchmarkRun, str] = {}
    answered: dict[tuple[str, str], BenchmarkRun] = {}
    for arm, runs in arms.items():
        tries: dict[str, list[BenchmarkRun]] = {}
        for run in runs:
            if reason := _reason_to_drop(run, gold):
                dropped[run] = reason
            else:
                tries.setdefault(run.question or "", []).append(run)
        for question, attempts in tries.items():
            last = ([run for run in attempts if run.names_answer_file] or attempts)[-1]
            for at, run in enumerate(attempts):
                if run is not last:
                    dropped[run] = "retried" if at < attempts.index(last) else "a later try that gave no answer"
            if last.answer is None:
                dropped[last] = (
                    "its answer file is missing, and cannot be rebuilt" if last.names_answer_file else "no answer"
                )
            else:
                answered[arm, question] = last
    for (_, question), run in answered.items():
        if lacking := [arm for arm in arms if (arm, question) not in answered]:
            dropped[run] = f"unpaired: no answer in {', '.join(lacking)}"
    scored = {place: run for place, run in answered.items() if run not in dropped}
    return Benchmark(list(arms), gold, sorted({question for _, question in scored}, key=natural_order), scored, dropped)


def _reason_to_drop(run: BenchmarkRun, gold: Mapping[str, Gold]) -> str | None:
    if run.question is None:
        return "names no benchmark_output/<question>.txt"
    if run.question not in gold:
        return "not in the gold file"
    if not gold[run.question].files:
        return "the gold file lists no files for it"
    return None if run.turns else "the model never replied"


def natural_order(name: str) -> str:
    """Returns a key that sorts q2 before q10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name)


def benchmark_rows(benchmark: Benchmark, by: str) -> pl.DataFrame:
    """Returns a row for each arm, or for each arm in each scope or question. Differences are means over questions."""
    groups: dict[str, list[str]] = {}
    for question in benchmark.questions:
        groups.setdefault({"arm": "", "scope": benchmark.gold[question].scope}.get(by, question), []).append(question)
    order = sorted(groups, key=lambda name: _SCOPES.index(name) if name in _SCOPES else len(_SCOPES))
    rows = [
        {"key": f"{arm}/{group}" if group else arm, by: group, "arm": arm} | _figures(benchmark, arm, groups[group])
        for group in order
        for arm in benchmark.arms
    ]
    return pl.DataFrame(rows, dict.fromkeys(("key", "arm", by), pl.String) | _FIGURES)


def _figures(benchmark: Benchmark, arm: str, questions: Sequence[str]) -> dict[str, Any]:
    runs, first_runs = benchmark.runs_of(arm, questions), benchmark.runs_of(benchmark.arms[0], questions)
    ours, theirs = ([_scores(run, benchmark.gold) for run in each] for each in (runs, first_runs))
    priced = [run.cost for run in runs if run.cost is not None]
    row = {
        "questions": len(runs),
        "tokens": sum(run.tokens for run in runs),
        "turns": sum(run.turns for run in runs),
        "recall_pct": fmean(scores["recall"] for scores in ours),
        "precision_pct": fmean(scores["precision"] for scores in ours),
        "leak_pct": 100 * fmean(bool(run.leaked) for run in runs),
        "leaked": " ".join(dict.fromkeys(word for run in runs for word in run.leaked)),
        "cost": sum(priced) if priced else None,
        "unpriced_turns": sum(run.unpriced_turns for run in runs),
    }
    if arm == benchmark.arms[0]:
        return row
    for score in SCORES:
        differences = [b[score] - a[score] for a, b in zip(theirs, ours, strict=True)]
        row[f"{score}_difference"] = fmean(differences)
        row[f"{score}_low"], row[f"{score}_high"] = paired_bounds(differences) or (None, None)
    before, after = sum(run.tokens for run in first_runs), sum(run.tokens for run in runs)
    return row | {"tokens_change_pct": 100 * (after - before) / before if before else None}


def _scores(run: BenchmarkRun, gold: Mapping[str, Gold]) -> dict[str, float]:
    named, wanted = run.answer or frozenset(), gold[run.question or ""].files
    right = 100 * len(named & wanted)
    precision = right / len(named) if named else 0
    return {"tokens": run.tokens, "turns": run.turns, "recall": right / len(wanted), "precision": precision}


def run_rows(benchmark: Benchmark) -> pl.DataFrame:
    """Returns a row for every run, scored or dropped."""
    runs = [*benchmark.dropped, *benchmark.scored.values()]
    runs.sort(key=lambda run: (benchmark.arms.index(run.arm), natural_order(run.question or "")))
    rows = [
        {name: getattr(run, name, None) for name in _RUNS}
        | {"key": f"{run.arm}/{run.session}", "dropped": run in benchmark.dropped, "reason": benchmark.dropped.get(run)}
        for run in runs
    ]
    return pl.DataFrame(rows, _RUNS)
