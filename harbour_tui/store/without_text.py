"""Takes out of an export all that a person or a model typed. Repo paths, ticket ids and programs' names stay."""

import polars as pl

from harbour_tui.facts.rows import NO_TEXT
from harbour_tui.frames.tables import among
from harbour_tui.store.parquet import Tables

_OUR_ITEMS = ("edit results", "failed reads", "fetched prompts", "shell housekeeping", "subagents' reports")
_PROGRAM = r"^([a-z_][\w.+-]{0,40})(?: |$)"  # not a path, nor a request like `GET /issues`


def without_text(tables: Tables) -> Tables:
    sessions, touches, item = tables["sessions"], tables["touches"], pl.col("item")
    known = touches.filter(pl.col("repo").is_not_null() | (pl.col("kind") == "ticket"))["thing"]
    repos = pl.concat([touches["repo"], sessions["start_repo"]]).drop_nulls().unique()
    in_a_repo = item.str.split(":").list.first().is_in(repos.implode()) & item.str.contains(":", literal=True)
    is_shell = pl.col("tool_kind") == "shell"
    program = pl.when(is_shell).then(pl.col("program").str.extract(_PROGRAM)).otherwise(pl.col("program"))
    calls = tables["calls"].with_columns(program=program)
    kept_item = pl.when(among(known, "item") | in_a_repo | item.is_in(_OUR_ITEMS)).then(item)
    names_a_file = pl.col("block").is_in(["memory", "other"]) & ~in_a_repo
    # What else was read keeps a made-up name, by which a repeat is still known.
    thing = (
        pl.when(among(known, "thing"))
        .then("thing")
        .otherwise(pl.format("{} {}", "kind", pl.col("thing").rank("dense")))
    )
    return tables | {
        "sessions": sessions.with_columns(title=pl.lit(NO_TEXT)),
        "beats": tables["beats"].with_columns(title=pl.lit(NO_TEXT)),
        "calls": calls.with_columns(
            command=pl.lit(""),
            summary=pl.when(in_a_repo)
            .then(item.str.splitn(":", 2).struct[1])
            .when(is_shell)
            .then("program")
            .fill_null(""),
            item=pl.coalesce(kept_item, pl.when(is_shell).then("program"), "tool"),
        ),
        "touches": touches.with_columns(thing=thing),
        "blocks": tables["blocks"].with_columns(
            text=pl.lit(None, pl.String), item=pl.when(names_a_file).then("block").otherwise(item)
        ),
    }
