"""Each window of a subscription's limits, from real readings only, and what the sessions spent in it."""

from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.filters import given_filters, matching_sessions
from harbour_tui.analysis.core.measures import UNPRICED_TURNS, known_sum
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import TIME, among
from harbour_tui.host.cache_and_quota import runs_out_at, window_name
from harbour_tui.host.readings import ACCOUNT, SAME_RESET_SECONDS
from harbour_tui.settings.query import Query

_LIMIT = ("agent", "source", "account", "window_minutes")
_SAME_RESET = timedelta(seconds=SAME_RESET_SECONDS)
_INTERNAL = ("people", "ended", "folders", "readers")  # columns that no report shows
_ACCOUNT_LAST = (pl.exclude("account"), "account")  # so that the older columns keep their places in CSV
_MOST_NAMED = 3


def quota(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns a row for each window, the latest first. By session, it has a row for each session in each window."""
    found = windows(dataset, query)
    if query.since:
        found = found.filter(pl.coalesce("resets_at", "read_at") > query.since)
    if query.until:
        found = found.filter(pl.coalesce("started", "read_at") < query.until)
    spent = _spent(Selection.of(dataset, query), found)
    found = found.drop(_INTERNAL).with_columns(pl.col(TIME).dt.convert_time_zone(query.zone.key))
    if query.by == "session":
        rows = found.join(spent, on="key", maintain_order="left_right")
        return rows.with_columns(key=pl.format("{}:{}", "session", "key")).select(*_ACCOUNT_LAST)
    share = pl.col("cost_pct").round().cast(pl.Int64)
    sums = spent.group_by("key").agg(
        known_sum("cost"),
        pl.sum("unpriced_turns"),
        sessions=pl.len().cast(pl.Int64),
        used_by=pl.format("{} {}%", pl.col("session").str.head(8), share).head(_MOST_NAMED).str.join(", "),
    )
    is_idle = pl.col("sessions").is_null() & pl.col("started").is_not_null()
    nothing = (pl.when(is_idle).then(0).otherwise(name).alias(name) for name in ("cost", "unpriced_turns", "sessions"))
    return found.join(sums, on="key", how="left", maintain_order="left").with_columns(nothing).select(*_ACCOUNT_LAST)


def windows(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns each window with its highest reading, since use only rises and an idle session repeats an old one."""
    readings = _readings(dataset, query).sort(*_LIMIT, "resets_at")
    moved = pl.col("resets_at").diff().over(_LIMIT) > _SAME_RESET
    number = pl.when(pl.col("resets_at").is_not_null()).then(moved.fill_null(False).cum_sum())
    found = (
        readings.with_columns(number=number)
        .sort("at")
        .group_by(*_LIMIT, "number")
        .agg(
            used_pct=pl.when(pl.col("resets_at").count() > 0).then(pl.max("used_pct")).otherwise(pl.last("used_pct")),
            resets_at=pl.last("resets_at"),
            read_at=pl.last("at"),
            people=pl.col("person").drop_nulls().unique().sort(),
            folders=pl.col("folder").append(pl.col("account")).drop_nulls().unique(),
            readers=pl.struct("sid", first_read="at").filter(pl.col("sid").is_first_distinct()),
        )
        .with_columns(
            person=pl.col("people").list.first(),
            started=pl.col("resets_at") - pl.duration(minutes="window_minutes"),
        )
        .sort("resets_at", "read_at")
    )
    # A limit can be reset early, and then the next window starts before this one's time is up.
    following = pl.col("started").shift(-1).over(*_LIMIT, "person")
    ends = pl.coalesce("resets_at", pl.col("read_at") + pl.duration(minutes="window_minutes"))
    cut_at = pl.when(following >= pl.col("read_at")).then(following)
    stamp = pl.coalesce("resets_at", "read_at").dt.strftime("%Y-%m-%dT%H:%MZ")
    found = (
        found.with_columns(ended=pl.min_horizontal(ends, cut_at))
        .with_columns(current=pl.col("ended") > query.now)
        .filter(pl.col("current") | (pl.col("used_pct") > 0))
        .sort("current", "ended", "window_minutes", *_LIMIT[:3], descending=[True, True, *[False] * 4])
        .with_columns(account=_account_name())
    )
    rows = found.to_dicts()
    key = pl.concat_str("agent", "window_minutes", stamp, "source", "account", separator=":", ignore_nulls=True)
    return found.select(
        key.alias("key"),
        *("agent", "person", "source"),
        pl.Series("window", [window_name(row["window_minutes"]) for row in rows], pl.String),
        *("window_minutes", "used_pct", "started", "resets_at", "read_at", "current"),
        pl.Series("runs_out_at", [_runs_out(row, query.now) for row in rows], TIME),
        *("account", *_INTERNAL),
    )


def current_windows(dataset: Dataset, query: Query) -> list[dict[str, Any]]:
    """Returns the open windows, this machine's first and then the fullest. The range plays no part."""
    if dataset.frames.quotas.is_empty() and dataset.readings.is_empty():
        return []
    found = windows(dataset, query).filter("current")
    return found.sort(pl.col("source").is_null(), "used_pct", descending=True, maintain_order=True).to_dicts()


def _account_name() -> pl.Expr:
    """Returns the config folder's name, or its path if that name is shared, or null for a machine's only account."""
    name, account = pl.col("account").str.extract(r"([^/\\]*)$"), pl.col("account")
    count = account.n_unique().over("agent", "source")
    return (
        pl.when(count == 1)
        .then(None)
        .when(name.n_unique().over("agent", "source") == count)
        .then(name)
        .otherwise(account)
    )


def _readings(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the readings. `account` is the config folder as the agent spelt it, and `folder` is where we found it."""
    folder = pl.col("path").str.extract(ACCOUNT)
    whose = dataset.sessions.select("sid", "session", "person", "source", agent="agent_name", folder=folder)
    recorded = dataset.frames.quotas.join(whose, on="sid").with_columns(account="folder")
    from_status_line = dataset.readings.with_columns(account=pl.col("transcript").str.extract(ACCOUNT))
    owners = whose.drop("agent").unique("session", keep="first")
    from_status_line = from_status_line.join(owners, on="session", how="left")
    found = pl.concat([recorded, from_status_line], how="diagonal").filter(pl.col("at") <= query.now)
    if not given_filters(query):
        return found
    # A limit is the whole account's, so a filter picks accounts and not readings.
    accounts = whose.filter(among(matching_sessions(dataset, query)["sid"]))
    on = ["agent", "source", "person"] if query.person else ["agent", "source"]
    return found.join(accounts, on=on, how="semi", nulls_equal=True)


def _runs_out(row: dict[str, Any], now: datetime) -> datetime | None:
    resets_at = row["resets_at"].timestamp() if row["current"] and row["resets_at"] else None
    at = runs_out_at(row["window_minutes"], row["used_pct"], resets_at, now.timestamp())
    return datetime.fromtimestamp(round(at), UTC) if at else None


def _spent(selection: Selection, found: pl.DataFrame) -> pl.DataFrame:
    """Sums the turns of each window's agent, machine, person and account by session, the most expensive first."""
    folder = pl.col("path").str.extract(ACCOUNT).alias("folder")
    sessions = selection.sessions.select(
        "sid", "session", "title", "source", "started", "last_at", "agent_name", "person", folder
    )
    readers = found.lazy().select("key", "readers").explode("readers").unnest("readers")
    is_theirs = (pl.col("people").list.len() == 0) | pl.col("people").list.contains(pl.col("person"))
    is_in_account = (pl.col("folders").list.len() == 0) | pl.col("folders").list.contains(pl.col("folder"))
    overlaps = (pl.col("last_at") >= pl.col("since")) & (pl.col("started") < pl.col("ended"))
    return (
        found.lazy()
        .select("key", "source", "people", "ended", "folders", "window_minutes", agent_name="agent", since="started")
        .join(sessions.lazy(), on=["agent_name", "source"], nulls_equal=True)
        .filter(overlaps, is_theirs | pl.col("person").is_null())
        .join(readers, on=["key", "sid"], how="left")
        .filter(is_in_account | pl.col("folder").is_null() | pl.col("first_read").is_not_null())
        .join(selection.turns.select("sid", "at", "cost").with_row_index("row"), on="sid")
        .filter(pl.col("at").is_between("since", "ended", "left"), pl.col("at") <= selection.query.now)
        .filter(_is_charged_to_window())
        .group_by("key", "session", "title")
        .agg(known_sum("cost"), UNPRICED_TURNS)
        .with_columns(cost_pct=(100 * pl.col("cost") / pl.sum("cost").over("key")).fill_nan(None))
        .sort("cost", "session", descending=[True, False], nulls_last=True)
        .collect()
    )


def _is_charged_to_window() -> pl.Expr:
    """Picks, of the windows open at a turn, the one that its session had last been told of, or else the next.

    The turn of a session that was told of none of several is in none.
    """
    turn, first_read = ("row", "window_minutes"), pl.col("first_read")
    last_read = first_read.filter(first_read <= pl.col("at")).max().over(turn)
    return (pl.len().over(turn) == 1) | (first_read == pl.coalesce(last_read, first_read.min().over(turn)))
