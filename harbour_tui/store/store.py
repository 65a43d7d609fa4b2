"""The history of every session that was read. Readers take no lock; writers take turns."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import orjson
import polars as pl

from harbour_tui.errors import UserError
from harbour_tui.fleets.schema import RULES_VERSION
from harbour_tui.frames.copies import with_earlier_rows
from harbour_tui.frames.edits import NO_EDITS, edits_of, joined_edits
from harbour_tui.frames.tables import Frames, among, no_frames
from harbour_tui.store import damaged
from harbour_tui.store.digests import new_key, read_key, write_key
from harbour_tui.store.entries import index_entries
from harbour_tui.store.files import OWNER_FOLDER, cause_of, file_lock, replace_file
from harbour_tui.store.index import read_index, remove_index, write_index
from harbour_tui.store.parquet import DamagedError, NewerFormatError, read_manifest
from harbour_tui.store.segments import (
    FORMAT,
    Segment,
    drafts,
    has_temporary_folders,
    publish,
    readable_edits,
    readable_tables,
    remove_temporary_folders,
    segment_names,
)

T = TypeVar("T")
log = logging.getLogger(__name__)

_MARKER, _VERSIONS = "store.json", {"format": FORMAT, "rules": RULES_VERSION}
_LOCK_SECONDS = 20
_MOST_SEGMENTS = 8  # in one month


class Store:
    """Keeps sessions on disk, by `sid`. Only `forget` raises: any other failure becomes a notice."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem: str | None = None
        self.is_unreadable = False
        self._damage: dict[str, str] = {}
        self._segments: dict[str, Segment] = {}
        self._seen_in: dict[int, str] = {}  # the segment in which our caller has seen each session
        self._lock_held = self._is_open = False

    @property
    def notices(self) -> list[str]:
        return [*self._damage.values(), *filter(None, [self.problem])]

    def size(self) -> int:
        """Returns the bytes in its segments."""
        with self._guarded("read"):
            return sum(self._map_segments(lambda segment, _: segment.size))
        return 0

    def index(self) -> pl.DataFrame:
        """Returns a row of `index_entries` for each `sid`."""
        self._open()
        parts = []
        with self._guarded("read"):
            parts = self._map_segments(lambda segment, latest: segment.entries_of(latest))
        return pl.concat(parts) if parts else index_entries(no_frames())

    def read(self, sids: Collection[int]) -> Frames:
        self._open()
        with self._guarded("read"):
            frames, locations = self._read(set(sids))
            self._seen_in |= locations
            return frames
        return no_frames()

    def read_tables(self, sids: Collection[int], *tables: str) -> Frames:
        """Returns only some of these sessions' tables, so the result must never be written back."""

        asked = set(sids)

        def part(segment: Segment, latest: set[int]) -> Frames | None:
            return segment.read(wanted, tables) if (wanted := latest & asked) else None

        with self._guarded("read"):
            found = Frames.concat([*filter(None, self._map_segments(part))])
            return replace(no_frames(), **{table: getattr(found, table) for table in tables})
        return no_frames()

    @cached_property
    def edit_key(self) -> bytes:
        """Returns the key to hash edits under, made on first use. If it cannot be kept, it is a throw-away one."""
        with suppress(OSError, NewerFormatError):  # the write that follows will say what is wrong
            if key := read_key(self.folder):
                return key
            with self._locked():
                return read_key(self.folder) or self._replace_key()
        return new_key()

    def has_edit_key(self) -> bool:
        """Returns whether the edits on disk are under the key that this process uses."""
        with suppress(OSError):
            return self.edit_key == read_key(self.folder)
        return False

    def repair_edit_key(self) -> None:
        """Has the transcripts read again under a new key if the old one is lost. It is quick otherwise."""
        with suppress(OSError, NewerFormatError):
            if not read_key(self.folder) and any(self._map_segments(lambda segment, _: segment.has_edits)):
                self.has_edit_key()

    def for_another_thread(self) -> "Store":
        """Returns the same store under the same key, for another thread to read."""
        other = Store(self.folder)
        other.edit_key, other._is_open = self.edit_key, True
        return other

    def edits(self, sids: set[int]) -> pl.DataFrame:
        with self._guarded("read"):
            return self._edits(sids) if self.has_edit_key() else NO_EDITS
        return NO_EDITS

    def write(self, frames: Frames, gate: Callable[[Frames], Frames], edits: pl.DataFrame = NO_EDITS) -> bool:
        """Adds or replaces the sessions that the `gate` passes, with their `edits`, and returns whether it could.

        Nothing that another process has stored is lost. The gate is asked under the lock, so that what has just been
        forgotten stays so.
        """
        with self._guarded("write"), self._locked():
            self._migrate()
            frames = gate(frames)
            if not (sids := frames.sids()):
                return True
            locations = self._map_segments(lambda segment, latest: dict.fromkeys(latest & sids, segment.name))
            unseen = {sid for part in locations for sid, name in part.items() if self._seen_in.get(sid) != name}
            earlier = self._edits(sids) if any(locations) else NO_EDITS
            frames, merged = with_earlier_rows(frames, self._read(unseen)[0])
            if edits.height and not self._keep_key():
                frames, edits = _to_read_again(frames, set(edits["sid"])), NO_EDITS
            edits = edits_of(frames.sessions, joined_edits(earlier, edits))
            self._seen_in |= {sid: name for sid, name in self._add(frames, edits).items() if sid not in merged}
            self.problem = None
            log.info("Stored %d sessions in %s", frames.sessions.height, self.folder)
            with suppress(OSError):  # it can wait, and what was asked for is done
                self._compact()
                self._save_index()
            return True
        return False

    def forget(self, sessions: Collection[str], sids: Collection[int]) -> None:
        """Takes these sessions off the disk, in every version and wherever their files have been, and these `sids`."""
        with self._guarded("write"), self._locked():
            self._migrate()
            remove_index(self.folder)
            is_named = among(sessions, "session")
            named = self._map_segments(lambda segment, _: set(segment.entries.filter(is_named)["sid"]))
            forgotten = set(sids).union(*named)
            holding = self._map_segments(lambda segment, _: segment.name if segment.sids & forgotten else "")
            self._rewrite(set(filter(None, holding)), without=forgotten)
            damaged.forget(self.folder, forgotten, sessions)
            with suppress(OSError):
                self._save_index()
            return
        raise UserError(f"Not all was forgotten. {self.problem}")

    def _open(self) -> None:
        """Migrates or tidies the store on first use. One that cannot be written is read as it is, in any format."""
        if not self._is_open:
            self._is_open = True
            with self._guarded("write"):
                if self._old_segments():
                    with self._locked():
                        self._migrate()
                elif has_temporary_folders(self.folder):  # a killed migration's can hold what was never masked
                    with suppress(OSError), self._locked(seconds=0):
                        log.info("Cleared what a killed process had left in the store")

    def _old_segments(self) -> list[str]:
        with suppress(NotADirectoryError):
            return [name for name in segment_names(self.folder) if "/" not in name]
        return []

    def _migrate(self) -> None:
        """Writes the format 1 segments again by month, and only then removes them. After a kill it runs again."""
        if not self._old_segments():
            return
        log.info("Migrating the store in %s to format %d", self.folder, FORMAT)
        old, _ = self._read(None, only=lambda segment: not segment.month)
        ours, _ = self._read(old.sids(), only=lambda segment: bool(segment.month))
        joined = Frames.concat([with_earlier_rows(ours, old.only(ours.sids()))[0], old.without(ours.sids())])
        self._add(joined, self._edits(ours.sids()))
        damaged.mask_again(self.folder)
        for name in self._old_segments():
            Segment(self.folder, name).remove()
        self._save_index()

    def _edits(self, sids: set[int]) -> pl.DataFrame:
        return pl.concat([NO_EDITS, *self._map_segments(lambda segment, latest: segment.edits(latest & sids))])

    def _keep_key(self) -> bool:
        """Puts back the key if it was lost while we ran. Returns False if another process has made a new one."""
        if not read_key(self.folder):
            write_key(self.folder, self.edit_key)
        return self.has_edit_key()

    def _replace_key(self) -> bytes:
        """Makes a new key. The old hashes go first, so that a kill leaves none of them under the new key."""
        if stale := set(filter(None, self._map_segments(lambda segment, _: segment.name if segment.has_edits else ""))):
            self._rewrite(stale, without=set(), keeps_hashes=False)
        write_key(self.folder, key := new_key())
        return key

    def _add(self, frames: Frames, edits: pl.DataFrame) -> dict[int, str]:
        """Writes the sessions to new segments, and returns each one's segment."""
        with drafts(self.folder, frames, edits) as written:
            self._mark()
            for draft, segment in written:
                publish(draft, segment.folder)
                self._segments[segment.name] = segment
        return {sid: segment.name for _, segment in written for sid in segment.sids}

    def _read(
        self, sids: set[int] | None, only: Callable[[Segment], bool] = lambda _: True
    ) -> tuple[Frames, dict[int, str]]:
        def part(segment: Segment, latest: set[int]) -> tuple[Frames, dict[int, str]]:
            wanted = latest if sids is None else latest & sids
            return segment.read(wanted) if wanted else no_frames(), dict.fromkeys(wanted, segment.name)

        parts = [found for found in reversed(self._map_segments(part, only)) if found[1]]
        locations = {sid: name for _, part_locations in parts for sid, name in part_locations.items()}
        return Frames.concat([frames for frames, _ in parts]), locations

    def _map_segments(
        self, visit: Callable[[Segment, set[int]], T], only: Callable[[Segment], bool] = lambda _: True
    ) -> list[T]:
        """Calls `visit` on each segment, newest first, with those of its sessions that no later one holds."""
        self._is_marked()
        while True:
            names = segment_names(self.folder)
            known, usable = self._segments, [name for name in names if name not in self._damage]
            index = read_index(self.folder) if set(usable) - known.keys() else {}
            self._segments = {name: known.get(name) or Segment(self.folder, name, index.get(name)) for name in usable}
            found: list[T] = []
            later: set[int] = set()
            for segment in filter(only, reversed(self._segments.values())):
                try:
                    found.append(visit(segment, segment.sids - later))
                except (DamagedError, FileNotFoundError) as error:
                    if segment.folder.exists():  # else another process has just compacted it
                        self._set_aside(segment, str(error))
                    break
                later |= segment.sids
            else:
                # A listing made during a compaction can miss both the old segment and the new one.
                if names == segment_names(self.folder):
                    return found

    def _set_aside(self, segment: Segment, cause: str) -> None:
        message = f"Part of the store is damaged ({cause}). Its sessions are read again where their transcripts remain."
        self._damage[segment.name] = f"{message} The part is {segment.folder}."
        with suppress(OSError), self._locked():
            if segment.folder.exists():
                self._salvage(segment)
                self._damage[segment.name] = f"{message} The part is now {damaged.set_aside(segment)}."

    def _salvage(self, segment: Segment) -> None:
        """Keeps the tables that are sound, if they still say who spent what."""
        if {"sessions", "turns"} <= (tables := readable_tables(segment.folder)).keys():
            names = segment_names(self.folder)
            later = names[names.index(segment.name) + 1 :]
            superseded = self._map_segments(lambda other, _: other.sids, lambda other: other.name in later)
            frames, edits = damaged.salvaged(tables).without(set().union(*superseded)), readable_edits(segment.folder)
            if edits is None:
                frames, edits = _to_read_again(frames, frames.sids()), NO_EDITS
            self._add(frames, edits)

    def _compact(self) -> None:
        """Joins each month's newest segments, and an older one once they have grown to a share of its size."""
        for superseded in filter(None, self._map_segments(lambda segment, latest: None if latest else segment)):
            superseded.remove()
        segments = self._map_segments(lambda segment, _: segment)
        for month in {segment.month for segment in segments}:
            if len(own := [segment for segment in segments if segment.month == month]) > _MOST_SEGMENTS:
                joined, total = set[str](), 0
                for segment in own:
                    if len(joined) >= _MOST_SEGMENTS // 2 and segment.size > 2 * total:
                        break
                    joined.add(segment.name)
                    total += segment.size
                self._rewrite(joined, without=set())

    def _rewrite(self, names: set[str], without: set[int], keeps_hashes: bool = True) -> None:
        held = self._map_segments(lambda segment, latest: latest if segment.name in names else set())
        edits = self._edits(sids := set[int]().union(*held) - without)
        frames, locations = self._read(sids)
        if not keeps_hashes:
            frames, edits = _to_read_again(frames, set(edits["sid"])), edits.drop_nulls("commit")
        self._seen_in |= {
            sid: name for sid, name in self._add(frames, edits).items() if self._seen_in.get(sid) == locations[sid]
        }
        for old in segment_names(self.folder):  # oldest first, so that a kill brings no earlier version back
            if old in names:
                Segment(self.folder, old).remove()

    def _save_index(self) -> None:
        write_index(self.folder, self._map_segments(lambda segment, _: segment))

    @contextmanager
    def _locked(self, seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        if self._lock_held:
            yield
            return
        self._is_marked()
        with file_lock(self.folder / "lock", seconds):
            self._lock_held = True
            try:
                self._is_marked()
                remove_temporary_folders(self.folder)
                yield
            finally:
                self._lock_held = False

    def _is_marked(self) -> bool:
        """Returns whether the store is marked as this release's. Raises NewerFormatError if it is a newer one's."""
        try:
            mark = read_manifest(self.folder / _MARKER, FORMAT)
        except DamagedError:  # each segment says its format too, and the next write mends the marker
            return False
        if isinstance(rules := mark.get("rules"), int) and rules > RULES_VERSION:
            raise NewerFormatError("rules version", rules, RULES_VERSION)
        return mark == _VERSIONS

    def _mark(self) -> None:
        """Marks the store as this release's, so that an older release leaves it alone."""
        if not self._is_marked():
            self.folder.chmod(OWNER_FOLDER)
            replace_file(self.folder / _MARKER, orjson.dumps(_VERSIONS))

    @contextmanager
    def _guarded(self, doing: str) -> Iterator[None]:
        try:
            yield
        except NewerFormatError as error:
            self.is_unreadable = True
            self.problem = f"The store in {self.folder} {error}, so it is left alone. Upgrade to see its history."
        except UserError as error:
            self.problem = str(error)
        except OSError as error:
            log.info("Could not %s the store", doing, exc_info=True)
            cause = cause_of(error)
            self.is_unreadable |= doing == "read"
            cost = "new sessions are not kept" if doing == "write" else "only transcripts on disk are counted"
            self.problem = self.problem or f"Could not {doing} the store in {self.folder} ({cause}), so {cost}."


def _to_read_again(frames: Frames, sids: set[int]) -> Frames:
    """Gives these sessions' files a size that no transcript has."""
    return replace(frames, files=frames.files.with_columns(size=pl.when(among(sids)).then(0).otherwise("size")))
