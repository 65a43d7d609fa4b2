"""Every line that holds a usage, read afresh from the files of a snapshot."""

import polars as pl

from harbour_tui.agents.agent import FileStamp, SessionFiles
from harbour_tui.agents.registry import AGENTS
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.engine.workers import read_sessions, read_usage_lines
from harbour_tui.frames.tables import TIME

_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("name", "model"), pl.String()),
        **dict.fromkeys(("number", "at", "input", "output", "cache_read", "cache_write"), pl.Int64()),
    }
)


def usage_lines(snapshot: Snapshot) -> pl.DataFrame:
    """Returns a row for each line that holds a usage. Its `name` is the id of the line's response."""
    files = _files(snapshot)
    stamps = files.select("agent", "path", "size", "mtime_ns").rows()
    each = [SessionFiles(agent, path, (FileStamp(path, size, mtime_ns),)) for agent, path, size, mtime_ns in stamps]
    parts, counts = [_SCHEMA.to_frame()], list[int]()
    for _, by_file in read_sessions(each, read_usage_lines):
        parts.append(pl.DataFrame([row for rows in by_file for row in rows], _SCHEMA, orient="row"))
        counts += map(len, by_file)
    of_line = pl.Series([number for number, count in enumerate(counts) for _ in range(count)], dtype=pl.UInt32)
    at = pl.when(pl.col("at") != 0).then("at").otherwise(pl.col("mtime_ns") // 1000)
    return (
        pl.concat(parts, rechunk=True)
        .hstack(files.select("agent", "file", "lines", "mtime_ns")[of_line])
        .filter(pl.col("number") <= pl.col("lines"))  # a live file has grown since the snapshot
        .with_columns(at.cast(TIME).alias("at"))
        .drop("number", "lines", "mtime_ns")
    )


def _files(snapshot: Snapshot) -> pl.DataFrame:
    """Returns a row for each numbered `file` and each `agent` whose it may be."""
    owners = snapshot.dataset.sessions.select("sid", "agent_name")
    files = snapshot.files.filter(pl.col("usage_lines") > 0).with_row_index("file")
    return (
        files.join(owners, on="sid", how="left", maintain_order="left")
        .join(pl.DataFrame({"agent": list(AGENTS)}), how="cross", maintain_order="left_right")
        # A second copy of a session has its files' rows, but no row of its own to say whose it is.
        .filter(pl.col("agent_name").fill_null(pl.col("agent")) == pl.col("agent"))
    )
