"""`harbour-tui benchmark`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.options import USER_PATH, Options, format_option, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, terminal_width, warn
from harbour_tui.errors import BadUsageError, UserError

if TYPE_CHECKING:
    from harbour_tui.benchmark.scoring import Benchmark, BenchmarkRun


@click.command(
    epilog="""Each run is a fresh session whose prompt names its answer file, benchmark_output/<question>.txt. An arm's
PATH is searched for transcripts and answer files; a missing answer is rebuilt from the transcript. The other arms are
held against the first, so name the one without the tool first.

\b
Examples:
  harbour-tui benchmark --demo
  harbour-tui benchmark --arm plain=runs/plain --arm indexed=runs/indexed --gold ground_truth.json
  harbour-tui benchmark --demo --by question --format csv"""
)
@click.option("--arm", "arms", metavar="NAME=PATH", multiple=True, help="An arm. Repeat a NAME for more folders.")
@click.option("--gold", metavar="FILE", type=USER_PATH, help="The ground_truth.json.")
@click.option(
    "--by",
    type=click.Choice(("arm", "scope", "question", "run"), case_sensitive=False),
    help="What a row is. Default: every table, or in the other formats a row an arm.",
)
@format_option
@shared_options
def benchmark(options: Options, arms: tuple[str, ...], gold: Path | None, by: str | None, form: str) -> None:
    """Score a file-finding experiment, as coldbench does."""
    folders = _folders(arms)
    if options.demo:
        if arms:
            raise BadUsageError("--demo brings its own arms, so it takes no --arm.")
        from harbour_tui.engine.demo import sample_arms

        folders = {name: (path,) for name, path in sample_arms().items()}
        gold = gold or folders["baseline"][0].with_name("ground_truth.json")
    if len(folders) < 2:
        raise BadUsageError("Give two or more arms, like --arm plain=PATH --arm tool=PATH, or try --demo.")
    if gold is None:
        raise BadUsageError("Give --gold FILE, the experiment's ground_truth.json.")
    from harbour_tui.benchmark.ground_truth import read_gold
    from harbour_tui.benchmark.scoring import pair

    answers = read_gold(gold)
    _print(pair({name: _runs(options, name, paths) for name, paths in folders.items()}, answers), by, form)


def _folders(arms: tuple[str, ...]) -> dict[str, tuple[Path, ...]]:
    folders: dict[str, tuple[Path, ...]] = {}
    for arm in arms:
        name, _, path = arm.partition("=")
        if not name.strip() or not path:
            raise BadUsageError(f"--arm {arm}: write it as NAME=PATH, like --arm plain=runs/plain.")
        folders[name.strip()] = (*folders.get(name.strip(), ()), Path(path))
    return folders


def _runs(options: Options, arm: str, paths: tuple[Path, ...]) -> list["BenchmarkRun"]:
    from harbour_tui.benchmark.runs import read_runs

    # A run is scored from its full text, which the store does not keep.
    own = replace(options, paths=paths, demo=False, no_store=True)
    with own.inputs() as inputs:
        runs = read_runs(arm, load_and_warn(own, inputs, git=False), options.query)
    if not runs:
        raise UserError(f"The arm {arm} has no runs. Its PATH must hold its transcripts, which are .jsonl files.")
    return runs


def _print(result: "Benchmark", by: str | None, form: str) -> None:
    from harbour_tui.benchmark.scoring import benchmark_rows, run_rows
    from harbour_tui.benchmark.warnings import benchmark_warnings
    from harbour_tui.reports.benchmark import benchmark_table, dropped_lines

    warnings, has_rows = list(benchmark_warnings(result)), result.questions or by == "run"
    if has_rows and form == "table":
        print(benchmark_table(result, by, terminal_width()), flush=True)
    elif by == "run":
        print_rows(run_rows(result), form)
    else:
        warnings[:0] = dropped_lines(result)
        if has_rows:
            print_rows(benchmark_rows(result, by or "arm"), form)
    for warning in warnings:
        warn(warning)
    if not has_rows:
        raise UserError("No question was answered in every arm, so there is nothing to score.")
