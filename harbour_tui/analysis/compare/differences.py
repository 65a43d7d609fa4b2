"""Two selections side by side, for each repo and role: both figures, the difference and its interval."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Literal, NamedTuple

import polars as pl

from harbour_tui.analysis.compare.comparability import comparability
from harbour_tui.analysis.compare.sides import Side, measured_sessions
from harbour_tui.analysis.core.groups import ALL
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.handoffs.figures import handoff_figures, of_roles_that_hand_off
from harbour_tui.analysis.stats.factors import FACTORS, split_change
from harbour_tui.analysis.stats.intervals import Ratio, difference_bounds, observations_needed, ratio, verdict
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

Unit = Literal["spend", "pct", "calls", "tokens"]


class ComparedFigure(NamedTuple):
    label: str
    unit: Unit
    numerator: pl.Expr | None = None  # over sessions: the figure is the sum of these over the sum of the denominators
    denominator: pl.Expr | None = None
    counts_all: bool = False  # even a session that adds nothing below


_SPEND, _EACH = pl.col("spend"), pl.lit(1)
_WAS_PRODUCTIVE = pl.col("calls_to_productive").is_not_null()
_SHARE_OF_TICKET = pl.col("ticket").is_not_null() / pl.len().over("ticket")
SAME_MIX, PER_SESSION = "spend_same_mix", "spend_per_session"
FIGURES = {
    SAME_MIX: ComparedFigure("spend, same role mix", "spend", _SPEND, _EACH),
    PER_SESSION: ComparedFigure("spend per session", "spend", _SPEND, _EACH),
    "spend_per_ticket": ComparedFigure("spend per ticket", "spend", _SPEND, _SHARE_OF_TICKET),
    "spend_per_change": ComparedFigure("per landed change", "spend", _SPEND, pl.col("changes"), counts_all=True),
    "landed_pct": ComparedFigure("share that landed", "pct", 100 * pl.col("landed"), pl.col("judged")),
    "lower_pct": ComparedFigure("orientation at least", "pct", 100 * pl.col("lower"), _SPEND),
    "upper_pct": ComparedFigure("orientation at most", "pct", 100 * pl.col("upper"), _SPEND),
    "refind_strict_pct": ComparedFigure("re-reads, unchanged", "pct", 100 * pl.col("strict"), _SPEND),
    "refind_broad_pct": ComparedFigure("re-reads, any file", "pct", 100 * pl.col("broad"), _SPEND),
    "calls_to_productive": ComparedFigure(
        "calls to get started", "calls", pl.col("calls_to_productive"), _WAS_PRODUCTIVE
    ),
    "spend_to_productive": ComparedFigure("spend to get started", "spend", pl.col("to_productive"), _WAS_PRODUCTIVE),
    "startup": ComparedFigure("mean start-up size", "tokens", pl.col("startup"), pl.col("startup").is_not_null()),
    "mean_window": ComparedFigure("mean window size", "tokens", pl.col("windows"), pl.col("main_turns")),
    "tokens_per_delivered": ComparedFigure("tokens per delivered", "tokens"),
    "tokens_per_handled": ComparedFigure("tokens per handled", "tokens"),
}
_NAMES = dict.fromkeys(("key", "repo", "role"), pl.String)
_ROWS = pl.Schema(
    {
        **_NAMES,
        **dict.fromkeys(("figure", "unit"), pl.String),
        "headline": pl.Boolean,
        **dict.fromkeys(("sessions_a", "sessions_b"), pl.Int64),
        **dict.fromkeys(("a", "b", "difference", "low", "high", "change_pct", "low_pct", "high_pct"), pl.Float64),
        "verdict": pl.String,
        "more_sessions": pl.Int64,
    }
)
_SPLIT = pl.Schema({**_NAMES, **dict.fromkeys(("a", "b", "difference", *FACTORS), pl.Float64)})


@dataclass(frozen=True, eq=False)
class Comparison:
    """Holds the differences, b less a. A repo with several roles also has the role `all`. Repos are never pooled."""

    # `low` and `high` bound `difference`, and the two `_pct` bound `change_pct`. `verdict` is lower, higher, unclear,
    # too few, or no interval. `more_sessions` is roughly what the smaller side lacks to show a change of a fifth.
    rows: pl.DataFrame
    split: pl.DataFrame  # for each repo and role: total spend, and the part of its difference due to each of FACTORS
    warnings: tuple[str, ...]


def compare(a: Side, b: Side, query: Query) -> Comparison:
    """Compares the two sides. The query gives only the measure."""
    measured = _paired(a, b, measured_sessions(a, query), measured_sessions(b, query))
    handing_off = [
        of_roles_that_hand_off(side.dataset, side.sessions)["role"] if side.period else () for side in (a, b)
    ]
    rows: list[dict[str, Any]] = []
    split = []
    for repo, role, ours, theirs in shared_groups(*measured):
        group = {"key": f"{repo}/{role}", "repo": repo, "role": role}
        figures = list(estimated_figures(ours, theirs, role == ALL))
        if any(role in roles for roles in handing_off) and a.period and b.period:
            figures += _per_item(_handoff_row(a, a.period, ours), _handoff_row(b, b.period, theirs))
        for number, row in enumerate(figures):
            name = row["figure"]
            named = {"key": f"{repo}/{role}/{name}", "unit": FIGURES[name].unit, "headline": number == 0}
            rows.append(group | named | {"sessions_a": ours.height, "sessions_b": theirs.height} | row)
        split.append(group | _split(ours, theirs))
    frame = pl.DataFrame(rows, _ROWS)
    return Comparison(frame, pl.DataFrame(split, _SPLIT), tuple(comparability(a, b, measured, frame, query)))


def _paired(a: Side, b: Side, *measured: pl.DataFrame) -> list[pl.DataFrame]:
    """Puts two roles or two repos under one name where they are the sides, or no row would have both."""
    if a.group != b.group or a.group not in ("role", "repo") or any(sessions.is_empty() for sessions in measured):
        return list(measured)
    name = " / ".join(sessions[a.group][0] for sessions in measured)
    return [sessions.with_columns(pl.lit(name).alias(a.group)) for sessions in measured]


def shared_groups(a: pl.DataFrame, b: pl.DataFrame) -> Iterator[tuple[str, str, pl.DataFrame, pl.DataFrame]]:
    """Yields the repos and roles that are on both sides, most expensive first."""

    def shared(ours: pl.DataFrame, theirs: pl.DataFrame, by: str) -> list[tuple[str, pl.DataFrame, pl.DataFrame]]:
        left, right = ours.partition_by(by, as_dict=True), theirs.partition_by(by, as_dict=True)
        pairs = [(str(key[0]), left[key], right[key]) for key in left if key in right]
        return sorted(pairs, key=lambda pair: (-float(pair[1]["spend"].sum()) - float(pair[2]["spend"].sum()), pair[0]))

    for repo, ours, theirs in shared(a, b, "repo"):
        roles = shared(ours, theirs, "role")
        if len(roles) > 1:
            yield repo, ALL, ours, theirs
        yield from ((repo, *role) for role in roles)


def estimated_figures(a: pl.DataFrame, b: pl.DataFrame, mixed: bool) -> Iterator[dict[str, Any]]:
    """Yields each figure of two sides' `measured_sessions`. The first is the headline."""
    parts = {
        f"{name} {place}": part.cast(pl.Float64).fill_null(0)
        for name, figure in FIGURES.items()
        for place, part in (("above", figure.numerator), ("below", figure.denominator))
        if part is not None
    }
    sides = [_with_changes(side).select("cluster", "role", **parts).to_dict(as_series=False) for side in (a, b)]
    for name in FIGURES:
        if f"{name} above" not in parts or (name == SAME_MIX and not mixed):
            continue
        weights = _role_mix(a, b) if name == SAME_MIX else {"": 1.0}
        first, second = (_estimate(side, name, weights) for side in sides)
        if first.value is not None or second.value is not None:
            yield _row(name, first, second, (a.height, b.height))


