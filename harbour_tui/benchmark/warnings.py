"""The ways in which a benchmark's arms are not comparable, or its scores are less than they seem."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import combinations

from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS
from harbour_tui.benchmark.scoring import Benchmark, BenchmarkRun, natural_order
from harbour_tui.text.numbers import name_list

_MOST_NAMED = 5


def benchmark_warnings(benchmark: Benchmark) -> Iterator[str]:
    yield from _question_sets(benchmark)
    if listing := _differing(benchmark, lambda run: run.models):
        yield f"The arms are not comparable, as their models differ: {listing}."
    if listing := _differing(benchmark, lambda run: {run.version} - {""}):
        yield f"The arms ran on different versions of the agent, whose own prompt changes: {listing}."
    for first, second in combinations(benchmark.arms, 2):
        if any(a.session == b.session for a, b in zip(*map(benchmark.runs_of, (first, second)), strict=True)):
            yield f"{first} and {second} hold the same runs. Give each arm a folder of its own."
    for arm in benchmark.arms:
        yield from _arm_warnings(benchmark, arm)
    if 0 < len(benchmark.questions) < FEWEST_OBSERVATIONS:
        yield f"An interval takes {FEWEST_OBSERVATIONS} paired questions, and there are {len(benchmark.questions)}."


def _question_sets(benchmark: Benchmark) -> Iterator[str]:
    asked = {run.question for run in (*benchmark.dropped, *benchmark.scored.values()) if run.question}
    if unknown := asked - benchmark.gold.keys():
        yield f"Not in the gold file, so left out: {_named(unknown)}."
    if unasked := benchmark.gold.keys() - asked:
        yield f"In the gold file, but run by no arm: {_named(unasked)}."
    if unpaired := (asked & benchmark.gold.keys()) - set(benchmark.questions):
        yield f"Not scored in every arm, so left out of them all: {_named(unpaired)}."
    files = {file for question in benchmark.questions for file in benchmark.gold[question].files}
    if unmatchable := {file for file in files if "." not in file or " " in file}:
        yield f"No answer can match a gold path with a space or with no dot: {_named(unmatchable)}."


def _arm_warnings(benchmark: Benchmark, arm: str) -> Iterator[str]:
    runs = benchmark.runs_of(arm)

    def questions_where(condition: Callable[[BenchmarkRun], object]) -> str:
        return _named([run.question or "" for run in runs if condition(run)])

    if named := questions_where(lambda run: run.compactions):
        yield f"The arms are not comparable, as {arm} compacted its context in {named}."
    if named := questions_where(lambda run: run.prompts > 1):
        yield f"{arm} was given more than one prompt in {named}, where each question should have a fresh session."
    if named := questions_where(lambda run: run.ignored_lines):
        yield f"In {arm}, answer lines that are not bare paths were ignored: {named}."
    if named := questions_where(lambda run: run.answer and not run.answer & benchmark.gold[run.question or ""].files):
        rooted = (path.lower() for run in runs for path in run.answer or ())
        wanted = tuple(f"/{file.lower()}" for run in runs for file in benchmark.gold[run.question or ""].files)
        if any(f"/{path}".endswith(wanted) and f"/{path}" not in wanted for path in rooted):
            yield f"In {arm}, answers seem to start from another folder than the gold paths, and score 0: {named}."
    lost = sum(run.tokens for run in benchmark.dropped if run.arm == arm)
    if runs and lost:
        share = lost / (lost + sum(run.tokens for run in runs))
        yield f"Dropped runs hold {share:.0%} of the tokens that {arm} spent, and are in none of its figures."
    if 1 < (folders := len({run.folder for run in runs})) < len(runs):
        yield f"The runs of {arm} come from {folders} folders. Check that none is an archive of an older experiment."
    if arm == benchmark.arms[0] and questions_where(lambda run: run.leaked):
        yield f"The model seems to remember this repo, which makes {arm} cheaper and a tool's saving look smaller."


def _differing(benchmark: Benchmark, values: Callable[[BenchmarkRun], Iterable[str]]) -> str:
    found = {arm: {value for run in benchmark.runs_of(arm) for value in values(run)} for arm in benchmark.arms}
    if all(own == found[benchmark.arms[0]] for own in found.values()):
        return ""
    return "; ".join(f"{arm} {_named(own) or 'unknown'}" for arm, own in found.items())


def _named(names: Collection[str]) -> str:
    return name_list(sorted(names, key=natural_order), _MOST_NAMED)
