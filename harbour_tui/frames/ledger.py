"""All the sessions that are loaded, each response counted once. Replacing one costs little however many there are."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from harbour_tui.agents.records import REUSED_ID_SEPARATOR
from harbour_tui.facts.merge import resolve_overlaps
from harbour_tui.frames.copies import redundant_copies
from harbour_tui.frames.pricing import priced_with_missing
from harbour_tui.frames.tables import HAS_REUSED_ID, RESPONSE_ID, Frames, among, no_frames
from harbour_tui.settings.model import Settings

# What two sessions can have in common: table and column.
_SHARED = (("sessions", "session"), ("turns", "key"), ("beats", "key"))
_SMALL_PARTITION_TURNS = 12_000


class Ledger:
    """Keeps the frames in partitions, so that changing sessions gather in a small one that is cheap to copy."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._partitions: list[tuple[set[int], Frames]] = []
        self._overlapping = no_frames()  # as they were read, for the sessions that `resolve` has had to change
        self._reused: set[str] = set()  # ids that some file gives to several responses
        self._empty = self._priced(no_frames())
        self.frames = self._empty

    def as_read(self, sids: Collection[int]) -> Frames:
        """Returns these sessions' rows with nothing taken away."""
        changed = self._overlapping.sids() & set(sids)
        untouched = set(sids) - changed
        parts = [frames.only(untouched) for held, frames in self._partitions if held & untouched]
        columns = no_frames().turns.columns
        parts = [replace(part, turns=part.turns.select(columns)) for part in parts]
        return Frames.concat([self._overlapping.only(changed), *parts] if changed else parts)

    def put(self, fresh: Frames, dropped: Collection[int] = ()) -> None:
        """Adds or replaces the sessions in `fresh`, and removes the `dropped`."""
        fresh = self._keyed_by_line(fresh, dropped)
        replaced = fresh.sids() | set(dropped)
        # Whatever overlapped with an old reading may own more now.
        was_overlapping = self._overlapping.only(replaced) if replaced & self._overlapping.sids() else None
        self._remove(replaced)
        related = self._related([fresh, was_overlapping] if was_overlapping else [fresh])
        if related:
            others = self.as_read(related)
            self._remove(related)
            fresh = Frames.concat([fresh, others])
        if copies := redundant_copies(fresh):
            self._overlapping = Frames.concat([self._overlapping, fresh.only(copies)])
            fresh = replace(fresh.without(copies), files=fresh.files)
        if overlapping := _overlapping_within([fresh]):
            originals = fresh.only(overlapping)
            self._overlapping = Frames.concat([self._overlapping, originals])
            fresh = Frames.concat(
                [fresh.without(overlapping), Frames.from_facts(resolve_overlaps(originals.to_facts()))]
            )
        if sids := fresh.sids():
            self._add(sids, self._priced(fresh))
        self.frames = Frames.concat([frames for _, frames in self._partitions] or [self._empty])

    def sharing(self, frames: Frames) -> set[int]:
        """Returns those of these sessions that have something in common with another, here or there."""
        held = (self._overlapping, *(partition for _, partition in self._partitions))
        return _overlapping_within([frames, *held]) & frames.sids()

    def note_reused(self, ids: Collection[str]) -> None:
        """Takes note of the response ids that sessions which are not loaded have reused."""
        if not self._reused.issuperset(ids):
            self.put(self._keyed_by_line(no_frames(), (), ids))

    def _keyed_by_line(self, fresh: Frames, dropped: Collection[int], ids: Collection[str] = ()) -> Frames:
        """Keys a response by its line, in every session, once any file has reused its id."""
        reused = fresh.turns.lazy().filter(HAS_REUSED_ID).select(RESPONSE_ID).collect().to_series()
        if new := {*reused.unique(), *ids} - self._reused:
            self._reused |= new
            held = (self.frames.turns, self._overlapping.turns)
            holders = {sid for turns in held for sid in turns.filter(among(new, "key"))["sid"]}
            fresh = Frames.concat([fresh, self.as_read(holders - fresh.sids() - set(dropped))])
        if not self._reused:
            return fresh
        by_line = pl.concat_str("key", "line_key", separator=REUSED_ID_SEPARATOR)
        key = pl.when(among(self._reused, "key")).then(by_line).fill_null(pl.col("key"))
        return replace(fresh, turns=fresh.turns.with_columns(key=key))

    def _priced(self, frames: Frames) -> Frames:
        return replace(frames, turns=priced_with_missing(frames.turns, self._settings))

    def _remove(self, sids: set[int]) -> None:
        if sids & self._overlapping.sids():
            self._overlapping = self._overlapping.without(sids)
        self._partitions = [
            (held - sids, frames.without(held & sids)) if held & sids else (held, frames)
            for held, frames in self._partitions
            if not held <= sids
        ]

    def _related(self, seeds: list[Frames]) -> set[int]:
        """Returns the held sessions that share anything with the seeds, or with a session that does."""
        related: set[int] = set()
        probe = Frames.concat(seeds)
        while self._partitions:
            found: set[int] = set()
            for table, column in _SHARED:
                held = [getattr(frames, table) for frames in (self._overlapping, *(f for _, f in self._partitions))]
                keys = pl.concat([frame[["sid", column]] for frame in held], rechunk=False)
                found.update(keys.filter(among(getattr(probe, table)[column], column))["sid"])
            if not (found := found - related):
                break
            related |= found
            probe = self.as_read(found)
        return related

    def _add(self, sids: set[int], frames: Frames) -> None:
        if self._partitions and self._partitions[-1][1].turns.height + frames.turns.height < _SMALL_PARTITION_TURNS:
            held, last = self._partitions.pop()
            sids, frames = sids | held, Frames.gather([last, frames])
        elif frames.turns.height >= _SMALL_PARTITION_TURNS:
            frames = frames.map(_without_stored_nulls)
        self._partitions.append((sids, frames))


def _without_stored_nulls(frame: pl.DataFrame) -> pl.DataFrame:
    """Remakes each column that is all nulls, since one that polars makes so takes no memory."""
    return frame.with_columns(column.clear(frame.height) for column in frame if column.null_count() == frame.height)


def _overlapping_within(parts: Sequence[Frames]) -> set[int]:
    found: set[int] = set()
    if sum(frames.sessions.height for frames in parts) > 1:
        for table, column in _SHARED:
            frame = pl.concat([getattr(frames, table)[["sid", column]] for frames in parts], rechunk=False)
            if frame[column].hash().n_unique() < frame.height:  # far cheaper than comparing the strings
                found.update(frame.filter(pl.col(column).is_duplicated())["sid"])
    return found
