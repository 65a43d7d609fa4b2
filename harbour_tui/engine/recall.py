"""Takes sessions from the store as they are needed. Its index says which those are, so other months stay unopened."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from harbour_tui.agents.agent import SessionFiles
from harbour_tui.analysis.core.recent import RECENT, recent_since
from harbour_tui.engine.inputs import Span
from harbour_tui.facts.reader import printable, sid_of
from harbour_tui.facts.relabel import relabel
from harbour_tui.fleets.rules import FleetRules
from harbour_tui.fleets.schema import PLAIN, RULES_VERSION, rules_stamp
from harbour_tui.frames.tables import SCHEMAS, Frames, among, no_frames
from harbour_tui.store.entries import stamp_of, tickets_of
from harbour_tui.store.store import Store

log = logging.getLogger(__name__)

_RELABELLED_AT_ONCE, _TAKEN_AT_ONCE = 250, 4000
_KEYS_IN_PROMPTS = pl.col("ticket_keys").is_null() & pl.col("session").is_not_null()  # as the first release stored them


class Recall:
    """The stored sessions under some roots that have yet to be taken."""

    def __init__(
        self, store: Store, entries: pl.DataFrame, on_disk: Mapping[int, SessionFiles], fleets: Sequence[FleetRules]
    ) -> None:
        self._store, self._on_disk, self._fleets = store, dict(on_disk), fleets
        # The name of a file that held no session is of no use once the file has gone.
        self._left = entries.filter(pl.col("session").is_not_null() | among(on_disk.keys()))
        self._is_stale = pl.col("rules") != rules_stamp(fleets)
        self.relabelled: set[int] = set()  # and to be stored so
        self.beyond = no_frames()  # a few tables of sessions that have not been taken
        self._peeked: dict[str, set[int]] = {table: set() for table in SCHEMAS}

    @property
    def reused_ids(self) -> set[str]:
        return set(self._left["reused"].explode().drop_nulls())

    def changed(self) -> set[int]:
        """The sessions on disk that the store does not have as they are now."""
        return self._unlike_disk(self._left)

    def _unlike_disk(self, entries: pl.DataFrame) -> set[int]:
        stamps = dict(entries.filter(~self._is_stale, among(self._on_disk)).select("sid", "stamp").rows())
        return {
            sid
            for sid, session in self._on_disk.items()
            if stamps.get(sid) != stamp_of((printable(path), size, mtime) for path, size, mtime in session.files)
        }

    def note_changes(self, sessions: Sequence[SessionFiles]) -> set[int]:
        """Returns those that have yet to be taken, which must be before they are read again."""
        changed = {sid_of(session.path): session for session in sessions}
        for sid, session in changed.items():
            self._on_disk.pop(sid, None)
            if session.files:
                self._on_disk[sid] = session
        return set(self._left.filter(among(changed))["sid"]) if self._left.height else set()

    def give_back(self, sids: Collection[int], before: datetime) -> set[int]:
        """Returns those that ended before then and can be taken again, which it now counts as left."""
        entries = self._store.index().filter(among(sids), pl.col("last_at") < before).drop_nulls("session")
        entries = entries.filter(~among(self._unlike_disk(entries)))
        given = set(entries["sid"])
        self._left = pl.concat([self._left, entries])
        self._peeked = {table: peeked - given for table, peeked in self._peeked.items()}
        return given

    def take(self, sids: Collection[int]) -> tuple[Frames, list[SessionFiles]]:
        """With today's labels, which those on disk get by being read again. Also those on disk that need that."""
        wanted = self._left.filter(among(sids))
        self._left = self._left.filter(~among(sids))
        if not self._peeked["sessions"].isdisjoint(sids):
            self.beyond = self.beyond.without(sids)
        stored = self._store.read(set(wanted["sid"]))
        stale = sorted(set(stored.files.filter(self._is_stale)["sid"]) - self._on_disk.keys())
        log.info("Took %d sessions from the store, of which %d need today's labels", wanted.height, len(stale))
        parts = [stored.without(stale)]
        for start in range(0, len(stale), _RELABELLED_AT_ONCE):
            sessions = stored.only(stale[start : start + _RELABELLED_AT_ONCE]).to_facts()
            self.relabelled.update(facts.sid for facts in sessions if relabel(facts, self._fleets))
            parts.append(Frames.from_facts(sessions))
        stored = Frames.concat(parts)
        read_otherwise = set(stored.sessions.filter(pl.col("reader_version") != RULES_VERSION)["sid"])
        whole = set(stored.files.filter(~self._is_stale)["sid"]) - read_otherwise
        lost = [self._on_disk[sid] for sid in wanted["sid"] if sid not in whole and sid in self._on_disk]
        return self._with_gone(stored), lost

    def take_without_calls(self, sids: Collection[int], sharing: Callable[[Frames], set[int]]) -> Frames:
        """Those that can do without their calls and blocks. Relabelling takes all rows, as does `sharing` turns."""
        if self._left.select((self._is_stale | _KEYS_IN_PROMPTS).any()).item():
            return no_frames()
        stored = self._store.peek(sids, *SCHEMAS.keys() - {"calls", "blocks"})
        stored = stored.without(sharing(stored) | set(stored.files.filter(self._is_stale)["sid"]))
        self._left = self._left.filter(~among(stored.sids()))
        return self._with_gone(stored)

    def _with_gone(self, stored: Frames) -> Frames:
        at_hand = [sid for sid, session in self._on_disk.items() if session.has_main]
        return replace(stored, sessions=stored.sessions.with_columns(gone=~among(at_hand)))

    def left(self) -> set[int]:
        return set(self._left["sid"])

    def with_recent(self, span: Span, loaded: Frames) -> Span:
        """A dashboard's span, stretched back over the recent sessions."""
        if not (span.now and span.since):
            return span
        started = pl.concat(rows.drop_nulls("session")["started"] for rows in (self._left, loaded.sessions))
        return replace(span, since=min(span.since, recent_since(started, span.now)))

    def first(self, today: datetime) -> set[int]:
        """What a dashboard opens on: today's, and the other recent ones if they are ready to show."""
        last = pl.col("last_at")
        is_recent = last >= today - RECENT
        return set(self._left.filter((last >= today) | (is_recent & ~self._is_stale))["sid"])

    def newest_first(self, since: datetime | None) -> list[set[int]]:
        """The rest since then, in lots that each take a moment."""
        effort = pl.when(self._is_stale).then(_TAKEN_AT_ONCE // _RELABELLED_AT_ONCE).otherwise(1)
        wanted = self._left.filter(_overlaps(since, None)).sort("last_at", descending=True)
        lots = wanted.group_by(effort.cum_sum() // _TAKEN_AT_ONCE, maintain_order=True).agg("sid")
        return list(map(set, lots["sid"].to_list()))

    def in_range(self, span: Span, loaded: Frames) -> set[int]:
        """Those in the range, and any that a session in it may share turns with.

        A copy keeps its time, so the sessions that hold one turn overlap, or else have the same id.
        """
        spans = pl.concat(rows.select("session", "first_at", "last_at") for rows in (self._left, loaded.times()))
        inside = spans.filter(_overlaps(span.since, span.until))
        if inside.is_empty():
            return set()
        first, last = inside.select(pl.min("first_at"), pl.max("last_at")).row(0)
        sharing = _overlaps(first, last) | among(inside["session"].drop_nulls(), "session")
        return set(self._left.filter(sharing | pl.col("session").is_null())["sid"])

    def peek_at_related(self, span: Span, loaded: Frames, any_ticket: bool) -> set[int]:
        """Puts in `beyond` what bears on the span's labels. Returns the sessions that must be taken whole for that.

        A plain session's ticket and repo are only settled against all the others, so all of those count.
        """
        inside = loaded.sessions.filter(among(loaded.times().filter(_overlaps(span.since, span.until))["sid"]))
        tickets = tickets_of(loaded).filter(among(inside["sid"]))["ticket"].unique()
        is_plain = (pl.col("fleet") == PLAIN) & bool((inside["fleet"] == PLAIN).any())
        shares_ticket = pl.col("tickets").list.eval(pl.element().is_in(tickets.implode())).list.any()
        gives_roles = pl.col("dispatches") & (shares_ticket | (~self._is_stale & bool(span.now)))
        touching = gives_roles | ((shares_ticket | is_plain | any_ticket) & span.reads)
        # One session is enough to make a key known, so that a branch in lower case names a ticket.
        keys = self._left.select("sid", "ticket_keys").explode("ticket_keys").drop_nulls()
        keys = keys.filter(~among(loaded.sessions["ticket_keys"].explode().drop_nulls(), "ticket_keys"))
        keys = keys.unique("ticket_keys", keep="last")
        named = self._left.filter(touching | is_plain | among(keys["sid"]) | _KEYS_IN_PROMPTS | pl.col("has_pulls"))
        ready = named.filter(~self._is_stale)
        self._peek(sessions=self._left if span.now else ready, beats=ready, touches=ready.filter(touching))
        self._peek(blocks=ready.filter(_KEYS_IN_PROMPTS))
        return set(named["sid"]) - set(ready["sid"])

    def _peek(self, **entries: pl.DataFrame) -> None:
        for table, wanted in entries.items():
            if sids := set(wanted["sid"]) - self._peeked[table]:
                self._peeked[table] |= sids
                self.beyond = Frames.gather([self.beyond, self._store.peek(sids, table)])


def _overlaps(since: datetime | None, until: datetime | None) -> pl.Expr:
    after = pl.col("last_at") >= since if since else pl.lit(True)
    return after & (pl.col("first_at") <= until) if until else after
