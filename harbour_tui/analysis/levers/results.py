"""`large-results`: the files that are read whole and the commands that print a lot, session after session."""

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.levers.estimates import Estimate, figures, gains
from harbour_tui.analysis.levers.findings import MEMORY_FILE, Finding, Survey
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS
from harbour_tui.analysis.replay.changes import AT_MOST, CapResults
from harbour_tui.text.numbers import counted, file_size, tokens

_LARGE = 20_000  # bytes
_EXCERPT = 2_000  # tokens
_MOST_NAMED = 5


def large_results(survey: Survey) -> Estimate:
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
        reads, sessions = figures(large, is_read.sum(), pl.col("sid").n_unique())
        return (
            f"{counted(sessions, 'session')} carried {counted(large.height, 'result')} of over {file_size(_LARGE)}, "
            f"{reads:,} of them from reading a file. The bound cuts each to {tokens(_EXCERPT)}."
        )

    findings = []
    for row in named.iter_rows(named=True):
        item, change = row["item"], CapResults(_EXCERPT, over, row["item"])
        if survey.matters(savings := survey.replay.savings([change])):
            seen = (
                f"It put over {file_size(_LARGE)} in the window {counted(row['times'], 'time')} in "
                f"{counted(row['sessions'], 'session')}, {file_size(row['size'])} at the median. "
                "Later turns paid to carry it."
            )
            title, advice = _worded(item, row["is_file"])
            findings.append(Finding("large-results", item, title, seen, advice, AT_MOST, savings, change))
    return Estimate(
        gains(lambda: survey.replay.savings([CapResults(_EXCERPT, over)])),
        evidence,
        f"No result was larger than {file_size(_LARGE)}.",
        findings,
    )


def _worded(item: str, is_file: bool) -> tuple[str, Advice]:
    if is_file:
        repo, _, path = item.partition(":")
        file = f"{path} in the repo {repo}" if path and len(repo) > 1 else item  # one letter is a Windows drive
        title = f"Read less of {'/'.join((path or item).split('/')[-2:])}"
        action = f"Split {file}, or say in {MEMORY_FILE} to search it and read only the lines needed."
    else:
        title = f"Make `{item}` print less"
        action = f"Say in {MEMORY_FILE} to narrow `{item}`, or to send its output to a file and read the end."
    return title, Advice(action, "Revert that commit.")
