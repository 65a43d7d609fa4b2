"""Why a session was expensive: its length, and the few things that each took a real part of its spend."""

from dataclasses import dataclass

import polars as pl

from harbour_tui.analysis.context.carried import INSTANCES, OUTPUT_ITEM, window_entries
from harbour_tui.analysis.context.held import fit_factors, priced_main_turns, scaled_to_fit, with_costs
from harbour_tui.analysis.core.measures import IS_MAIN, IS_SUBAGENT, NOT_RECORDED, stably_rounded, token_rate
from harbour_tui.analysis.core.recent import recent_sessions
from harbour_tui.analysis.session.timeline import REWRITE_PREFIX, SessionRows
from harbour_tui.fleets.schema import PLAIN

_LEAST_SHARE_PCT = 10
_UPKEEP = {"compaction": "compacting", "cache-warm": "keeping the cache warm", "run": "turns that its log hides"}
_MOST_CAUSES = 2
_MOST_RANKED = 30
_FEWEST_PEERS = 3


@dataclass(frozen=True)
class Cause:
    """Describes one thing that took a part of a session's spend."""

    block: str  # a context block, "rewrites", "delegated" for the subagents' turns, or "upkeep" for side calls
    item: str
    spend: float
    share_pct: float
    step: str | None  # the timeline's key for its most expensive instance
    instances: int


@dataclass(frozen=True)
class SpendExplanation:
    """Holds a session's spend, its size, and what the spend went on."""

    spend: float | None
    unpriced_turns: int
    unrecorded_cost: float | None  # of output, and of requests that left no lines
    model: str
    turns: int  # of the main thread, unless it has none
    subagents: int
    mean_window: float
    peer_group: str  # role or repo
    times_median: float | None
    ranked: tuple[Cause, ...]  # the largest, whether or not they are large enough to blame

    @property
    def main_causes(self) -> list[Cause]:
        return [cause for cause in self.ranked[:_MOST_CAUSES] if cause.share_pct > _LEAST_SHARE_PCT]


def explain_spend(rows: SessionRows) -> SpendExplanation:
    dataset, session, query, turns = rows.dataset, rows.session, rows.query, rows.turns
    main = turns.filter(IS_MAIN)
    counted = turns if main.is_empty() else main
    spend = None if turns["spend"].null_count() == turns.height else float(turns["spend"].sum())
    # Plain sessions all have one role, so their repo says more.
    group = "repo" if session["fleet"].item() == PLAIN else "role"
    peers = recent_sessions(dataset, query.now).filter(pl.col(group).eq_missing(session[group].item())).select("sid")
    theirs = dataset.rows_of(dataset.turns, peers).select("sid", query.measure).drop_nulls()
    spends = theirs.group_by("sid").sum().select(query.measure).collect()
    median = spends.median().item() if spends.height >= _FEWEST_PEERS else None
    ranked = spend_by_cause(rows) if spend else pl.DataFrame()
    return SpendExplanation(
        spend,
        turns["cost"].null_count(),
        turns.select(NOT_RECORDED.sum()).item(),
        counted["model"].mode().sort().item(0) if counted.height else "",
        counted.height,
        0 if main.is_empty() else turns.select(pl.col("thread").filter(IS_SUBAGENT).n_unique()).item(),
        counted.select(pl.col("window").mean()).item() or 0,
        group,
        spend / median if spend is not None and median else None,
        tuple(Cause(**row) for row in ranked.head(_MOST_RANKED).to_dicts() if row["share_pct"] >= 0.5),
    )


