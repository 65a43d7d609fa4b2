"""The segments that were set aside as damaged. They are kept for mending by hand, but never to keep a secret."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl

from harbour_tui.facts.rows import FileRow, SessionFacts, SessionRow
from harbour_tui.frames.tables import SCHEMAS, Frames
from harbour_tui.store.files import OWNER_FOLDER
from harbour_tui.store.parquet import Tables, conformed
from harbour_tui.store.segments import Segment, publish, readable_tables, remove_folder, write_draft

_FOLDER = "damaged"


def parts(store: Path) -> list[Path]:
    return sorted(part for part in store.glob(f"{_FOLDER}/*") if part.is_dir())


def set_aside(segment: Segment) -> Path:
    (segment.store / _FOLDER).mkdir(OWNER_FOLDER, exist_ok=True)
    return segment.folder.rename(segment.store / _FOLDER / segment.folder.name)


def salvaged(tables: Tables) -> Frames:
    """Makes frames of what is left. Sessions that lost a table lose their stamps too, and so are read again."""
    frames = conformed(tables)
    if tables.keys() >= SCHEMAS.keys():
        return frames
    if "sessions" in tables:
        unread = (
            SessionFacts(sid, [FileRow.unread(path, path)])
            for sid, path in frames.sessions.select("sid", "path").rows()
        )
        return replace(frames, files=Frames.from_facts(unread).files)
    # Only the names of its files are left to say whose rows these are.
    places = frames.files.unique("sid").select("sid", "main_path", pl.col("mtime_ns") // 1000)
    named = []
    for sid, path, at in places.rows():
        session = SessionRow(Path(path).name.partition(".")[0], path, "", "", None, None, "", "", at, at, at, 0, "")
        named.append(SessionFacts(sid, sessions=[session]))
    return replace(frames, sessions=Frames.from_facts(named).sessions)


def salvaged_parts(store: Path) -> list[Frames]:
    return [salvaged(readable_tables(part)) for part in parts(store)]


def forget(store: Path, sids: Collection[int], sessions: Collection[str]) -> None:
    """Takes the sessions out of each part. A table that cannot be read goes whole, as no row can be taken out."""
    for part in parts(store):
        tables = readable_tables(part)
        held = salvaged(tables)
        theirs = held.sids() & set(sids) | held.sids_named(sessions)
        if not held.sids() - theirs:
            remove_folder(store, part)
        elif theirs:
            _replace(store, part, {table: getattr(held.without(theirs), table) for table in tables})


def mask_again(store: Path) -> None:
    """Rewrites each part, which masks its format 1 tables. One that cannot be read cannot be masked, and goes."""
    for part in parts(store):
        _replace(store, part, readable_tables(part))


def _replace(store: Path, part: Path, tables: Tables) -> None:
    """Puts a new part in place, and only then removes the old one."""
    number = part.name.partition("-")[0]
    draft = write_draft(store, tables)
    publish(draft, part.with_name(f"{number}-{draft.name[-8:]}"))
    remove_folder(store, part)
