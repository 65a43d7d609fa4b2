"""What it costs to carry an item: the turn that it enters writes it to the cache, and each later one reads it."""

import polars as pl

_READ = pl.col("read").fill_null(0)


def runs_of(turns: pl.LazyFrame) -> pl.LazyFrame:
    """Returns a row for each unbroken run of one thread's turns, under one `key` if they have keys.

    Its `turn_zero` plus a turn's number is that turn's row.
    """
    owners, row = _owners(turns), pl.col("row").cast(pl.Int64)
    return (
        turns.select(*owners, "turn", starts=_starts_run(owners), rows=pl.len())
        .with_row_index("row")
        .filter("starts")
        .select(
            *owners,
            first_turn="turn",
            last_turn=pl.col("turn") + row.shift(-1).fill_null(pl.col("rows")) - row - 1,
            turn_zero=row - pl.col("turn"),
        )
    )


def in_runs(items: pl.LazyFrame, runs: pl.LazyFrame) -> pl.LazyFrame:
    """Returns each item once for each run that held it, with its `resends` in that run, from `held_from` on."""
    enters = pl.col("enters")
    start, end = pl.max_horizontal(enters, "first_turn"), pl.min_horizontal(enters + pl.col("resends") - 1, "last_turn")
    return (
        items.join(runs, on="sid", maintain_order="left")
        .with_columns(held_from=start, resends=end - start + 1)
        .filter(pl.col("resends") > 0)
        .drop("first_turn", "last_turn")
    )


class PricedTurns:
    """Holds the turns that pay for carrying. Its expressions are over items that are `in_runs` of these turns."""

    def __init__(self, turns: pl.LazyFrame) -> None:
        """Takes each thread's turns in order: a `sid` for the thread, `turn`, and a token's `write` and `read` rate."""
        run = _starts_run(_owners(turns)).cum_sum().set_sorted()
        is_unpriced = pl.col("read").is_null()
        self.turns = (
            turns.with_columns(
                premium=(pl.col("write") - _READ).fill_null(0),
                read=_READ,
                read_so_far=_READ.cum_sum().over(run),
                unpriced=is_unpriced,
                unpriced_so_far=is_unpriced.cum_sum(),
            )
            .drop("write")
            .collect()
            .rechunk()
        )
        self.runs = runs_of(self.turns.lazy()).collect()

    def at_first(self, column: str) -> pl.Expr:
        """Returns this column of the first turn that held the item. Looking up a row is far quicker than a join."""
        return pl.lit(self.turns[column]).gather(pl.col("turn_zero") + pl.col("held_from"))

    def cost(self, written: pl.Expr, held: pl.Expr) -> pl.Expr:
        """Prices the tokens `written` as an item enters and those `held` by each turn. An unpriced turn adds none."""
        writing = written * self.at_first("premium") * (pl.col("held_from") == pl.col("enters"))
        return writing + held * self._sum("read")

    @property
    def unpriced_turns(self) -> pl.Expr:
        return self._sum("unpriced").cast(pl.Int64)

    def _sum(self, column: str) -> pl.Expr:
        last = pl.col("turn_zero") + pl.col("held_from") + pl.col("resends") - 1
        running = f"{column}_so_far"
        return pl.lit(self.turns[running]).gather(last) - self.at_first(running) + self.at_first(column)


def _owners(turns: pl.LazyFrame) -> list[str]:
    return [name for name in turns.collect_schema() if name in ("sid", "key")]


def _starts_run(owners: list[str]) -> pl.Expr:
    changes = (pl.col(name) != pl.col(name).shift() for name in owners)
    return pl.any_horizontal(pl.col("turn").diff() != 1, *changes).fill_null(True)
