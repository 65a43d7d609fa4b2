"""Gives out sessions' edits for matching with commits. It holds only those that the store does not have."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.frames.edits import HASH, NO_EDITS, joined_edits
from harbour_tui.frames.tables import among, overlaps
from harbour_tui.store.digests import digest, new_key
from harbour_tui.store.store import Store


class SessionEdits(NamedTuple):
    lines: pl.DataFrame  # `sid`, `at`, `thing` (`repo:path`, as the dataset's touches name it), `line` and `added`
    commits: pl.DataFrame  # `sid`, `at` (when the call began) and `commit`, which is mostly abbreviated


class Edits:
    def __init__(self, store: Store | None) -> None:
        self._store = store
        self.unsaved = NO_EDITS

    @cached_property
    def key(self) -> bytes:
        return self._store.edit_key if self._store else new_key()

    @property
    def key_id(self) -> str:
        """Returns an id of the key. Whatever keeps hashes must keep it beside them, and drop them once it differs."""
        return digest(f"id {self.key.decode()}")

    def hash_lines(self, lines: Sequence[str]) -> pl.Series:
        """Returns the hash of each of a diff's lines, given without its sign. It is null if the line is too short."""
        from harbour_tui.text.line_hashes import hash_each  # with masking, which a stored report does without

        return pl.Series("line", hash_each(self.key, lines), pl.Binary).bin.reinterpret(dtype=HASH)

    def of(self, dataset: Dataset, sids: Collection[int] | None = None) -> SessionEdits:
        """Returns the edits of these sessions of the dataset, or of all, up to the last moment that it has of each.

        What a fork only copied is left to the session that made it.
        """
        sessions = dataset.frames.sessions
        asked = sessions if sids is None else sessions.filter(among(sids))
        edits = joined_edits(self._stored(asked), self.unsaved).drop("sid")
        owners = sessions.sort("started", "main_last_at", "path").select("session", "sid", "last_at")
        edits = (
            owners.join(edits, on="session", maintain_order="left_right")
            .filter(pl.col("at") <= pl.col("last_at"))
            .unique(["call", "thing", "added", "removed", "commit"], keep="first", maintain_order=True)
            .filter(among(asked["sid"]))
        )
        files = dataset.aliased(edits.drop_nulls("thing"), "thing")
        sides = (files.select("sid", "at", "thing", line=side, added=side == "added") for side in ("added", "removed"))
        lines = pl.concat(sides).explode("line").drop_nulls("line")
        return SessionEdits(lines, edits.select("sid", "at", "commit").drop_nulls())

    def add(self, fresh: pl.DataFrame) -> None:
        self.unsaved = joined_edits(self.unsaved, fresh)

    def drop(self, sids: Collection[int]) -> None:
        """Lets go of the edits of sessions that the store now has."""
        if self.unsaved.height and self._store and self._store.has_edit_key():
            left = self.unsaved.filter(~among(sids))
            self.unsaved = left if left.height else NO_EDITS

    def _stored(self, sessions: pl.DataFrame) -> pl.DataFrame:
        """Returns the stored edits of these sessions, and of any that they overlap and so may have copied from."""
        if not self._store or sessions.is_empty():
            return NO_EDITS
        # Another thread may be using the loader's store.
        store, is_asked = self._store.for_another_thread(), among(sessions["session"], "session")
        index = store.index()
        first, last = index.filter(is_asked).select(pl.min("first_at"), pl.max("last_at")).row(0)
        first = min(filter(None, (first, sessions.select(pl.min("started")).item())))
        return store.edits(set(index.filter(is_asked | overlaps(first, last))["sid"]))