def _estimate(side: Mapping[str, list[Any]], name: str, weights: Mapping[str, float]) -> Ratio:
    strata = side["role"] if name == SAME_MIX else [""] * len(side["role"])
    observations = zip(side["cluster"], strata, side[f"{name} above"], side[f"{name} below"], strict=True)
    return ratio(observations, weights, FIGURES[name].counts_all)


def _with_changes(sessions: pl.DataFrame) -> pl.DataFrame:
    """Adds each session's part of the `changes` that landed, which its sessions share evenly."""
    pieces = [landed or () for landed in sessions["landed_pieces"].to_list()]
    sharers = Counter(piece for landed in pieces for piece in landed)
    changes = [sum(1 / sharers[piece] for piece in landed) for landed in pieces]
    return sessions.with_columns(changes=pl.Series(changes, dtype=pl.Float64))


def _role_mix(a: pl.DataFrame, b: pl.DataFrame) -> dict[str, float]:
    """Returns each role's share of both sides' sessions. A role needs two tickets a side, or its spread is unknown."""
    tickets = [Counter(side.select("role", "cluster").unique()["role"]) for side in (a, b)]
    sessions = Counter(role for role in (*a["role"], *b["role"]) if min(side[role] for side in tickets) > 1)
    return {role: count / sessions.total() for role, count in sessions.items()}


def _row(name: str, a: Ratio, b: Ratio, sessions: tuple[int, int]) -> dict[str, Any]:
    absolute, relative = difference_bounds(a, b)
    row = _difference(name, a.value, b.value) | {"verdict": verdict(absolute)}
    if absolute:
        row["low"], row["high"] = absolute
    if relative:
        row["low_pct"], row["high_pct"] = (100 * bound for bound in relative)
    if row["verdict"] in ("too few", "unclear") and a.seen and b.seen:
        needed = observations_needed(a, b)
        lacking = (ceil((needed - side.seen) * had / side.seen) for side, had in zip((a, b), sessions, strict=True))
        row["more_sessions"] = max(0, *lacking)
    return row


def _difference(name: str, a: float | None, b: float | None) -> dict[str, Any]:
    row: dict[str, Any] = {"figure": name, "a": a, "b": b}
    if a is not None and b is not None:
        row |= {"difference": b - a, "change_pct": 100 * (b - a) / a if a else None}
    return row


def _handoff_row(side: Side, period: Query, sessions: pl.DataFrame) -> dict[str, Any]:
    picked = side.sessions.filter(among(sessions["sid"]))
    return handoff_figures(Selection(side.dataset, replace(period, by="role"), picked)).row(-1, named=True)


def _per_item(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Returns the figures for each item closed. Items belong to a period, so each side is a single observation."""
    names = [name for name, figure in FIGURES.items() if figure.numerator is None and (a[name] or b[name])]
    return [_difference(name, a[name], b[name]) | {"verdict": "no interval"} for name in names]


def _split(a: pl.DataFrame, b: pl.DataFrame) -> dict[str, float]:
    steps = ("counted_turns", "counted_tokens", "untiered", "spend")
    before, after = ([side.height, *side.select(steps).sum().row(0)] for side in (a, b))
    return {"a": before[-1], "b": after[-1], "difference": after[-1] - before[-1], **split_change(before, after)}
