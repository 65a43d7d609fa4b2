"""The ways in which two sides differ besides the change under test."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from harbour_tui.analysis.compare.sides import Side
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import name_list

CORRECTNESS = "Whether the work was correct is not seen here: a cheaper side may also have done worse."
_NOTABLE_SHIFT = 0.1  # of a side's turns or sessions


def comparability(
    a: Side, b: Side, measured: Sequence[pl.DataFrame], rows: pl.DataFrame, query: Query
) -> Iterator[str]:
    yield from (*a.notices, *b.notices)
    empty = [(name, side) for name, side in zip("ab", (a, b), strict=True) if side.sessions.is_empty()]
    yield from (f"Side {name} ({side.label}) has no sessions, so there is nothing to compare." for name, side in empty)
    if empty:
        return
    if both := len(set(a.sessions["session"]) & set(b.sessions["session"])):
        yield f"The sides share {both:,} of their sessions, which hides any difference."
    if query.measure == "cost" and any(_turns(side, side.sessions, "cost").has_nulls() for side in (a, b)):
        yield "Some turns have no price and are left out. Compare in units, or add [prices] to the settings."
    for repo in rows["repo"].unique(maintain_order=True):
        differences = _differences((a, b), [side.filter(repo=repo) for side in measured])
        yield from (f"In {repo}, the sides differ in {difference}." for difference in differences)
    yield from _unpaired(*measured)
    yield from _opposite_orders(rows)


def _differences(sides: Sequence[Side], measured: Sequence[pl.DataFrame]) -> Iterator[str]:
    models = (_turns(side, sessions, "model") for side, sessions in zip(sides, measured, strict=True))
    if shift := _shift(*map(_shares, models)):
        yield f"models, by share of turns: {shift}"
    if shift := _shift(*(_shares(sessions["role"]) for sessions in measured)):
        yield f"role mix, by share of sessions: {shift}"
    compacting = [sessions.select((pl.col("compactions") > 0).mean()).item() for sessions in measured]
    if abs(compacting[0] - compacting[1]) >= _NOTABLE_SHIFT or min(compacting) == 0 < max(compacting):
        yield "compactions: {:.0%} of a's sessions compact, and {:.0%} of b's".format(*compacting)
    if all(sessions["unsettled"].count() and sessions["spend"].sum() for sessions in measured):
        unsettled = [sessions.select(pl.sum("unsettled") / pl.sum("spend")).item() for sessions in measured]
        if abs(unsettled[0] - unsettled[1]) >= _NOTABLE_SHIFT:
            yield "work that may yet land: {:.0%} of a's spend is open or unknown, and {:.0%} of b's".format(*unsettled)


def _turns(side: Side, sessions: pl.DataFrame, column: str) -> pl.Series:
    return side.dataset.rows_of(side.dataset.turns, sessions).select(column).collect().to_series()


def _shares(values: pl.Series) -> dict[str, float]:
    return dict(values.value_counts(normalize=True).rows())


def _shift(a: Mapping[str, float], b: Mapping[str, float]) -> str:
    moved = {name: abs(a.get(name, 0) - b.get(name, 0)) for name in sorted({*a, *b})}
    if sum(moved.values()) / 2 < _NOTABLE_SHIFT:
        return ""
    most = sorted(moved, key=lambda name: -moved[name])[:3]
    return ", ".join(f"{name} {a.get(name, 0):.0%} to {b.get(name, 0):.0%}" for name in most if moved[name] >= 0.01)


def _unpaired(a: pl.DataFrame, b: pl.DataFrame) -> Iterator[str]:
    for name, ours, theirs in (("a", a, b), ("b", b, a)):
        groups = ours.join(theirs, on=["repo", "role"], how="anti").select("repo", "role").unique().sort("repo", "role")
        if names := [f"{role} in {repo}" for repo, role in groups.rows()]:
            yield f"Only on side {name}, so with no rows of their own: {name_list(names)}."
    if a.height and b.height and set(a["repo"]).isdisjoint(b["repo"]):
        yield "The sides have no repo in common. If two names are one repo, join them under [aliases] in the settings."


def _opposite_orders(rows: pl.DataFrame) -> Iterator[str]:
    per_item = rows.filter(pl.col("figure").is_in(["tokens_per_delivered", "tokens_per_handled"]))
    for (role, _), pair in per_item.drop_nulls("difference").group_by("role", "repo", maintain_order=True):
        if pair.height == 2 and pair["difference"].product() < 0:
            delivered, handled = ("b", "a") if pair["difference"][0] < 0 else ("a", "b")
            yield f"For {role}, {delivered} is cheaper per item delivered, but {handled} is cheaper per item handled."
