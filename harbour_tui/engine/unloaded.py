"""The sessions, in the store or in exports, that no question has needed yet.

Labels span sessions: a ticket's key, a repo's name or a role can come from any other. So every session keeps an
outline in memory, which is its own row, its beats and what it dispatched. The rest is loaded when a range needs it.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

import polars as pl

from harbour_tui.engine.stored_sessions import StoredSessions
from harbour_tui.frames.tables import SCHEMAS, TIME, Frames, among, no_frames, overlaps
from harbour_tui.store.exports import Export

_ENTRIES = pl.Schema(
    {"sid": pl.Int64(), "session": pl.String(), "first_at": TIME, "last_at": TIME}
    | {"is_stale": pl.Boolean(), "source": pl.String()}
)
_SESSIONS_PER_BATCH, _STALE_SESSIONS_PER_BATCH = 4000, 250
# Each has a row of `entries` for each session. One that `is_stale` has no true outline until it is loaded.
SessionSource = StoredSessions | Export


class UnloadedSessions:
    def __init__(self) -> None:
        self.outline = no_frames()
        self._entries = _ENTRIES.to_frame()
        self._sources: dict[str, tuple[SessionSource, set[int]]] = {}
        self._outlined: set[int] = set()
        self._with_reads: set[int] = set()

    @property
    def sids(self) -> set[int]:
        return set[int]().union(*(sids for _, sids in self._sources.values()))

    def __bool__(self) -> bool:
        return bool(self._sources)

    def add(self, name: str, source: SessionSource) -> None:
        """Adds a source's sessions, in place of any source of that name."""
        self.drop(self._sources[name][1] if name in self._sources else ())
        if source.entries.height:
            self._sources[name] = source, set(source.entries["sid"].to_list())
            self._entries = pl.concat(
                [self._entries, source.entries.with_columns(source=pl.lit(name))[_ENTRIES.names()]]
            )

    def read(self, sids: Collection[int], tables: Collection[str] = SCHEMAS) -> Frames:
        parts = [source.read(own, tables) for source, own in self._by_source(sids)]
        return Frames.gather(parts) if len(parts) > 1 else next(iter(parts), no_frames())

    def dispatches(self, sids: Collection[int]) -> pl.DataFrame:
        """Returns the touches in which these sessions sent work to another, which can give that one its role."""
        return pl.concat([no_frames().touches, *(source.dispatches(own) for source, own in self._by_source(sids))])

    def _by_source(self, sids: Collection[int]) -> list[tuple[SessionSource, set[int]]]:
        return [(source, own) for source, held in self._sources.values() if (own := held.intersection(sids))]

    def drop(self, sids: Collection[int]) -> None:
        """Lets go of sessions that have been loaded, and of a source once it has no others."""
        sids = set(sids)
        self._entries = self._entries.filter(~among(sids))
        self._sources = {
            name: (source, left) for name, (source, held) in self._sources.items() if (left := held - sids)
        }
        if sids & self._outlined:
            self.outline = self.outline.without(sids)
            self._outlined, self._with_reads = self._outlined - sids, self._with_reads - sids

    def in_range(self, since: datetime | None, until: datetime | None, loaded: Frames) -> set[int]:
        """Returns those in the range, any that a session in it may share turns with, and any with no outline.

        A copy keeps its time, so the sessions that hold one turn overlap, or else have the same id.
        """
        times = loaded.times()
        inside = pl.concat([self._entries.select(times.columns), times]).filter(overlaps(since, until))
        first, last = inside.select(pl.min("first_at"), pl.max("last_at")).row(0)
        sharing = overlaps(first, last) if inside.height else pl.lit(False)
        return self.with_copies(sharing | pl.col("session").is_null() | pl.col("is_stale"), loaded.sessions["session"])

    def with_copies(self, wanted: pl.Expr, loaded: Iterable[str] = ()) -> set[int]:
        """Returns the wanted ones, and every other copy of those sessions or of the `loaded` ones."""
        names = {*self._entries.filter(wanted)["session"].drop_nulls(), *loaded}
        return set(self._entries.filter(wanted | among(names, "session"))["sid"])

    def stale(self, sids: Collection[int]) -> set[int]:
        return set(self._entries.filter("is_stale", among(sids))["sid"])

    def starts(self) -> pl.Series:
        return self._entries.drop_nulls("session")["first_at"]

    def in_batches(self, sids: Collection[int]) -> list[set[int]]:
        """Returns them in batches that each take a moment: source by source, and the newest of each first.

        An export that was unpacked for several batches would leave a copy of its text in each.
        """
        effort = pl.when("is_stale").then(_SESSIONS_PER_BATCH // _STALE_SESSIONS_PER_BATCH).otherwise(1)
        newest = pl.col("last_at").max().over("source")
        wanted = self._entries.filter(among(sids)).sort(newest, "source", "last_at", descending=True)
        batches = wanted.group_by(effort.cum_sum() // _SESSIONS_PER_BATCH, maintain_order=True).agg("sid")
        return list(map(set, batches["sid"].to_list()))

    def complete_outline(self) -> None:
        """Outlines the latest copy of each session."""
        latest = self._entries.sort("last_at", "sid").unique("session", keep="last")
        if new := set(latest["sid"].to_list()) - self._outlined:
            found = replace(self.read(new, ("sessions", "beats")), touches=self.dispatches(new))
            stands_for = among(found.sessions["session"], "session")
            superseded = set(self.outline.sessions.filter(stands_for)["sid"])
            outline = Frames.gather([self.outline.without(superseded), found])
            self.outline = replace(
                outline, beats=outline.beats.unique(["key", "at"], keep="first", maintain_order=True)
            )
            self._outlined, self._with_reads = (self._outlined - superseded) | new, self._with_reads - superseded

    def outline_reads(self, sids: Collection[int]) -> None:
        """Adds all that these sessions read and edited to their outlines."""
        if new := self._outlined.intersection(sids) - self._with_reads:
            touches = [self.outline.touches.filter(~among(new)), self.read(new, ("touches",)).touches]
            self.outline = replace(self.outline, touches=pl.concat(touches, rechunk=True))
            self._with_reads |= new
