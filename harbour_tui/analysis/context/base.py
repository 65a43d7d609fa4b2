"""What a session's base is made of. The base is its first window, less the conversation in it."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset

BASE_ITEM = "system prompt and tools"


def itemised(base: pl.DataFrame, loaded: pl.LazyFrame, dataset: Dataset, sessions: pl.DataFrame) -> pl.LazyFrame:
    """Splits the base's entries into their parts, where those are known."""
    shares = _shares(dataset, sessions, base, loaded)
    split = base.lazy().join(shares.lazy(), on="sid", how="left", maintain_order="left_right")
    return split.with_columns(
        pl.col("tokens", "carried", "weight") * pl.col("share").fill_null(1), item=pl.coalesce("part", "item")
    ).select(base.columns)


def listed_size(dataset: Dataset, sessions: pl.DataFrame) -> pl.LazyFrame:
    """Returns, by `sid`, the tokens of the base's parts that its transcript has `listed`, by their bytes."""
    parts = dataset.rows_of(dataset.blocks, sessions).filter(block="base")
    return parts.group_by("sid").agg(listed=(pl.col("size") / dataset.bytes_per_token).sum())


def memory_file_at_start(dataset: Dataset, sessions: pl.DataFrame) -> pl.DataFrame:
    """Returns, by `sid`, the `repo`, `file` and `size` of its memory file on the main branch when it started.

    Of several the largest counts, since the others usually only point to it.
    """
    versions = dataset.history.memory_files
    return (
        sessions.select("sid", repo="start_repo", at="started")
        .join(versions.select("repo", "file").unique(), on="repo")
        .sort("at")
        .join_asof(versions.sort("at", maintain_order=True), on="at", by=["repo", "file"], check_sortedness=False)
        .filter(pl.col("size") > 0)
        .sort("size", "file")
        .unique("sid", keep="last")
        .select("sid", "repo", "file", "size")
    )


def _shares(dataset: Dataset, sessions: pl.DataFrame, base: pl.DataFrame, loaded: pl.LazyFrame) -> pl.DataFrame:
    """Returns each `part`'s `share` of its session's base. Parts that a transcript lists are scaled to fit it.

    A memory file that the transcript shows as `loaded` is an item of its own, and so no part of the base.
    """
    parts = dataset.rows_of(dataset.blocks, sessions).filter(block="base")
    listed = parts.select("sid", part="item", share=pl.col("size") / pl.col("size").sum().over("sid")).collect()
    if dataset.history.memory_files.is_empty():
        return listed
    older = base.filter(pl.col("tokens") > 0, enters=1).select("sid", base="tokens").join(listed, on="sid", how="anti")
    files = memory_file_at_start(dataset, sessions).with_columns(item=pl.format("{}:{}", "repo", "file"))
    memory = older.join(files.join(loaded.collect(), on=["sid", "item"], how="anti"), on="sid").select(
        "sid",
        part=pl.format("memory file {}:{}", "repo", "file"),
        share=(pl.col("size") / dataset.bytes_per_token / pl.col("base")).clip(0, 1),
    )
    return pl.concat([listed, memory, memory.with_columns(part=pl.lit(BASE_ITEM), share=1 - pl.col("share"))])
