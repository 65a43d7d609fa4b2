"""Attribution by growth: what entered a window is sized by how much the window then grew."""

import polars as pl

from harbour_tui.analysis.core.measures import OUTPUT_TOKENS

_SEGMENT = ("sid", "segment")
_AT = ["sid", "enters"]


def by_growth(turns: pl.LazyFrame, base: pl.LazyFrame, content: pl.LazyFrame, output: pl.LazyFrame) -> pl.LazyFrame:
    """Takes the entries as sized by ratio, and sizes them again so that they add up to every window.

    A step's growth goes to the earlier turn's output, and the rest by size to what else entered; if nothing did, the
    output has that too. A step that shrinks scales down all that is held, so an item's `weight` is its tokens over
    the scale at which it entered. A first window has no step to measure: there the base is what the ratio leaves.
    """
    # An image or a loaded tool has no text, but can still be all that entered.
    content = content.with_columns(pl.col("tokens").clip(1))
    growth, opens, anything = pl.col("growth"), pl.col("opens"), pl.col("content").is_not_null()
    first_claim = pl.when(opens).then("base").otherwise("last_output")
    steps = (
        _steps(turns)
        .join(base.select("sid", base="tokens"), on="sid", maintain_order="left")
        .join(content.group_by(_AT).agg(content=pl.col("tokens").sum()), on=_AT, how="left", maintain_order="left")
        .with_columns(claimed=pl.when(anything).then(pl.min_horizontal(growth, first_claim)).otherwise(growth))
        .collect()
        .lazy()
    )
    columns = base.collect_schema().names()
    sized = [
        steps.filter(opens)
        .join(base.drop("enters", "resends"), on="sid", maintain_order="left")
        .with_columns(tokens="claimed"),
        steps.join(content.drop("resends"), on=_AT, maintain_order="right").with_columns(
            tokens=(growth - pl.col("claimed")) * pl.col("tokens") / pl.col("content")
        ),
        steps.filter(~opens).join(output.drop("resends"), on=_AT, maintain_order="left").with_columns(tokens="claimed"),
    ]
    weight = pl.col("tokens") / pl.col("scale")
    return pl.concat([rows.select(*columns, carried=weight * pl.col("scale_ahead"), weight=weight) for rows in sized])


def carried_between(turns: pl.LazyFrame, entered: pl.LazyFrame) -> pl.LazyFrame:
    """Returns these entries, with `carried` counting only their `resends` turns from `held_from` on."""
    steps = _steps(turns)
    on_entry = steps.select("sid", held_from="enters", from_first="scale_ahead")
    on_leaving = steps.select("sid", held_to="enters", after_last=pl.col("scale_ahead") - pl.col("scale"))
    return (
        entered.with_columns(held_to=pl.col("held_from") + pl.col("resends") - 1)
        .join(on_entry, on=["sid", "held_from"], how="left", maintain_order="left")
        .join(on_leaving, on=["sid", "held_to"], how="left", maintain_order="left")
        .with_columns(
            carried=pl.col("weight") * (pl.col("from_first").fill_null(0) - pl.col("after_last").fill_null(0))
        )
        .drop("held_to", "from_first", "after_last")
    )


def _steps(turns: pl.LazyFrame) -> pl.LazyFrame:
    """Returns a row for each turn. A segment opens at a first turn or a compaction, whose whole window is growth."""
    window = pl.col("window").cast(pl.Float64)
    before = window.shift()
    opens = (pl.col("turn") == 1) | pl.col("compacted") | (before == 0)
    return (
        turns.select(
            "sid",
            enters="turn",
            opens=opens,
            segment=opens.cum_sum(),
            last_output=OUTPUT_TOKENS.shift(),
            growth=pl.when(opens).then(window).otherwise((window - before).clip(0)),
            kept=pl.when(opens).then(1.0).otherwise((window / before).clip(0, 1)),
        )
        .with_columns(scale=pl.col("kept").cum_prod().over(_SEGMENT))
        .with_columns(
            scale_ahead=pl.col("scale").cum_sum(reverse=True).over(_SEGMENT),
            resends=pl.col("enters").max().over(_SEGMENT) - pl.col("enters") + 1,
        )
        .filter(pl.col("scale") > 0)
    )
