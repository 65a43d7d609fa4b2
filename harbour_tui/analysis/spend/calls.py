"""What each group's calls are for: each class's part of them, and the questions that they ask."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import grouped
from harbour_tui.analysis.core.measures import percent, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.turn_labels import TURN_ID
from harbour_tui.analysis.spend.usage import with_cost
from harbour_tui.fleets.vocabulary import CLASSES, QUESTIONS
from harbour_tui.settings.query import Query

_MOST_QUESTIONS = 3


def calls(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns each group's calls by class and by question, with those of subagents.

    A call has one class, but can ask several questions or none. A turn's cost is split evenly over its calls.
    """
    selection = Selection.of(dataset, query)
    made = selection.calls.select("call_class", "questions", "size", id=TURN_ID, calls_of_turn=pl.len().over(TURN_ID))
    alike = (
        selection.keyed_turns(query.by)
        .select("sid", "key", "cost", id=TURN_ID)
        .join(made, on="id", how="left")
        .with_columns(pl.col("cost") / pl.col("calls_of_turn").fill_null(1))
        .group_by("sid", "key", "call_class", "questions")
        .agg(pl.col("size").sum(), total("cost"), count=pl.col("call_class").count().cast(pl.Int64))
        .collect()
    )

    def cost(which: pl.Expr, name: str) -> pl.Expr:
        priced = total("cost").is_not_null()
        return pl.when(priced).then((pl.col("cost") * which).sum()).alias(f"{name.replace('-', '_')}_cost")

    def share(of: str, which: pl.Expr, name: str) -> pl.Expr:
        return percent((pl.col(of) * which).sum(), pl.col(of).sum()).alias(f"{name.replace('-', '_')}_pct")

    figures = [
        pl.col("sid").filter(pl.col("count") > 0).n_unique().cast(pl.Int64).alias("sessions"),
        pl.col("count").sum().alias("calls"),
        (pl.col("size") / dataset.bytes_per_token).sum().alias("result_tokens"),
        *(share("count", pl.col("call_class") == name, f"{name}_calls") for name in CLASSES),
        *(share("size", pl.col("call_class") == name, f"{name}_tokens") for name in CLASSES),
        *(share("count", pl.col("questions").list.contains(name), f"asks_{name}") for name in QUESTIONS),
        *(cost(pl.col("call_class") == name, name) for name in CLASSES),
        cost(pl.col("call_class").is_null(), "no-call"),
    ]
    rows = with_cost(grouped(alike, figures, query), dataset, query)
    asked = rows.select("^asks_.*$").rows()
    return rows.with_columns(pl.Series("questions_asked_most", list(map(_asked_most, asked)), pl.String))


def _asked_most(shares: tuple[float | None, ...]) -> str | None:
    ranked = sorted((-share, name) for name, share in zip(QUESTIONS, shares, strict=True) if share)
    return ", ".join(f"{name} {-share:.0f}%" for share, name in ranked[:_MOST_QUESTIONS]) or None
