"""The frames, and the way between them and rows."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

import polars as pl

from harbour_tui.agents.records import REUSED_ID_SEPARATOR, Offer, OwnCost
from harbour_tui.facts.columns import Columns, to_columns
from harbour_tui.facts.rows import (
    FIELDS,
    ROW_TYPES,
    Integers,
    LineType,
    Missing,
    PullRequest,
    SessionFacts,
    Strings,
    Time,
)

# Our frames are in memory already, and starting the streaming engine costs more than most of our queries do.
pl.Config.set_engine_affinity("in-memory")

TIME = pl.Datetime("us", "UTC")
HAS_REUSED_ID = pl.col("key").str.contains(REUSED_ID_SEPARATOR, literal=True)  # its file gave the id to another turn
RESPONSE_ID = pl.col("key").str.split(REUSED_ID_SEPARATOR).list.first()
_DTYPES: dict[Any, pl.DataType] = {
    **dict.fromkeys((Time, Time | None), TIME),
    **dict.fromkeys((int, int | None), pl.Int64()),
    **dict.fromkeys((float, float | None), pl.Float64()),
    **dict.fromkeys((str, str | None), pl.String()),
    **dict.fromkeys((bool, bool | None), pl.Boolean()),
    **dict.fromkeys((Strings, Strings | None), pl.List(pl.String())),
    Integers | None: pl.List(pl.Int64()),
    tuple[OwnCost, ...] | None: pl.List(pl.Struct({"model": pl.String(), "cost": pl.Float64()})),
    tuple[PullRequest, ...] | None: pl.List(
        pl.Struct({"repo": pl.String(), "number": pl.Int64(), "branch": pl.String()})
    ),
    tuple[LineType, ...]: pl.List(pl.Struct({"lines": pl.Int64(), "type": pl.String()})),
    tuple[Offer, ...] | None: pl.List(pl.Struct({"kind": pl.String(), "size": pl.Int64(), "name": pl.String()})),
    tuple[Missing, ...] | None: pl.List(pl.Struct(Missing.__annotations__)),
}
_LIST_ITEMS = {
    "missing": Missing,
    "pull_requests": PullRequest,
    "passed_over": LineType,
    "offers": Offer,
    "own_costs": OwnCost,
}
SCHEMAS = {
    table: pl.Schema({"sid": pl.Int64(), **{name: _DTYPES[kind] for name, kind in row.__annotations__.items()}})
    for table, row in ROW_TYPES.items()
}


@dataclass(frozen=True, eq=False)
class Frames:
    """Holds a frame for each table of `rows.py`. A session's rows stand together and in order, and share a `sid`."""

    files: pl.DataFrame
    sessions: pl.DataFrame
    beats: pl.DataFrame
    turns: pl.DataFrame
    calls: pl.DataFrame
    touches: pl.DataFrame
    blocks: pl.DataFrame
    quotas: pl.DataFrame

    @staticmethod
    def from_facts(sessions: Iterable[SessionFacts]) -> "Frames":
        return Frames.from_columns(to_columns(sessions))

    @staticmethod
    def from_columns(tables: Columns) -> "Frames":
        return Frames(
            **{
                table: pl.DataFrame([_series(name, tables[table][name], dtype) for name, dtype in schema.items()])
                for table, schema in SCHEMAS.items()
            }
        )

    @staticmethod
    def concat(parts: Sequence["Frames"]) -> "Frames":
        """Joins the parts without copying them."""
        if len(parts) < 2:
            return parts[0] if parts else no_frames()
        return Frames(**{table: pl.concat([getattr(p, table) for p in parts], rechunk=False) for table in SCHEMAS})

    @staticmethod
    def gather(parts: Sequence["Frames"]) -> "Frames":
        """Copies each column into one piece, since every query pays for each piece."""
        return Frames.concat(parts).map(pl.DataFrame.rechunk)

    def tables(self) -> Iterator[tuple[str, pl.DataFrame]]:
        return ((table, getattr(self, table)) for table in SCHEMAS)

    def map(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Frames":
        return Frames(**{table: change(frame) for table, frame in self.tables()})

    def sids(self) -> set[int]:
        return {*self.files["sid"], *self.sessions["sid"]}

    def sids_named(self, sessions: Collection[str]) -> set[int]:
        """Returns the `sid` of every copy of the sessions that have these ids."""
        return set(self.sessions.filter(among(sessions, "session"))["sid"])

    def times(self) -> pl.DataFrame:
        """Returns each session's `sid`, `session`, `first_at` and `last_at`. A fork can start after its first turn."""
        first_turns = self.turns.group_by("sid").agg(pl.min("at"))
        sessions = self.sessions.select("sid", "session", "started", "last_at").join(first_turns, on="sid", how="left")
        return sessions.select("sid", "session", first_at=pl.min_horizontal("started", "at"), last_at="last_at")

    def only(self, sids: Collection[int]) -> "Frames":
        return self._where(among(sids))

    def without(self, sids: Collection[int]) -> "Frames":
        return self._where(~among(sids)) if sids else self

    def _where(self, wanted: pl.Expr) -> "Frames":
        return self.map(lambda frame: frame.filter(wanted))

    def to_facts(self) -> list[SessionFacts]:
        found: dict[int, SessionFacts] = {}
        for table, frame in self.tables():
            plain = frame.select("sid", *FIELDS[table]).with_columns(pl.col(TIME).cast(pl.Int64))
            for sid, *values in zip(*map(_values, plain.iter_columns()), strict=True):
                if sid not in found:
                    found[sid] = SessionFacts(sid)
                getattr(found[sid], table).append(ROW_TYPES[table](*values))
        return list(found.values())


@cache
def no_frames() -> Frames:
    return Frames(**{table: schema.to_frame() for table, schema in SCHEMAS.items()})


def among(values: Collection[Any] | pl.Series, column: str = "sid") -> pl.Expr:
    """Returns a filter for the rows whose column has one of these values."""
    if not len(values):
        return pl.lit(False)
    series = values if isinstance(values, pl.Series) else pl.Series(list(values))
    return pl.col(column).is_in(series.implode())


def overlaps(since: datetime | None, until: datetime | None) -> pl.Expr:
    """Returns a filter, over `Frames.times`, for the sessions that ran at some time in the range."""
    after = pl.col("last_at") >= since if since else pl.lit(True)
    return after & (pl.col("first_at") <= until) if until else after


def _series(name: str, values: Sequence[Any], dtype: pl.DataType) -> pl.Series:
    if isinstance(dtype, pl.List):
        # Polars is slow to make a list, and a column holds few different ones.
        distinct = {value: number for number, value in enumerate(dict.fromkeys(values))}
        is_struct = isinstance(dtype.inner, pl.Struct)
        lists = [None if items is None else [i._asdict() if is_struct else i for i in items] for items in distinct]
        return pl.Series(name, lists, dtype).gather([distinct[value] for value in values])
    return pl.Series(name, values, pl.Int64).cast(TIME) if dtype == TIME else pl.Series(name, values, dtype)


def _values(column: pl.Series) -> list[Any]:
    if not isinstance(column.dtype, pl.List):
        return column.to_list()
    row = _LIST_ITEMS.get(column.name)
    return [
        None if items is None else tuple(row(**item) if row else item for item in items) for items in column.to_list()
    ]
