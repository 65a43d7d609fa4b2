"""One function for each kind of trouble that a live session can be in. docs/levers.md gives the rules in words."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from harbour_tui.analysis.alerts.live_rows import Alert, LiveRows
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.frames.tables import among

_IDLE_AFTER = timedelta(minutes=2)
_SAME_CALL = ("sid", "thread", "tool", "tool_kind", "command", "command_size", "summary")


def orienting(live: LiveRows) -> Iterator[Alert]:
    limits = live.limits
    open_beats = (
        live.calls.filter(IS_MAIN)
        .group_by("sid")
        .agg(pl.len(), pl.col("key", "turn", "beat").last(), pl.col("productive").any(), first=pl.col("key").first())
    )
    for sid, calls, last_call, turn, beat, productive, first in open_beats.rows():
        # A turn with no call is an answer: the session has stopped looking.
        if productive or calls < limits.orienting_calls or turn < live.last_turns.get(sid, {}).get("turn", 0):
            continue
        baselines = live.baselines(sid)
        if baselines.usual_calls is not None and calls > baselines.usual_calls:
            numbers = {"count": calls, "limit": baselines.usual_calls, "percentile": limits.orienting_percentile}
            numbers |= live.cost_since(sid, first, with_its_turn=True)
            yield live.alert("orienting", sid, max(beat, 1), last_call, baselines.name, **numbers)


def failing(live: LiveRows) -> Iterator[Alert]:
    """An edit followed by a different error is how tests get fixed, so a streak like that may run twice as long."""
    failed, limit = pl.col("status").is_in(["failed", "refused"]), live.limits.failures
    if live.calls.select(failed.sum()).item() < limit:
        return
    last_success = pl.col("position").filter(pl.col("status") == "ok").max().over(_SAME_CALL)
    edits = ((pl.col("call_class") == "edit") & (pl.col("status") == "ok")).cum_sum().over("sid")
    progress = (pl.col("edits").diff() > 0) & (pl.col("size").diff() != 0)
    streaks = (
        live.calls.lazy()
        .with_columns(edits=edits)
        .filter(failed, pl.col("position") > last_success.fill_null(-1))
        .group_by(_SAME_CALL)
        .agg(
            pl.col("key", "age").last(),
            first=pl.col("key").first(),
            failures=pl.len(),
            stuck=~progress.tail(limit - 1).any(),
        )
        .filter(pl.col("failures") >= pl.when("stuck").then(limit).otherwise(2 * limit))
        .filter(pl.col("age") < live.limits.recent_calls)
        .collect()
    )
    for row in streaks.iter_rows(named=True):
        subject = row["summary"] if row["tool_kind"] == "shell" else f"{row['tool']} {row['summary']}".strip()
        cost = live.cost_since(row["sid"], row["first"])
        yield live.alert("failing", row["sid"], row["first"], row["key"], subject, count=row["failures"], **cost)


def rereading(live: LiveRows) -> Iterator[Alert]:
    """The same lines, with a result of the same size, and neither an edit nor a compaction in between."""
    columns = "sid thread call position beat action repo thing first_line last_line size"
    touches = live.dataset.touches.select(columns.split()).filter(among(live.running))
    # Nearly always nothing is read that often, and this finds so in a fraction of the time.
    alike = Counter(touches.filter(pl.col("size") > 0).select("sid", "thing", "size").rows())
    if max(alike.values(), default=0) < live.limits.rereads:
        return
    last_edit = pl.col("position").filter(action="edit").max().over("sid", "thing")
    compacted = pl.col("sid").replace_strict(live.compactions, default=-1, return_dtype=pl.Int64)
    repeats = (
        touches.lazy()
        .filter(pl.col("repo").is_not_null(), pl.col("beat") == live.of_session("beats"))
        .filter(pl.col("position") > pl.max_horizontal(last_edit, compacted))
        .filter(pl.col("action") == "read", pl.col("first_line").is_not_null(), pl.col("size") > 0)
        .group_by("sid", "thread", "thing", "first_line", "last_line", "size")
        .agg(first=pl.col("call").first(), key=pl.col("call").last(), reads=pl.col("call").n_unique())
        .filter(pl.col("reads") >= live.limits.rereads)
        .collect()
    )
    if repeats.is_empty():
        return
    recent = live.calls.filter(pl.col("age") < live.limits.recent_calls).select("sid", "key")
    # One call can read several files, and is still one cause.
    for row in (
        repeats.join(recent, on=["sid", "key"]).sort("thing").unique("first", keep="first").iter_rows(named=True)
    ):
        whole = (row["first_line"], row["last_line"]) == (1, None)
        subject = row["thing"].partition(":")[2] + ("" if whole else f":{row['first_line']}-{row['last_line'] or ''}")
        cost = live.cost_since(row["sid"], row["first"])
        yield live.alert("rereading", row["sid"], row["first"], row["key"], subject, count=row["reads"], **cost)


def large_results(live: LiveRows) -> Iterator[Alert]:
    limits, sized = live.limits, live.calls.with_columns(tokens=pl.col("size") / live.dataset.bytes_per_token)
    large = sized.filter(IS_MAIN, pl.col("tokens") >= limits.result_tokens)
    latest = {(row["sid"], row["item"]): row for row in large.iter_rows(named=True) if row["age"] < limits.recent_calls}
    for (sid, item), call in latest.items():
        turn, usual = live.last_turns.get(sid), live.baselines(sid).usual_result
        if not turn or not usual or call["size"] <= usual.size or call["position"] < live.compactions.get(sid, -1):
            continue
        tokens, resends, read = call["tokens"], usual.resends, turn["read"]
        spend, so_far = (
            None if read is None else tokens * ((turn["write"] or read) + read * (turns - 1)) * (turns > 0)
            for turns in (resends, turn["turn"] - call["turn"])
        )
        numbers = {"count": resends, "tokens": tokens, "spend": spend, "so_far": so_far, "measure": live.query.measure}
        yield live.alert("large-result", sid, item, call["key"], call["summary"] or call["tool"], **numbers)


def cache_expiring(live: LiveRows) -> Iterator[Alert]:
    now = live.query.now
    for sid, session in live.sessions.items():
        turn = live.last_turns.get(sid) if now - session["last_at"] > _IDLE_AFTER else None
        if not turn or not turn["cache_expires"] or turn["cached"] < max(1, live.limits.idle_window):
            continue
        left = (turn["cache_expires"] - now).total_seconds()
        if not 0 < left <= live.limits.cache_warning_minutes * 60 or sid in live.closed:
            continue
        cold, warm = (rate and rate * turn["cached"] for rate in (turn["write"], turn["read"]))
        numbers = {"tokens": turn["cached"], "spend": cold, "spend_now": warm, "measure": live.query.measure}
        yield live.alert("cache", sid, turn["key"], live.last_call(sid), "cache", seconds_left=left, **numbers)
