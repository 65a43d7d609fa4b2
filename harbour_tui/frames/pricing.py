"""Prices each turn in every measure by today's settings, with the missing requests that are noted on it."""

from datetime import datetime

import polars as pl

from harbour_tui.frames.tables import among
from harbour_tui.settings.model import Settings
from harbour_tui.settings.prices import Rates, changes_by_the_hour, find_price

# Nothing says how missing requests were billed, so they take the standard rates.
_STANDARD = {
    "fast": pl.lit(False),
    "service_tier": pl.lit(None, pl.String),
    "own_cost": pl.lit(None, pl.Float64),
    "window": pl.lit(0),
    "unrecorded_output": pl.lit(0),
}
REGIONAL = 1.1  # times the price, for a turn that was confined to one region
WEB_SEARCH = 0.01  # dollars
_KINDS = Rates._fields
_KEYS = ("model", "service_tier", "_period")
_RATES_SCHEMA = pl.Schema(
    {"tier": pl.Float64(), "_has_rate": pl.Boolean(), "_long_above": pl.Int64()}
    | {f"_{kind}": pl.Float64() for kind in _KINDS}
)
_COUNTS = {
    **{kind: pl.col(kind) for kind in _KINDS},
    "cache_write": pl.col("cache_write") - pl.col("cache_write_1h"),
}


def priced(turns: pl.DataFrame, settings: Settings) -> pl.LazyFrame:
    """Adds `tokens`, `units`, `cost` (null if unpriced) and `unrecorded_cost`, the model's `tier`, and the dollars
    that one token cost this turn to read from the cache, to write to it and to put out: `read_price` and so on.

    A turn that has no rate is `priced_by_agent` if it has an `own_cost`, which is spread over its tokens by weight.
    """
    return at_rates(*with_rates(turns, settings), settings)


def with_rates(turns: pl.DataFrame, settings: Settings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Returns the turns and a table of their rates. A turn's are in row `_rates`, and those of a long window next."""
    stored_tier = pl.when("fast").then(pl.lit("fast"))  # older sessions have only `fast`
    turns = turns.rechunk().with_columns(service_tier=pl.coalesce("service_tier", stored_tier))
    keys = turns.select("model", "service_tier", _period=_period(turns, settings))
    starts_run = keys.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
    runs = keys.filter(starts_run)
    wanted = runs.unique().with_row_index("pair")
    pairs = runs.join(wanted, on=_KEYS, nulls_equal=True, maintain_order="left")["pair"]
    tiers = {model: settings.tier(model) for model in set(wanted["model"])}
    rows = [row for _, *key in wanted.rows() for row in _rates_rows(settings, tiers[key[0]], *key)]
    places = (pairs * 2).gather(starts_run.cum_sum() - 1)
    return turns.with_columns(places.alias("_rates")), pl.DataFrame(rows, _RATES_SCHEMA, orient="row")


def at_rates(turns: pl.DataFrame, rates: pl.DataFrame, settings: Settings) -> pl.LazyFrame:
    """Does the arithmetic of `priced`, for turns `with_rates`. Their counts of tokens may have changed since."""
    is_long = (turns["window"] > rates["_long_above"].gather(turns["_rates"])).fill_null(False)
    by_agent = pl.col("priced_by_agent")
    scale = pl.when(pl.col("region").is_null()).then(1e-6).otherwise(REGIONAL * 1e-6)
    weight = {kind: pl.lit(value) for kind, value in settings.weights._asdict().items()}
    own_rate = pl.col("own_cost") / pl.when(pl.col("_weighted") > 0).then("_weighted")
    price = {kind: pl.col(f"_{kind}") for kind in _KINDS}
    searches = pl.col("web_searches").fill_null(0) * WEB_SEARCH
    return (
        turns.with_columns(rates[turns["_rates"] + is_long])
        .lazy()
        .with_columns(priced_by_agent=pl.col("own_cost").is_not_null() & ~pl.col("_has_rate"), _weighted=_total(weight))
        .with_columns(
            pl.when(by_agent).then(own_rate * weight[kind]).otherwise(price[kind] * scale).alias(f"_{kind}")
            for kind in _KINDS
        )
        .with_columns(
            tokens=pl.sum_horizontal("input", "output", "cache_read", "cache_write"),
            units=pl.col("tier") * pl.col("_weighted"),
            cost=pl.when(by_agent).then("own_cost").otherwise(_total(price) + searches),
            unrecorded_cost=pl.col("unrecorded_output") * price["output"],
            read_price=price["cache_read"],
            write_price=write_rate(price["cache_write"], price["cache_write_1h"]),
            output_price=price["output"],
        )
        .select(pl.exclude("^_.*$"))
    )


def write_rate(short: pl.Expr, long: pl.Expr) -> pl.Expr:
    """Blends the rates of the two cache lifetimes as this turn used them."""
    return short + (long - short) * pl.col("cache_write_1h") / pl.col("cache_write").clip(1)


def _total(rates: dict[str, pl.Expr]) -> pl.Expr:
    return pl.sum_horizontal((_COUNTS[kind] * rates[kind] for kind in _KINDS), ignore_nulls=False)


def _period(turns: pl.DataFrame, settings: Settings) -> pl.Expr:
    """Returns the start of the time in which a turn's rates cannot change: its day, or for a few models a half-hour."""
    day, models = pl.col("at").dt.truncate("1d"), turns["model"].rle().struct.field("value").unique()
    if hourly := [model for model in models if changes_by_the_hour(model, settings.prices)]:
        return pl.when(among(hourly, "model")).then(pl.col("at").dt.truncate("30m")).otherwise(day)
    return day


def _rates_rows(
    settings: Settings, tier: float | None, model: str, service_tier: str | None, at: datetime
) -> list[tuple[object, ...]]:
    """Returns the row for a usual window, and the row for a long one."""
    price, unknown = find_price(model, at, service_tier, settings.prices), (None,) * len(_KINDS)
    has_rate = price is not None and service_tier in (None, price.service_tier)
    shared = 1.0 if tier is None else tier, has_rate, price.long_above if price else None
    return [(*shared, *(rates or unknown)) for rates in ((price.rates, price.long_rates) if price else (None, None))]


def priced_with_missing(turns: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Returns the turns `priced`, and with `missing_cost`. It is null where what is missing has no price."""
    costs = pl.zeros(turns.height, pl.Float64, eager=True).alias("missing_cost")
    if turns["missing"].null_count() < turns.height:
        notes = priced_notes(turns, settings)
        sums = notes.group_by("row").agg(pl.when(pl.col("cost").count() > 0).then(pl.col("cost").sum())).sort("row")
        costs = costs.scatter(sums["row"], sums["cost"]) if sums.height else costs
    return priced(turns, settings).collect().with_columns(costs)


def priced_notes(turns: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Returns the `cause`, `key` and `cost` of each thing that is missing, with the number of its turn's `row`."""
    noted = turns.select("at", "region", "missing").with_row_index("row").filter(pl.col("missing").list.len() > 0)
    notes = priced(noted.explode("missing").unnest("missing").with_columns(**_STANDARD), settings)
    return notes.filter(pl.col("tokens") + pl.col("web_searches") > 0).select("row", "cause", "key", "cost").collect()
