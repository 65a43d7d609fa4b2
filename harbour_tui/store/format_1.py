"""Brings the tables that the first release wrote, in a store or an export, up to date.

That release read only Claude Code. Any table may be missing, and tables that are up to date come through unchanged.
"""

import re
from collections.abc import Mapping

import polars as pl

from harbour_tui.agents.calls.inputs import CONNECTOR_TOOL
from harbour_tui.agents.claude_code.agent import ClaudeCode
from harbour_tui.agents.claude_code.reading import responses
from harbour_tui.agents.claude_code.tools import kind_of
from harbour_tui.agents.records import LONG_CACHE, SHORT_CACHE
from harbour_tui.shell.paths import person_in
from harbour_tui.store.lists import as_lists
from harbour_tui.store.parquet import Tables
from harbour_tui.text.masking import MASK, mask, masked_command

_FREE_TEXT = {  # the columns that hold what a person or a model typed
    "sessions": ("title", "role", "ticket"),
    "beats": ("title", "ticket"),
    "turns": ("ticket",),
    "calls": ("command", "summary", "item"),
    "touches": ("thing", "ticket"),
    "blocks": ("item", "text", "offers"),
}
_WORD = re.compile(r"[^\W_]{4,}")
_OUR_WORDS = "edit results failed reads fetched prompts shell housekeeping inline instructions POST"


def upgraded(tables: Tables) -> Tables:
    if "sessions" in tables and "reader_version" in tables["sessions"].columns:
        return tables
    tables = {table: _masked(frame, _FREE_TEXT.get(table, ())) for table, frame in tables.items()}
    if "calls" in tables:
        tables |= _without_expanded_secrets(tables)
    tables = {table: as_lists(frame).with_columns(**_derived(table, frame)) for table, frame in tables.items()}
    if "files" in tables and "turns" in tables:
        tables["files"] = _with_shrank(tables["files"], tables["turns"])
    return tables


def _derived(table: str, frame: pl.DataFrame) -> dict[str, pl.Expr]:
    """Returns the columns that the first release did not write, and that follow from those it did."""
    columns = {}
    if table == "sessions":
        columns = {"reader_version": pl.lit(1), "agent_name": pl.lit(ClaudeCode.name)}
        people = {start: person_in(start) for start in frame["checkout"].unique()}
        columns["person"] = pl.col("checkout").replace_strict(people, default=None, return_dtype=pl.String)
    elif table == "turns":
        thread, long = pl.col("thread"), pl.col("cache_write_1h") > 0
        advisor = pl.when(thread.str.contains(responses.ADVISOR)).then(pl.lit("advisor"))
        columns = {
            "cache_seconds": pl.when(long).then(LONG_CACHE).when(pl.col("cache_write") > 0).then(SHORT_CACHE),
            "window": pl.sum_horizontal("input", "cache_read", "cache_write"),
            "side_call": advisor.when(thread.str.starts_with(responses.COMPACTOR)).then(pl.lit("compaction")),
        }
    elif table == "calls":
        kinds = {tool: kind_of(tool) for tool in frame["tool"].unique()}
        columns = {
            "tool_kind": pl.col("tool").replace(kinds),
            "connector": pl.col("tool").str.extract(f"^{CONNECTOR_TOOL.pattern}"),
        }
    return {name: column for name, column in columns.items() if name not in frame.columns}


def _masked(frame: pl.DataFrame, columns: tuple[str, ...]) -> pl.DataFrame:
    for column in columns:
        if column in frame.columns and frame.schema[column] == pl.String:
            texts = frame[column].drop_nulls().unique()
            hide = masked_command if column == "command" else mask
            if changed := {text: masked for text in texts if (masked := hide(text)) != text}:
                frame = frame.with_columns(pl.col(column).replace(changed))
    return frame


def _without_expanded_secrets(tables: Mapping[str, pl.DataFrame]) -> Tables:
    """Masks the secrets that the first release let from a command into the names of its files and requests.

    The value is gone from the command, so whatever such a name holds that the command does not is taken for it.
    """
    calls = tables["calls"]
    with_secret = calls.filter(pl.col("command").str.contains(MASK))
    known = dict(with_secret.select("key", pl.concat_str("command", "cwd", pl.lit(_OUR_WORDS), separator=" ")).rows())

    def hidden(key: str, name: str) -> str:
        if name.startswith("ticket "):  # its id may have come from the result
            return name
        repo, colon, path = name.partition(":") if re.match(r"[\w.-]+:", name) else ("", "", name)
        return repo + colon + _WORD.sub(lambda word: word[0] if word[0] in known[key] else MASK, path)

    def scrubbed(frame: pl.DataFrame, key: str, *columns: str) -> pl.DataFrame:
        for column in columns if known else ():
            names = (hidden(call, name) if call in known else name for call, name in frame.select(key, column).rows())
            frame = frame.with_columns(pl.Series(column, list(names), pl.String))
        return frame

    touches = {"touches": scrubbed(tables["touches"], "call", "thing")} if "touches" in tables else {}
    return {"calls": scrubbed(calls, "key", "item", "summary"), **touches}


def _with_shrank(files: pl.DataFrame, turns: pl.DataFrame) -> pl.DataFrame:
    """Marks the sessions whose turns are not the responses in their files, which may have lost some."""
    held = turns.filter(~pl.col("key").str.contains(responses.ADVISOR)).group_by("sid").len("held")
    shrank = pl.col("held").fill_null(0) != pl.col("responses").sum().over("sid")
    return files.join(held, on="sid", how="left", maintain_order="left").with_columns(shrank=shrank).drop("held")
