"""What long-lived agents spend per item delivered and per item handled: main threads only, in unweighted tokens."""

import polars as pl

from harbour_tui.analysis.context.carried import main_turns, window_entries
from harbour_tui.analysis.context.held import held_entries
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import in_range
from harbour_tui.analysis.core.groups import ALL, PERIODS, group_key, grouped
from harbour_tui.analysis.core.measures import IS_MAIN, IS_SUBAGENT, SESSION_COUNT, count_where, percent
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.fleets.schema import all_fleets
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

_AGENT, _PART = ["fleet", "role"], ["sid", "key"]


def handoffs(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the figures of the named role or session, or else of the agents that hand off or compact, if any."""
    selection = Selection.of(dataset, query)
    if not (query.role or query.session):
        restarting = long_lived(dataset, selection.sessions)
        selection = selection if restarting.is_empty() else selection.only(restarting)
    return handoff_figures(selection)


def handoff_calls(dataset: Dataset) -> pl.DataFrame:
    """Returns the `sid` and `turn` of each call that ended its own session, which can show as an error."""
    asked = dataset.touches.filter(IS_MAIN, action="handoff").select("sid", key="call")
    theirs = among(asked["sid"])
    last = dataset.turns.filter(theirs, IS_MAIN).group_by("sid").agg(last=pl.col("turn").max())
    status = pl.col("status")
    return (
        dataset.calls.filter(theirs)
        .join(asked, on=["sid", "key"], how="semi")
        .join(last, on="sid")
        .filter(status.is_in(["ok", "pending"]) | ((status == "failed") & (pl.col("turn") == pl.col("last"))))
        .group_by("sid")
        .agg(pl.col("turn").max())
    )


def of_roles_that_hand_off(dataset: Dataset, sessions: pl.DataFrame) -> pl.DataFrame:
    roles = dataset.sessions.filter(among(handoff_calls(dataset)["sid"])).select(_AGENT)
    return sessions.join(roles, on=_AGENT, how="semi")


def long_lived(dataset: Dataset, sessions: pl.DataFrame) -> pl.DataFrame:
    """Returns every session of a role that hands off, and any other that compacts."""
    compacting = dataset.turns.select("sid", "compacted").filter("compacted")["sid"]
    return sessions.filter(among(of_roles_that_hand_off(dataset, sessions)["sid"]) | among(compacting))


def marked_turns(dataset: Dataset, sessions: pl.DataFrame) -> pl.DataFrame:
    """Returns the main turns. A `stretch` runs from a session's start or a compaction, and is `reorienting` until the
    turn of its first outward action. `handoff` marks the turn that ends a session by choice."""
    outward = (
        dataset.rows_of(dataset.calls, sessions)
        .filter(IS_MAIN, pl.col("productive") | (pl.col("own_output") & (pl.col("beat") > 0)))
        .group_by("sid", "turn")
        .agg(outward=pl.lit(True))
    )
    ending = handoff_calls(dataset).lazy().with_columns(handoff=True)
    return (
        main_turns(dataset, sessions)
        .join(outward, on=["sid", "turn"], how="left", maintain_order="left")
        .join(ending, on=["sid", "turn"], how="left", maintain_order="left")
        .with_columns(pl.col("outward", "handoff").fill_null(False), stretch=pl.col("compacted").cum_sum().over("sid"))
        .with_columns(reorienting=pl.col("outward").cum_sum().over("sid", "stretch") == 0)
        .collect()
    )


def handoff_figures(selection: Selection) -> pl.DataFrame:
    """Returns a row for each group under its query's `by`, and the row `all`."""
    dataset, query = selection.dataset, selection.query
    tracking = [fleet.name for fleet in all_fleets(dataset.settings.fleets) if fleet.records("close")]
    sums = _session_sums(selection)
    keyed = sums.join(selection.sessions.select("sid", *_AGENT, tracked=among(tracking, "fleet")), on="sid")
    figures = [
        SESSION_COUNT,
        pl.col(name for name in sums.columns if name not in _PART).sum(),
        pl.col("tracked").any(),
        # A session whose fleet shows no closed items has no part in a figure per item.
        (pl.col("tokens", "reorientation_tokens") * pl.col("tracked")).sum().name.prefix("tracked_"),
    ]
    rows = grouped(keyed, figures, query, "tokens")
    counts = (pl.when("tracked").then(pl.col(name).fill_null(0)).alias(name) for name in ("delivered", "handled"))
    return (
        rows.join(_items(dataset, keyed, query), on="key", how="left", maintain_order="left")
        .with_columns(*counts, added=pl.when(key=ALL).then("added_once").otherwise("added"))
        .select(
            *("key", "sessions", "handoffs", "compactions", "turns", "tokens", "reorientation_tokens"),
            *("delivered", "handled"),
            tokens_per_delivered=_per("tracked_tokens", "delivered"),
            tokens_per_handled=_per("tracked_tokens", "handled"),
            reorientation_per_delivered=_per("tracked_reorientation_tokens", "delivered"),
            reorientation_per_handled=_per("tracked_reorientation_tokens", "handled"),
            reorientation_pct=percent(pl.col("reorientation_tokens"), pl.col("tokens")),
            mean_window=_per("work_window", "work_turns"),
            base_pct=percent(pl.col("base"), pl.max_horizontal("window", pl.col("base") + pl.col("added_carried"))),
            mean_resends=_per("added_carried", "added"),
            subagent_tokens="subagent_tokens",
        )
    )


def _per(amount: str, count: str) -> pl.Expr:
    return pl.when(pl.col(count) > 0).then(pl.col(amount) / pl.col(count))


def _session_sums(selection: Selection) -> pl.DataFrame:
    """Returns the sums for each `sid` and `key`."""
    dataset, by = selection.dataset, selection.query.by
    opening, is_base = pl.col("opening"), pl.col("block") == "base"
    marked = marked_turns(dataset, selection.sessions).lazy()
    marked = marked.with_columns(opening=pl.col("outward").cum_sum().over("sid") == 0).filter(selection.is_selected)
    turns = (
        selection.keyed(marked, by)
        .group_by(_PART)
        .agg(
            pl.col("tokens", "window").sum(),
            turns=pl.len().cast(pl.Int64),
            handoffs=count_where(pl.col("handoff")),
            compactions=count_where(pl.col("compacted")),
            reorientation_tokens=pl.col("tokens").filter(opening).sum(),
            work_window=pl.col("window").filter(~opening).sum(),
            work_turns=count_where(~opening),
        )
        .collect()
    )
    carried = (
        held_entries(selection, window_entries(dataset, selection.sessions), "ratio", by)
        .with_columns(once=pl.col("entry").is_first_distinct())
        .group_by(_PART)
        .agg(
            base=pl.col("carried").filter(is_base).sum(),
            added=pl.col("tokens").filter(~is_base).sum(),
            added_once=pl.col("tokens").filter(~is_base, "once").sum(),  # though several groups held it
            added_carried=pl.col("carried").filter(~is_base).sum(),
        )
    )
    delegated = (pl.col("tokens") * IS_SUBAGENT).sum().alias("subagent_tokens")
    subagents = selection.keyed_turns(by).group_by(_PART).agg(delegated).collect()
    return subagents.join(turns, on=_PART, how="left").join(carried, on=_PART, how="left")


def _items(dataset: Dataset, keyed: pl.DataFrame, query: Query) -> pl.DataFrame:
    """Returns the items closed in each `key`'s period by the same fleet's other agents, and by anyone in it."""
    closed = (
        dataset.touches.filter(in_range("at", query), pl.col("thing") != "", action="close")
        .join(dataset.sessions.select("sid", "fleet", closer="role"), on="sid")
        .select("fleet", "closer", "thing", "at")
    )
    seen = keyed.select("key", *_AGENT).unique().join(closed, on="fleet")
    in_period = seen.filter(pl.col("key") == group_key(query)) if query.by in PERIODS else seen
    thing = pl.col("thing")
    counts = {"delivered": thing.filter(pl.col("closer") != pl.col("role")).n_unique(), "handled": thing.n_unique()}
    both = pl.concat([in_period, seen.with_columns(key=pl.lit(ALL))])
    return both.group_by("key").agg(**counts).cast(dict.fromkeys(counts, pl.Int64))