def spend_by_cause(rows: SessionRows) -> pl.DataFrame:
    """Returns a row for each `Cause`, the largest first. No spend is counted under two causes.

    An item costs what it does in the Context pane. If those estimates add up to more than the session has left for
    carrying, they are scaled down to fit.
    """
    measure, settings, turns, calls = rows.query.measure, rows.dataset.settings, rows.turns, rows.calls
    first_calls = calls.lazy().filter(IS_MAIN).group_by("turn").agg(first_call=pl.col("key").first())
    main = (
        turns.lazy()
        .filter(IS_MAIN)
        .join(first_calls, on="turn", how="left", maintain_order="left")
        .with_columns(output_spend=token_rate("output", measure, settings) * pl.col("output"))
        .with_columns(
            pl.col("spend", "output_spend", "rewrite_spend").fill_null(0), step=pl.coalesce("first_call", "key")
        )
        .collect()
    )
    priced = priced_main_turns(main.lazy(), measure, settings, "step")
    # What no call brought in, such as the base or a prompt, leads to the turn that first carried it.
    step = pl.when(pl.col("block") != "output").then(pl.coalesce("call", priced.at_first("step")))
    paid = (
        with_costs(window_entries(rows.dataset, rows.session).collect().lazy(), priced)
        .with_columns(step=step)
        .collect()
    )
    paid = scaled_to_fit(paid, fit_factors(paid, priced))
    carrying = main["spend"].sum() - main["output_spend"].sum() - main["rewrite_spend"].sum()  # type: ignore[operator]
    fit = min(1.0, float(carrying) / (float(paid["cost"].sum()) or 1))
    pooled = (
        paid.lazy()
        .group_by("block", "item")
        .agg(
            spend=pl.col("cost").sum() * fit,
            step=pl.col("step").get(stably_rounded(pl.col("cost").fill_null(0)).arg_max()),
            instances=INSTANCES,
        )
    )
    others = pl.LazyFrame(_other_causes(main, turns.filter(~IS_MAIN), calls), pooled.collect_schema(), orient="row")
    share = 100 * pl.col("spend").sum() / turns["spend"].sum()
    return (
        pl.concat([pooled, others])
        .with_columns(item=pl.when(pl.col("block") == "output").then(pl.lit(OUTPUT_ITEM)).otherwise("item"))
        .group_by("block", "item")
        .agg(pl.col("spend", "instances").sum(), pl.col("step").drop_nulls().first(), share_pct=share)
        .sort(stably_rounded(pl.col("share_pct")), "item", "block", descending=[True, False, False])
        .collect()
    )


def _other_causes(
    main: pl.DataFrame, aside: pl.DataFrame, calls: pl.DataFrame
) -> list[tuple[str, str, float, str | None, int]]:
    """Returns the block, item, spend, step and instances of each cause that is not carrying."""
    longest = main.select(pl.col("step").sort_by("output", "turn").last()).item()
    causes = [("output", OUTPUT_ITEM, float(main["output_spend"].sum()), longest, 0)]
    if (rewrites := main.filter(pl.col("rewritten") > 0)).height:
        cause = _largest(rewrites, "rewrite_cause", "rewrite_spend")
        step = REWRITE_PREFIX + rewrites.sort("rewrite_spend", "turn")["key"][-1]
        causes.append(("rewrites", cause, float(rewrites["rewrite_spend"].sum()), step, rewrites.height))
    if (subagents := aside.filter(IS_SUBAGENT)).height:
        thread = _largest(subagents, "thread", "spend")
        # Where no call is known to have launched it, its own first call or turn stands in.
        ways_in = ((calls, "agent"), (calls, "thread"), (subagents, "thread"))
        launch = next(key for rows, by in ways_in for key in rows["key"].filter(rows[by] == thread))
        threads = subagents["thread"].n_unique()
        causes.append(("delegated", "subagents", float(subagents["spend"].sum()), launch, threads))
    for (kind,), made in aside.filter(~IS_SUBAGENT).group_by("side_call"):
        causes.append(("upkeep", _UPKEEP[kind], float(made["spend"].sum()), made["key"][0], made.height))
    return causes


def _largest(turns: pl.DataFrame, by: str, figure: str) -> str:
    largest: str = turns.lazy().group_by(by).agg(pl.sum(figure)).sort(figure, by).collect()[by][-1]
    return largest
