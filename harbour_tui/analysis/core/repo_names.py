"""Gives each session's repo the name that git or its remote has for it, and keys its files from the repo's top."""

from collections.abc import Sequence

import polars as pl

from harbour_tui.frames.commits import RepoHistory
from harbour_tui.frames.tables import Frames, among

_ITEM_COLUMNS = ("thing", "item")  # where a bare word is a tool or the like, even if a repo has that name too


def repo_renames(sessions: pl.DataFrame, history: RepoHistory) -> pl.DataFrame:
    """Returns a row for each session whose repo changes name. Git comes first, but not for an export's folder."""
    folders = pl.DataFrame(
        [(folder, name, history.subfolders.get(folder, "")) for folder, name in history.repos.items()],
        dict.fromkeys(("checkout", "new_name", "subfolder"), pl.String()),
        orient="row",
    )
    return (
        sessions.select(
            "sid", "remote", old_name="start_repo", checkout=pl.when(pl.col("source").is_null()).then("checkout")
        )
        .join(folders, on="checkout", how="left")
        .with_columns(pl.coalesce("new_name", "remote"), pl.col("subfolder").fill_null(""))
        .filter((pl.col("old_name") != pl.col("new_name")) | (pl.col("subfolder") != ""))
        .drop("checkout", "remote")
    )


def with_repos_renamed(frame: pl.DataFrame, changes: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    if changes.is_empty():
        return frame
    joined = frame.lazy().join(changes.lazy(), on="sid", how="left", maintain_order="left")
    return joined.with_columns(map(_renamed, columns)).select(frame.columns).collect()


def windows_spellings(frames: Frames, changes: pl.DataFrame) -> dict[str, str]:
    """Returns the spelling to use for each repo or file that Windows sessions spell in several letter cases.

    That is the spelling on a system where case matters, or else the most common.
    """
    start = pl.col("checkout").str
    on_windows = frames.sessions.filter(start.contains("^(?:[A-Z]:/|//)"), ~start.starts_with("//wsl"))["sid"]
    if on_windows.is_empty():
        return {}
    files = frames.touches.filter(pl.col("repo").is_not_null()).select("sid", "thing")
    starts = frames.sessions.select("sid", "start_repo", "ticket")
    starts = with_repos_renamed(starts, changes, ["start_repo", "ticket"])
    tickets = starts.filter(pl.col("ticket").str.contains("[@#]")).select("sid", thing="ticket")
    files = with_repos_renamed(files, changes, ["thing"])
    names = pl.concat([files, starts.select("sid", thing="start_repo"), tickets])
    counted = names.drop_nulls().group_by("thing").agg(pl.len(), only_windows=among(on_windows).all())
    best = pl.col("thing").first().over(pl.col("thing").str.to_lowercase())
    ranked = counted.sort("only_windows", "len", "thing", descending=[False, True, False]).with_columns(best=best)
    return dict(ranked.filter("only_windows", pl.col("thing") != pl.col("best")).select("thing", "best").rows())


def _renamed(column: str) -> pl.Expr:
    """Renames the repo where it stands alone, or leads `repo:path`, `repo#113`, `repo@branch` or `ticket repo#113`."""
    value, old, new = pl.col(column), pl.col("old_name"), pl.col("new_name")
    result = value if column in _ITEM_COLUMNS else pl.when(value == old).then(new).otherwise(value)
    for before, after in (
        (old + ":", new + ":" + pl.col("subfolder")),
        (old + "#", new + "#"),
        (old + "@", new + "@"),
        ("ticket " + old + "#", "ticket " + new + "#"),
    ):
        result = pl.when(value.str.starts_with(before)).then(after + value.str.strip_prefix(before)).otherwise(result)
    return result.alias(column)
