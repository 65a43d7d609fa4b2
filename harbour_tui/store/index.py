"""Which segment holds which session, and where and when it ran. The segments are the truth: this saves opening them."""

import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from harbour_tui.facts.paths import printable_path
from harbour_tui.frames.tables import no_frames
from harbour_tui.store.entries import index_entries
from harbour_tui.store.files import OWNER_FOLDER
from harbour_tui.store.parquet import DamagedError, read_manifest, scan_table, write_tables
from harbour_tui.store.segments import FORMAT, Segment

_FOLDER, _MANIFEST, _TABLE = "index", "index.json", "sessions"


def read_index(store: Path) -> dict[str, pl.DataFrame]:
    """Returns the index by segment. It may be behind, and is empty if it is missing or has other columns."""
    with suppress(DamagedError, OSError):
        entries = scan_table(store / _FOLDER, _TABLE, read_manifest(store / _FOLDER / _MANIFEST, FORMAT)).collect()
        if entries.schema != {**index_entries(no_frames()).schema, "segment": pl.String}:
            return {}
        return {name: own for (name,), own in entries.partition_by("segment", as_dict=True, include_key=False).items()}
    return {}


def write_index(store: Path, segments: Sequence[Segment]) -> None:
    remove_index(store)
    if segments:
        (store / _FOLDER).mkdir(OWNER_FOLDER)
        entries = pl.concat(segment.entries.with_columns(segment=pl.lit(segment.name)) for segment in segments)
        write_tables(store / _FOLDER / _MANIFEST, [(_TABLE, entries)], format=FORMAT)


def remove_index(store: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(store / _FOLDER)


def sids_under(entries: pl.DataFrame, roots: Iterable[Path | str], folders: Collection[str] = ()) -> set[int]:
    """Returns the sessions whose main transcript is or was under the roots, or directly in one of the folders.

    A folder can move and leave a link, and a link can be pointed elsewhere, so each side is taken in both spellings.
    """
    spelled = {printable_path(spell(root)) for root in roots for spell in (os.path.abspath, os.path.realpath)}
    named = {root.removesuffix(".gz") for root in spelled}
    above = tuple(os.path.join(root, "") for root in spelled)

    @cache
    def resolved(folder: str) -> str:
        """Returns the real path, looking only once at each folder on the way."""
        parent, name = os.path.split(folder)
        return os.path.join(resolved(parent), name) if name and not os.path.islink(folder) else os.path.realpath(folder)

    def inside(main: str) -> bool:
        return main.startswith(above) or main in named or os.path.dirname(main) in folders

    def now_inside(main: str) -> bool:
        folder, name = os.path.split(main)
        return inside(main) or inside(os.path.join(resolved(folder), name))

    is_below = pl.any_horizontal(False, *map(pl.col("main_path").str.starts_with, above))  # as nearly all are
    places = entries.select("sid", "main_path", "named_path")
    others = places.filter(~is_below).rows()
    moved = {sid for sid, main, as_named in others if now_inside(main) or (as_named and now_inside(as_named))}
    return moved.union(places.filter(is_below)["sid"].to_list())
