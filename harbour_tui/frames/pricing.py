"""Gives each turn its size in every measure, by today's settings."""

from datetime import date

import polars as pl

from harbour_tui.settings.model import Settings
from harbour_tui.settings.prices import Rates, find_price

REGIONAL = 1.1  # times the price, for a turn that was confined to one region
WEB_SEARCH = 0.01  # dollars
_KINDS = Rates._fields
_RATES_SCHEMA = pl.Schema(
    {
        "model": pl.String(),
        "fast": pl.Boolean(),
        "_day": pl.Date(),
        "tier": pl.Float64(),
        "_long_above": pl.Int64(),
        **{f"_{length}_{kind}": pl.Float64() for length in ("short", "long") for kind in _KINDS},
    }
)
_COUNTS = {
    **{kind: pl.col(kind) for kind in _KINDS},
    "cache_write": pl.col("cache_write") - pl.col("cache_write_1h"),
}


def priced(turns: pl.DataFrame, settings: Settings) -> pl.LazyFrame:
    """Adds `tokens`, `units`, `cost` (null if unpriced) and `unrecorded_cost`, the model's `tier`, and the dollars
    that one token cost this turn to read from the cache, to write to it and to put out: `read_price` and so on."""
    turns = turns.with_columns(_day=pl.col("at").dt.date())
    keys = turns.select("model", "fast", "_day")
    wanted = keys.filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).unique().rows()  # they come in runs
    rates = pl.DataFrame([_rates_row(settings, *key) for key in wanted], _RATES_SCHEMA, orient="row")
    is_long = pl.col("window") > pl.col("_long_above")
    scale = pl.when(pl.col("region").is_null()).then(1e-6).otherwise(REGIONAL * 1e-6)
    price = {kind: pl.when(is_long).then(f"_long_{kind}").otherwise(f"_short_{kind}") * scale for kind in _KINDS}
    weight = {kind: pl.lit(value) for kind, value in settings.weights._asdict().items()}
    return (
        turns.lazy()
        .join(rates.lazy(), on=["model", "fast", "_day"], how="left", maintain_order="left")
        .with_columns(
            tokens=pl.sum_horizontal("input", "output", "cache_read", "cache_write"),
            units=pl.col("tier") * _total(weight),
            cost=(_total(price) + pl.col("web_searches").fill_null(0) * WEB_SEARCH).fill_null(pl.col("own_cost")),
            unrecorded_cost=pl.col("unrecorded_output") * price["output"],
            read_price=price["cache_read"],
            write_price=write_rate(price["cache_write"], price["cache_write_1h"]),
            output_price=price["output"],
        )
        .select(pl.exclude("^_.*$"))
    )


def write_rate(short: pl.Expr, long: pl.Expr) -> pl.Expr:
    """The two cache lifetimes' rates, blended as this turn used them."""
    return short + (long - short) * pl.col("cache_write_1h") / pl.col("cache_write").clip(1)


def _total(rates: dict[str, pl.Expr]) -> pl.Expr:
    return pl.sum_horizontal((_COUNTS[kind] * rates[kind] for kind in _KINDS), ignore_nulls=False)


def _rates_row(settings: Settings, model: str, fast: bool, day: date) -> tuple[object, ...]:
    tier, price = settings.tier(model), find_price(model, day, fast, settings.prices)
    unknown = (None,) * len(_KINDS)
    rates = (price.long_above, *price.rates, *(price.long_rates or unknown)) if price else (None, *unknown, *unknown)
    return model, fast, day, 1.0 if tier is None else tier, *rates
