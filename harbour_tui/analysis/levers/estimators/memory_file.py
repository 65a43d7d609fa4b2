"""`memory-file`: what carrying a repo's CLAUDE.md or AGENTS.md costs, and how it has grown."""

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.recent import RECENT_PERIOD
from harbour_tui.analysis.levers.estimates import LeverEstimate, bounds_from_savings
from harbour_tui.analysis.levers.findings import Finding, Survey
from harbour_tui.analysis.replay.changes import AT_MOST, Target, TrimMemory
from harbour_tui.text.numbers import amount_in_words, counted, file_size

_LEAST_GROWTH = 1.25
_LARGE = 10_000  # bytes


def memory_file(survey: Survey) -> LeverEstimate:
    sized = survey.replay.memory_files.join(survey.selection.sessions.select("sid", "started"), on="sid")
    files = sized.sort("started", "sid").partition_by("repo", "file")
    carrying = survey.replay.savings([TrimMemory(file, 0) for file in sized["file"].unique()])
    unknown = survey.selection.dataset.history.memory_files.is_empty()
    return LeverEstimate(
        bounds_from_savings(lambda: carrying),
        lambda: " ".join(_growth(own) for own in sorted(files, key=len, reverse=True)[:3]),
        "No memory file's size is known. Give a checkout with --checkout."
        if unknown
        else "No session started with a memory file.",
        [found for own in files if (found := _finding(survey, own, carrying.join(own, on="sid", how="semi")))],
    )


def _growth(own: pl.DataFrame) -> str:
    first, last = file_size(own["size"][0]), file_size(own["size"][-1])
    size = f"was {last}" if first == last else f"went from {first} to {last}"
    return f"{own['file'][0]} in {own['repo'][0]} {size} over {counted(own.height, 'session')}."


def _finding(survey: Survey, own: pl.DataFrame, carrying: pl.DataFrame) -> Finding | None:
    """Returns a finding that aims at a size which sessions once made do with, unless the file has just been cut."""
    repo, file, first = own["repo"][0], own["file"][0], own["size"][0]
    versions = survey.selection.dataset.history.memory_files.filter(repo=repo, file=file).sort("at")
    earlier = (versions["at"] < own["started"][-1] - RECENT_PERIOD).sum()
    sizes = versions["size"].to_list()[max(0, int(earlier) - 1) :]
    last = sizes[-1]
    if last < _LARGE or max(*sizes, *own["size"]) >= last * _LEAST_GROWTH:
        return None
    grew = last >= first * _LEAST_GROWTH
    keep = max(first, _LARGE // 2) if grew else _LARGE // 2
    change = TrimMemory(file, keep, target=Target(repo=repo))
    if not survey.is_worth_listing(savings := survey.replay.savings([change])):
        return None
    advice = Advice(
        f"Cut {file} in {repo} to {file_size(keep)}. Move what few tasks need into files that it names.",
        "Revert that commit.",
    )
    title = f"{file} in {repo} " + (f"grew from {file_size(first)} to " if grew else "is ") + file_size(last)
    evidence = (
        f"{_growth(own)} Carrying all of it cost {amount_in_words(survey.gain(carrying), survey.ranking_measure)}."
    )
    return Finding("memory-file", f"{repo}:{file}", title, evidence, advice, AT_MOST, savings, change)
