"""Why a session was expensive: its length, and the few things that each took a real part of its spend."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from harbour_tui.analysis.context.carried import INSTANCES, OUTPUT_ITEM, entries, with_carrying
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN, IS_SUBAGENT, NOT_RECORDED, steady, token_rate
from harbour_tui.analysis.core.recent import recent_sessions
from harbour_tui.analysis.session.timeline import REWRITE, session_turns
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.settings.query import Query

_LEAST_SHARE_PCT = 10
_UPKEEP = {"compaction": "compacting", "cache-warm": "keeping the cache warm", "run": "turns that its log hides"}
_MOST_CAUSES = 2
_MOST_RANKED = 30
_FEWEST_PEERS = 3


@dataclass(frozen=True)
class Cause:
    """One thing that took a part of a session's spend."""

    block: str  # a context block, "rewrites", "delegated" for the subagents' turns, or "upkeep" for side calls
    item: str
    spend: float
    share_pct: float
    step: str | None  # the timeline's key for its most expensive instance
    instances: int


@dataclass(frozen=True)
class Why:
    """What made one session expensive."""

    spend: float | None
    unpriced_turns: int
    unrecorded_cost: float | None  # of output, and of requests that left no lines
    longest_idle: timedelta | None  # of those that caused a cache rewrite
    model: str
    turns: int  # of the main thread, unless it has none
    subagent_turns: int  # beside those
    mean_window: float
    peer_group: str  # role or repo
    times_median: float | None
    ranked: tuple[Cause, ...]  # the largest, whether or not they are large enough to blame

    @property
    def causes(self) -> list[Cause]:
        return [cause for cause in self.ranked[:_MOST_CAUSES] if cause.share_pct > _LEAST_SHARE_PCT]


def why_expensive(dataset: Dataset, session: pl.DataFrame, query: Query) -> Why:
    turns = session_turns(dataset, session, query)
    main = turns.filter(IS_MAIN)
    counted = turns if main.is_empty() else main
    spend = None if turns["spend"].null_count() == turns.height else float(turns["spend"].sum())
    # Plain sessions all have one role, so their repo says more.
    group = "repo" if session["fleet"].item() == PLAIN else "role"
    peers = recent_sessions(dataset, query.now).filter(pl.col(group).eq_missing(session[group].item())).select("sid")
    spends = peers.join(dataset.totals, on="sid").select(pl.col(query.measure).drop_nulls())
    median = spends.median().item() if spends.height >= _FEWEST_PEERS else None
    ranked = spend_by_cause(dataset, session, turns, query) if spend else pl.DataFrame()
    return Why(
        spend,
        turns["cost"].null_count(),
        turns.select(NOT_RECORDED.sum()).item(),
        main.select(pl.col("idle").filter(rewrite_cause="idle").max()).item(),
        counted["model"].mode().sort().item(0) if counted.height else "",
        counted.height,
        0 if main.is_empty() else turns.filter(IS_SUBAGENT).height,
        counted.select(pl.col("window").mean()).item() or 0,
        group,
        spend / median if spend is not None and median else None,
        tuple(Cause(**row) for row in ranked.head(_MOST_RANKED).to_dicts() if row["share_pct"] >= 0.5),
    )


def spend_by_cause(dataset: Dataset, session: pl.DataFrame, turns: pl.DataFrame, query: Query) -> pl.DataFrame:
    """The fields of `Cause`, largest share first. No spend is counted under two causes.

    An item pays to be written to the cache once and read by every later turn that carries it. The base pays what the
    first turn did, since much of it is often cached already. If estimates add up to more than was spent on carrying,
    they are scaled down to fit.
    """
    read, write, output = (token_rate(kind, query.measure, dataset.settings) for kind in ("read", "write", "output"))
    main = turns.filter(IS_MAIN).with_columns(put_out=output * pl.col("output"), read=read, write=write).fill_null(0)
    carrying = pl.col("spend") - pl.col("put_out") - pl.col("rewrite_spend")
    opening = pl.when(pl.col("turn") == 1).then(carrying / pl.col("window").clip(1)).otherwise("write")
    carried = with_carrying(entries(dataset, session).lazy(), main.lazy(), first=opening, later=pl.col("read"))
    calls = dataset.rows_of(dataset.calls, session).select("key", "thread", "turn", "agent").collect()
    first_calls = calls.filter(IS_MAIN).group_by("turn").agg(first_call=pl.col("key").first())
    main = main.join(first_calls, on="turn", how="left").with_columns(step=pl.coalesce("first_call", "key"))
    # What no call brought in, such as the base or a prompt, leads to the turn that first carried it.
    paid = (
        carried.rename({"carrying": "spend"})
        .collect()
        .join(main.select("step", enters="turn"), on="enters", maintain_order="left")
        .with_columns(step=pl.when(pl.col("block") != "output").then(pl.coalesce("call", "step")))
    )
    fit = min(1.0, main.select(carrying.sum()).item() / (float(paid["spend"].sum()) or 1))
    pooled = paid.group_by("block", "item").agg(
        pl.col("spend").sum() * fit,
        pl.col("step").get(steady(pl.col("spend")).arg_max()),
        instances=INSTANCES,
    )
    rewrites = main.filter(pl.col("rewritten") > 0)
    by_cause = (
        rewrites.group_by("rewrite_cause").agg(pl.col("rewrite_spend").sum()).sort("rewrite_spend", "rewrite_cause")
    )
    subagents, upkeep = turns.filter(IS_SUBAGENT), turns.filter(~IS_MAIN, ~IS_SUBAGENT)
    top_thread = subagents.group_by("thread").agg(pl.col("spend").sum()).sort("spend", "thread")["thread"].last() or ""
    # Where no call is known to have launched it, its own first call or turn stands in.
    ways_in = ((calls, "agent"), (calls, "thread"), (subagents, "thread"))
    launch = next((key for rows, by in ways_in for key in rows.filter(pl.col(by) == top_thread)["key"]), None)
    others = [
        ("output", OUTPUT_ITEM, float(main["put_out"].sum()), main.sort("output", "turn")["step"].last(), 0),
        (
            "rewrites",
            by_cause.item(-1, 0) if by_cause.height else "",
            float(rewrites["rewrite_spend"].sum()),
            REWRITE + rewrites.sort("rewrite_spend", "turn")["key"][-1] if rewrites.height else None,
            rewrites.height,
        ),
        ("delegated", "subagents", float(subagents["spend"].sum()), launch, subagents["thread"].n_unique()),
    ]
    for (kind,), made in upkeep.group_by("side_call"):
        others.append(("upkeep", _UPKEEP[kind], float(made["spend"].sum()), made["key"][0], made.height))
    share = 100 * pl.col("spend").sum() / turns["spend"].sum()
    return (
        pl.concat([pooled, pl.DataFrame(others, pooled.schema, orient="row")])
        .with_columns(item=pl.when(pl.col("block") == "output").then(pl.lit(OUTPUT_ITEM)).otherwise("item"))
        .group_by("block", "item")
        .agg(pl.col("spend", "instances").sum(), pl.col("step").drop_nulls().first(), share_pct=share)
        .sort(steady(pl.col("share_pct")), "item", "block", descending=[True, False, False])
    )
