"""How lines became turns, and what makes a total less than whole."""

from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_SUBAGENT, TURN_COUNT, count_where, total
from harbour_tui.frames.tables import among

# For a turn that has no line of its own, what it is.
_LINELESS = (
    pl.when(pl.col("side_call").is_in(["advisor", "attempt", "unshown"]))
    .then("side_call")
    .when(pl.col("basis") == "progress")
    .then("basis")
)


class CountAndTokens(NamedTuple):
    number: int
    tokens: int


class LineCounts(NamedTuple):
    """Holds that with_usage - repeats = responses, and responses - copies + lineless + kept + exported = turns."""

    lines: int
    with_usage: CountAndTokens
    repeats: CountAndTokens  # further lines of a response
    responses: CountAndTokens
    copies: CountAndTokens  # responses that another file holds too
    lineless: dict[str, CountAndTokens]  # by kind
    kept: CountAndTokens  # in the store, and no longer in a transcript
    exported: CountAndTokens
    turns: CountAndTokens


def line_counts(dataset: Dataset, files: pl.DataFrame) -> LineCounts:
    """Reconciles the lines of the `files` on disk with the dataset's turns."""
    lines, usage_lines, line_tokens, *in_files = (
        int(files[column].sum()) for column in ("lines", "usage_lines", "line_tokens", "responses", "response_tokens")
    )
    with_usage, responses = CountAndTokens(usage_lines, line_tokens), CountAndTokens(*in_files)
    turns = dataset.turns.select("sid", "side_call", "basis", "tokens")
    from_export = among(dataset.sessions.filter(pl.col("source").is_not_null())["sid"])
    exported, local = _count(turns.filter(from_export)), turns.filter(~from_export)
    kinds = local.group_by(_LINELESS).agg(TURN_COUNT, total("tokens")).drop_nulls()
    lineless = {kind: CountAndTokens(*count) for kind, *count in kinds.rows()}
    lacking = _surplus(dataset, files).filter(pl.col("surplus") < 0, ~from_export)
    kept = CountAndTokens(-int(lacking["surplus"].sum()), -int(lacking["surplus_tokens"].sum()))
    copies = _minus(responses, _minus(_count(local.filter(_LINELESS.is_null())), kept))
    repeats = _minus(with_usage, responses)
    return LineCounts(lines, with_usage, repeats, responses, copies, lineless, kept, exported, _count(turns))


def copied_responses(dataset: Dataset, files: pl.DataFrame) -> pl.DataFrame:
    """Returns each main transcript's `path`, and how many `copies` its session's files hold, most first."""
    found = _surplus(dataset, files).filter(pl.col("surplus") > 0)
    return found.select("path", copies="surplus").sort("copies", "path", descending=[True, False])


def _surplus(dataset: Dataset, files: pl.DataFrame) -> pl.DataFrame:
    """Returns how many more responses each session's files hold than it has turns."""
    held = files.group_by("sid").agg(pl.col("responses", "response_tokens").sum(), path=pl.col("main_path").first())
    owned = dataset.turns.filter(_LINELESS.is_null()).group_by("sid").agg(TURN_COUNT, total("tokens"))
    return (
        held.join(owned, on="sid", how="full", coalesce=True)
        .fill_null(0)
        .with_columns(
            surplus=pl.col("responses") - pl.col("turns"), surplus_tokens=pl.col("response_tokens") - pl.col("tokens")
        )
    )


def _count(turns: pl.DataFrame) -> CountAndTokens:
    return CountAndTokens(turns.height, int(turns["tokens"].sum()))


def _minus(whole: CountAndTokens, part: CountAndTokens) -> CountAndTokens:
    return CountAndTokens(whole.number - part.number, whole.tokens - part.tokens)


def by_fleet(dataset: Dataset) -> pl.DataFrame:
    turns = dataset.turns.group_by("sid").agg(TURN_COUNT, in_subagents=count_where(IS_SUBAGENT))
    return (
        dataset.sessions.select("sid", "fleet")
        .join(turns, on="sid", how="left")
        .group_by("fleet")
        .agg(pl.len().alias("sessions"), pl.col("turns", "in_subagents").sum())
        .sort("sessions", "fleet", descending=[True, False])
    )


def by_version(dataset: Dataset) -> pl.DataFrame:
    """Counts sessions and turns by agent and by the version that began each session, which an export lacks."""
    versions = dataset.frames.files.group_by("sid").agg(pl.col("version").first())
    turns = dataset.turns.group_by("sid").agg(TURN_COUNT, unfinished=count_where(~pl.col("finished")))
    return (
        dataset.sessions.select("sid", "agent_name")
        .join(versions, on="sid", how="left")
        .join(turns, on="sid", how="left")
        .group_by("agent_name", pl.col("version").fill_null(""))
        .agg(pl.len().alias("sessions"), pl.col("turns", "unfinished").sum())
        .sort("agent_name", pl.col("version").str.extract_all(r"[0-9]{1,9}").cast(pl.List(pl.Int64)), "version")
    )


def unpriced_models(dataset: Dataset) -> pl.DataFrame:
    """Returns each `model` with turns that have no price, and each `service_tier` that those used."""
    turns = dataset.turns.filter(pl.col("cost").is_null())
    return turns.group_by("model").agg(TURN_COUNT, total("tokens"), pl.col("service_tier").unique()).sort("model")


def ignored_lines(files: pl.DataFrame) -> pl.DataFrame:
    """Returns the `lines` of each `type` that holds nothing we count, most first."""
    return (
        files.select(pl.col("passed_over").explode().struct.unnest())
        .drop_nulls()
        .group_by("type")
        .agg(pl.col("lines").cast(pl.Int64).sum())
        .sort("lines", "type", descending=[True, False])
    )
