"""`large-results`: the files that are read whole and the commands that print a lot, session after session."""

import re

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_from_savings
from harbour_tui.analysis.levers.findings import MEMORY_FILE, Finding, Survey
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS
from harbour_tui.analysis.replay.changes import AT_MOST, CapResults
from harbour_tui.text.numbers import counted, file_size, tokens

_LARGE = 20_000  # bytes
_LEAST_OF_A_READ = 0.7  # that is the file's own text, and not its line numbers
_EXCERPT = 2_000  # tokens
_MOST_NAMED = 5
_SPARINGLY = re.compile(r"(?i)\b(?:search|grep|narrow|tail|offset|only the lines|whole|in full|in parts|to a file)\b")


def large_results(survey: Survey) -> LeverEstimate:
    over = round(_LARGE / survey.selection.dataset.usual_bytes_per_token(survey.selection.sessions))
    calls = survey.selection.whole.calls.filter(IS_MAIN, pl.col("size") > _LARGE, pl.col("resends") > 0)
    large = calls.select("sid", "item", "size", "resends", "call_class", "tool_kind", "program").collect()
    is_read = pl.col("call_class") == "read"
    is_command = (pl.col("tool_kind") == "shell") & pl.col("item").str.starts_with(pl.col("program"))
    named = (
        large.filter(is_read | is_command)
        .group_by("item")
        .agg(
            pl.col("size").median(),
            "sid",
            times=pl.len(),
            sessions=pl.col("sid").n_unique(),
            carried=(pl.col("size") * pl.col("resends")).sum(),
            is_file=is_read.any(),
        )
        .filter(pl.col("sessions") >= FEWEST_SESSIONS)
        .sort("carried", "item", descending=[True, False])
        .head(_MOST_NAMED)
    )

    def evidence() -> str:
        reads, sessions = aggregates(large, is_read.sum(), pl.col("sid").n_unique())
        return (
            f"{counted(sessions, 'session')} carried {counted(large.height, 'result')} of over {file_size(_LARGE)}, "
            f"{reads:,} of them from reading a file. The bound cuts each to {tokens(_EXCERPT)}."
        )

    files: list[Finding] = []
    commands: list[Finding] = []
    for row in named.iter_rows(named=True):
        item, change = row["item"], CapResults(_EXCERPT, over, row["item"])
        if not _is_done(survey, item, row["sid"]) and survey.is_worth_listing(
            savings := survey.replay.savings([change])
        ):
            seen = (
                f"It put over {file_size(_LARGE)} in the window {counted(row['times'], 'time')} in "
                f"{counted(row['sessions'], 'session')}, {file_size(row['size'])} at the median. "
                "Later turns paid to carry it."
            )
            title, advice = _title_and_advice([item], row["is_file"])
            found = Finding("large-results", item, title, seen, advice, AT_MOST, savings, change)
            (files if row["is_file"] else commands).extend(survey.still_to_do([found]))
    findings = [_merged(survey, parts, parts is files) for parts in (files, commands) if parts]
    return LeverEstimate(
        bounds_from_savings(lambda: survey.replay.savings([CapResults(_EXCERPT, over)])),
        evidence,
        f"No result was larger than {file_size(_LARGE)}.",
        findings,
    )


def _is_done(survey: Survey, item: str, sids: list[int]) -> bool:
    """Returns whether the file has been split or removed since, or the memory file says to read less of it."""
    name = _split(item)[1].rpartition("/")[2]
    is_small = survey.selection.dataset.history.sizes.get(item, _LARGE) < _LARGE * _LEAST_OF_A_READ
    return is_small or survey.is_in_memory_file(sids, lambda words: name in words and _SPARINGLY.search(words))


def _merged(survey: Survey, parts: list[Finding], is_file: bool) -> Finding:
    title, advice = _title_and_advice([part.target for part in parts], is_file)
    each = ", ".join(f"{_short(part.target) if is_file else part.target} {survey.gain_text(part)}" for part in parts)
    evidence = (
        f"Each put over {file_size(_LARGE)} in the window in {FEWEST_SESSIONS} sessions or more, and later turns paid "
        f"to carry it. At most: {each}."
    )
    return survey.merged(parts, "files" if is_file else "commands", title, evidence, advice)


def _title_and_advice(items: list[str], is_file: bool) -> tuple[str, Advice]:
    more, it = (f" and {len(items) - 1} more", "them") if len(items) > 1 else ("", "it")
    if is_file:
        title = f"Read less of {_short(items[0])}{more}"
        action = f"Split {_in_repos(items)}, or say in {MEMORY_FILE} to search {it} and read only the lines needed."
    else:
        title, quoted = f"Make `{items[0]}`{more} print less", ", ".join(f"`{item}`" for item in items)
        action = f"Say in {MEMORY_FILE} to narrow {quoted}, or to send the output to a file and read the end."
    return title, Advice(action, "Revert that commit.")


def _split(item: str) -> tuple[str, str]:
    """Returns a file's repo, if it has one, and its path. One letter is a Windows drive."""
    repo, _, path = item.partition(":")
    return (repo, path) if path and len(repo) > 1 else ("", item)


def _short(item: str) -> str:
    return "/".join(_split(item)[1].split("/")[-2:])


def _in_repos(items: list[str]) -> str:
    paths: dict[str, list[str]] = {}
    for repo, path in map(_split, items):
        paths.setdefault(repo, []).append(path)
    return " and ".join(", ".join(its) + (f" in the repo {repo}" if repo else "") for repo, its in paths.items())
