"""The live sessions' rows, cut out once for all the alert rules, and the alert that a rule raises."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import polars as pl

from harbour_tui.analysis.alerts.baselines import Baselines
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import matching_sessions
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate, total
from harbour_tui.analysis.core.recent import recent_sessions
from harbour_tui.analysis.live.sessions import cache_expires, main_turns_renewed
from harbour_tui.analysis.live.states import ENDED, WORKING, states
from harbour_tui.facts.rows import EXIT_ITEM
from harbour_tui.frames.tables import TIME, among
from harbour_tui.settings.query import Query

Row = dict[str, Any]


@dataclass(frozen=True)
class Alert:
    """One thing that needs a look."""

    key: str  # the same for as long as its cause is
    kind: str
    session: str | None
    sid: int | None
    call: str | None
    subject: str  # the call, the file, the baselines' role or repo, or whose budget it is
    count: int | None = None  # of calls, failures or reads; for a large result, the turns that usually carry one
    limit: float | None = None  # the baselines' calls, or the budget
    percentile: float | None = None  # of the baselines, that keep within the limit
    tokens: float | None = None  # of the result or the window
    spend: float | None = None  # so far, to carry the result, or to resume once the cache has expired
    spend_now: float | None = None  # to resume before it has
    measure: str | None = None  # of the spend
    seconds_left: float | None = None
    since: datetime | None = None  # the first call of the trouble
    so_far: float | None = None  # what the trouble has cost, in the query's measure


ALERT_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("key", "kind", "session"), pl.String()),
        "sid": pl.Int64(),
        **dict.fromkeys(("call", "subject"), pl.String()),
        "count": pl.Int64(),
        **dict.fromkeys(("limit", "percentile", "tokens", "spend", "spend_now"), pl.Float64()),
        "measure": pl.String(),
        "seconds_left": pl.Float64(),
        "since": TIME,
        "so_far": pl.Float64(),
    }
)


class LiveRows:
    """The rows of the sessions that have not ended, which the alert rules look at."""

    def __init__(self, dataset: Dataset, query: Query) -> None:
        self.dataset, self.query, self.limits = dataset, query, dataset.settings.alerts
        live = (
            states(dataset, matching_sessions(dataset, query), query.now)
            .select("sid", "session", "role", "repo", "start_repo", "last_at", "beats", "started", "state")
            .filter(pl.col("state") != ENDED, pl.col("started") <= query.now)
        )
        self.sessions: dict[int, Row] = {row["sid"]: row for row in live.iter_rows(named=True)}
        self.running = [sid for sid, row in self.sessions.items() if row["state"] == WORKING]
        self._peers: dict[str | None, Baselines] = {}

    def alert(self, kind: str, sid: int, cause: object, call: str | None, subject: str, **numbers: Any) -> Alert:
        session = self.sessions[sid]["session"]
        return Alert(f"{kind}:{session}:{cause}", kind, session, sid, call, subject, **numbers)

    def cost_since(self, sid: int, call: str, with_its_turn: bool = False) -> dict[str, Any]:
        """An alert's `since` and `so_far`: when a call was made, and what its thread's turns have cost after it."""
        ours = pl.col("sid") == sid
        calls = self.dataset.calls.lazy().filter(ours, key=call)
        thread, turn, at = calls.select("thread", "turn", "at").collect().row(0)
        after = self.dataset.turns.lazy().filter(ours, pl.col("turn") > turn - with_its_turn, thread=thread)
        return {"since": at, "so_far": after.select(total(self.query.measure)).collect().item()}

    @cached_property
    def last_turns(self) -> dict[int, Row]:
        """By session: its main thread's last turn, with what a token costs to `read` and to `write` again."""
        kept = ("key", "at", "turn", "ticket")
        settings, measure, wrote = self.dataset.settings, self.query.measure, pl.col("cache_write") > 0
        last = (
            self.dataset.turns.lazy()
            .filter(among(self.sessions))
            .pipe(main_turns_renewed)
            .with_columns(read=token_rate("read", measure, settings), write=token_rate("write", measure, settings))
            .group_by("sid")
            .agg(
                pl.col(*kept, "read").last(),
                pl.col("write").filter(wrote).last(),
                cached=(pl.col("cache_read") + pl.col("cache_write")).last(),
                cache_expires=cache_expires(),
            )
            .collect()
        )
        return {row["sid"]: row for row in last.iter_rows(named=True)}

    @cached_property
    def calls(self) -> pl.DataFrame:
        """The running sessions' calls in their open beats. `age` is how many calls the session has made since.

        The bootstrap counts as part of the first beat, as it does in the history that a session is held against.
        """
        columns = (
            "sid key thread position turn beat tool tool_kind command command_size summary call_class item status size"
        )
        return (
            self.dataset.calls.lazy()
            .filter(among(self.running))
            .select(*columns.split(), "productive")
            .filter(pl.col("beat").clip(1) == self.of_session("beats").clip(1))
            .with_columns(age=pl.int_range(pl.len()).reverse().over("sid"))
            .collect()
        )

    def last_call(self, sid: int) -> str | None:
        return self._last_calls.get(sid)

    @cached_property
    def _last_calls(self) -> dict[int, str]:
        ours = self.dataset.calls.lazy().filter(among(self.sessions)).filter(IS_MAIN)
        return dict(ours.group_by("sid").agg(pl.col("key").last()).collect().rows())

    def of_session(self, column: str) -> pl.Expr:
        values = {sid: row[column] for sid, row in self.sessions.items()}
        return pl.col("sid").replace_strict(values, default=None, return_dtype=pl.Int64)

    @cached_property
    def compactions(self) -> dict[int, int]:
        """By running session: the position of its last."""
        resets = self.dataset.blocks.lazy().filter("resets").filter(among(self.running)).select("sid", "position")
        return dict(resets.collect().rows())

    @cached_property
    def closed(self) -> set[int]:
        """The sessions in which /exit was typed after the last turn."""
        exits = self.dataset.blocks.select("sid", "item", "at").filter(among(self.last_turns), item=EXIT_ITEM)
        return {sid for sid, _, at in exits.rows() if at >= self.last_turns[sid]["at"]}

    def baselines(self, sid: int) -> Baselines:
        """Those of its role, or of its repo where there is only one role. What is running is not history yet."""
        name = self.sessions[sid][self._peer_group]
        if name not in self._peers:
            sessions = recent_sessions(self.dataset, self.query.now).select(
                "sid", self._peer_group, "calls_to_productive"
            )
            alike = sessions.filter(pl.col(self._peer_group).eq_missing(name), ~among(self.running))
            self._peers[name] = Baselines(self.dataset, name or "", alike)
        return self._peers[name]

    @cached_property
    def _peer_group(self) -> str:
        return "role" if self.dataset.sessions["role"].n_unique() > 1 else "repo"
