"""What each of a query's filters means. To add one, give `Query` its field and one of the two tables its line."""

from collections.abc import Callable, Mapping

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import ALL, NO_TICKET, value_of
from harbour_tui.analysis.core.turn_labels import ACTIVITIES
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Query

Filter = Callable[[Dataset, str], pl.Expr]
_DERIVED_GROUPS = ("activity", "skill", "pr", "outcome", "subagent")


def key_of(dataset: Dataset, group: str) -> pl.Expr:
    """Returns the group's key, over turns or sessions as it requires. A period or a command has no such key."""
    return getattr(dataset.labels, group) if group in _DERIVED_GROUPS else value_of(group)


def group_keys(dataset: Dataset, group: str) -> pl.Series:
    if group == "activity":
        return pl.Series(ACTIVITIES)
    if group in SESSION_FILTERS:
        return dataset.sessions.select(value_of(group).unique()).to_series()
    if group == "command":
        names = dataset.labels.commands["command"].unique().cast(pl.String)
        return names.to_frame().select(value_of(group).unique()).to_series()
    return dataset.once(("known", group), lambda: dataset.turns.select(key_of(dataset, group).unique()).to_series())


def _matching_keys(dataset: Dataset, group: str, wanted: str) -> pl.Series:
    """Returns the key that is spelled so, or else those in another letter case: `Grep` is not `grep`."""
    keys = group_keys(dataset, group)
    wanted = f"{ALL} ({group})" if wanted == ALL else wanted
    return keys.filter(keys == wanted if wanted in keys else keys.str.to_lowercase() == wanted.lower())


def _key_filter(group: str) -> Filter:
    return lambda dataset, wanted: key_of(dataset, group).is_in(_matching_keys(dataset, group, wanted).implode())


def _activity(dataset: Dataset, wanted: str) -> pl.Expr:
    """Filters by a mask, which is several times quicker than looking up each turn's activity."""
    return dataset.labels.mask_filter(dataset.labels.activities == wanted.lower())


def command_key(dataset: Dataset, wanted: str) -> str:
    return min(_matching_keys(dataset, "command", wanted), default=wanted)


def _match(dataset: Dataset, wanted: str) -> pl.Expr:
    texts = (
        dataset.sessions.select("sid", text="title"),
        dataset.beats.select("sid", text="title"),
        dataset.blocks.select("sid", "text"),
        dataset.calls.filter(tool_kind="shell").select("sid", text="command"),
    )
    found = pl.col("text").str.contains(f"(?i){pl.escape_regex(wanted)}")
    return among(pl.concat(texts).filter(found)["sid"].unique())


def _session(dataset: Dataset, wanted: str) -> pl.Expr:
    if wanted in dataset.sessions["session"]:
        return pl.col("session") == wanted
    return pl.col("session").str.to_lowercase().str.starts_with(wanted.lower())


def _ticket(dataset: Dataset, wanted: str) -> pl.Expr:
    if wanted.lower() == NO_TICKET:
        return pl.col("ticket").is_null() | among(dataset.no_tickets, "ticket")
    return value_of("ticket").str.to_lowercase() == wanted.lower()


SESSION_FILTERS: dict[str, Filter] = {
    **{group: _key_filter(group) for group in ("person", "role", "repo", "agent", "source")},
    "session": _session,
    "match": _match,
}
TURN_FILTERS: dict[str, Filter] = {
    "ticket": _ticket,
    **{group: _key_filter(group) for group in ("branch", "pr", "outcome", "model", "effort", "skill", "subagent")},
    "activity": _activity,
    "command": lambda dataset, wanted: dataset.labels.mask_filter(
        dataset.labels.calls_command(command_key(dataset, wanted))
    ),
}


def given_filters(query: Query) -> dict[str, str]:
    return {name: wanted for name in (*SESSION_FILTERS, *TURN_FILTERS) if (wanted := getattr(query, name))}


def filter_conditions(filters: Mapping[str, Filter], dataset: Dataset, query: Query) -> list[pl.Expr]:
    return [filters[name](dataset, wanted) for name, wanted in given_filters(query).items() if name in filters]


def turn_mask(dataset: Dataset, *wanted: pl.Expr) -> pl.Series:
    """Returns, for each of the dataset's turns, whether it meets all the conditions."""
    meets = pl.all_horizontal(True, *wanted).fill_null(False)
    return dataset.turns.lazy().with_columns(meets=meets).select("meets").collect().to_series()


def passing_turns(dataset: Dataset, query: Query) -> pl.Series:
    """Returns the `turn_mask` of the filters on turns, without the range."""
    given = tuple(item for item in given_filters(query).items() if item[0] in TURN_FILTERS)
    return dataset.once(
        ("passing", given), lambda: turn_mask(dataset, *filter_conditions(TURN_FILTERS, dataset, query))
    )


def in_range(column: str, query: Query) -> pl.Expr:
    inside = pl.lit(True)
    if query.since:
        inside &= pl.col(column) >= query.since
    return inside & (pl.col(column) < query.until) if query.until else inside


def matching_sessions(dataset: Dataset, query: Query) -> pl.DataFrame:
    """Returns the sessions that pass every filter but the range. A filter on turns needs only one turn to pass."""
    passes = filter_conditions(SESSION_FILTERS, dataset, query)
    if on_turns := filter_conditions(TURN_FILTERS, dataset, query):
        passing = among(dataset.turns["sid"].filter(passing_turns(dataset, query)).unique())
        # One that has made no turn yet goes by its own labels, where it has them.
        if {name for condition in on_turns for name in condition.meta.root_names()} <= {*dataset.sessions.columns}:
            passing |= (pl.col("turns") == 0) & pl.all_horizontal(on_turns)
        passes.append(passing)
    return dataset.sessions.filter(passes) if passes else dataset.sessions
