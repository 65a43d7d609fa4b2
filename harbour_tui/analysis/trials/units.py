"""Which turns belong to which unit of a trial, and when the units are in."""

from datetime import UTC, datetime, timedelta

import polars as pl

from harbour_tui.analysis.core.branch_tickets import known_ticket_keys
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.fleets.tickets import work_named_by_branch
from harbour_tui.frames.tables import among
from harbour_tui.host.trial import TO_PRODUCTIVE, Trial, digest

FOLLOWED_FOR = timedelta(days=14)  # from a unit's start, so that work which never ends cannot hold a trial open
_QUIET_PERIOD = timedelta(days=1)
_OUTCOMES_BY_RANK = ("landed", "reverted", "open", "dropped", "unknown", "no_change")


def unit_turns(dataset: Dataset, trial: Trial) -> pl.DataFrame:
    """Returns every turn with its `unit`, when that `began`, and whether it `counts` towards the trial's figure."""
    ticket = pl.when(~among(dataset.no_tickets, "ticket")).then("ticket")
    turns = (
        dataset.turns.select("sid", "beat", "thread", "turn", "at", "branch", "ticket", "cost", "units")
        .join(dataset.sessions.select("sid", "session"), on="sid", maintain_order="left")
        .with_columns(piece=pl.coalesce(ticket, "session"))
    )
    digests = {piece: digest(trial.name, piece) for piece in turns["piece"].unique()}
    turns = turns.with_columns(pl.col("piece").replace_strict(digests, return_dtype=pl.String))
    if trial.gives:
        turns = turns.join(_as_the_hook_saw(dataset, trial, turns), on="sid", maintain_order="left")
    else:
        turns = turns.with_columns(unit="piece", is_given=pl.lit(None, pl.Boolean))
    # A ticket may have been worked on before any session started on its branch.
    earlier = turns.filter(pl.col("at") < trial.started).group_by(unit="piece").agg(earlier=pl.min("at"))
    turns = turns.join(earlier, on="unit", how="left", maintain_order="left")
    turns = turns.with_columns(began=pl.min_horizontal("earlier", pl.min("at").over("unit")), counts=True)
    return _up_to_productive(dataset, turns) if trial.figure == TO_PRODUCTIVE else turns


def _as_the_hook_saw(dataset: Dataset, trial: Trial, turns: pl.DataFrame) -> pl.DataFrame:
    """Returns each session's unit by the branch that it started on, since the hook runs before the first prompt."""
    branches = turns.group_by("sid").agg(pl.col("branch").sort_by(~IS_MAIN, "at").drop_nulls().first())
    starts = dataset.sessions.select("sid", "session", "start_repo").join(branches, on="sid")
    keys = {*dataset.settings.ticket_keys, *known_ticket_keys(dataset.frames)}
    handouts = {handout.session: handout for handout in dataset.handouts}
    rows = []
    for sid, session, repo, branch in starts.rows():
        if handout := handouts.get(digest(trial.name, session)):
            rows.append((sid, handout.unit, handout.is_given))
        else:
            rows.append((sid, digest(trial.name, work_named_by_branch(branch or "", repo, keys) or session), False))
    return pl.DataFrame(rows, {"sid": pl.Int64, "unit": pl.String, "is_given": pl.Boolean}, orient="row")


def _up_to_productive(dataset: Dataset, turns: pl.DataFrame) -> pl.DataFrame:
    """Counts only the turns before a productive call, and always the first, since zero has no logarithm."""
    productive = dataset.calls.filter("productive").select("sid", "thread", "turn", productive=True).unique()
    turns = turns.join(productive, on=["sid", "thread", "turn"], how="left", maintain_order="left")
    at = pl.col("at")
    is_early = (at < at.filter("productive").min()).fill_null(True) | (at == at.min())
    return turns.with_columns(counts=is_early.over("sid", "unit"))


def enrolled(turns: pl.DataFrame, trial: Trial, now: datetime) -> tuple[pl.DataFrame, str, bool]:
    """Returns the first units to begin, up to the planned number, the measure of their spend, and whether all are in.

    Nothing that comes after their close counts.
    """
    began, now = pl.col("began"), now.astimezone(UTC)
    is_in_time = began.is_between(trial.started, min(trial.stopped or now, now))
    firsts = turns.filter(is_in_time).select("began", "unit").unique().sort("began", "unit").head(trial.planned)
    turns = turns.filter(among(firsts["unit"], "unit"), pl.col("at") < began + FOLLOWED_FOR, pl.col("at") <= now)
    close = _close(turns["at"], firsts["began"][-1]) if firsts.height == trial.planned else None
    if close:
        turns = turns.filter(pl.col("at") < close)
    measure = "units" if turns["cost"].has_nulls() else "cost"
    outcome = pl.col("outcome").cast(pl.Enum(_OUTCOMES_BY_RANK)).min() if "outcome" in turns else pl.lit("unknown")
    units = turns.group_by("unit").agg(
        spend=pl.col(measure).filter("counts").sum(),
        sessions=pl.col("sid").n_unique(),
        is_given=pl.col("is_given").any(),
        outcome=outcome.cast(pl.String),
    )
    return units.sort("unit"), measure, close is not None and close <= now


def _close(times: pl.Series, last_began: datetime) -> datetime:
    """Returns the end of the first quiet day since the last unit began. Later turns cannot move it."""
    since = times.filter(times >= last_began).append(pl.Series([last_began], dtype=times.dtype)).sort()
    last_turn: datetime = since.filter((since.shift(-1) - since >= _QUIET_PERIOD).fill_null(True))[0]
    return last_turn + _QUIET_PERIOD
