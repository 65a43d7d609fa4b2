"""`effort`: who could try the model at one step less of effort."""

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate, total
from harbour_tui.analysis.core.recent import recent_or_in_range
from harbour_tui.analysis.levers.estimates import LeverEstimate, estimate_of
from harbour_tui.analysis.levers.findings import LEAST_SHARE, Finding, Survey, combined_advice
from harbour_tui.analysis.levers.owners import EVERYONE, FEWEST_SESSIONS, Owner, by_owner
from harbour_tui.analysis.replay.changes import AT_MOST
from harbour_tui.analysis.replay.engine import in_target
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import MEASURES
from harbour_tui.text.numbers import counted, name_list, tokens

_ONE_STEP_DOWN = {"max": "high", "xhigh": "high", "high": "medium"}


def effort(survey: Survey) -> LeverEstimate:
    return estimate_of(_finding(survey), "Nobody's latest sessions record a high effort.")


def _finding(survey: Survey) -> Finding | None:
    selection = survey.selection
    output = {each: pl.col("output") * token_rate("output", each, selection.settings) for each in MEASURES}
    high = selection.turns.filter(among(_ONE_STEP_DOWN, "effort"), IS_MAIN)
    sums = high.with_columns(**output).group_by("sid", "effort").agg(pl.sum("output"), *map(total, MEASURES)).collect()
    if sums.is_empty():
        return None
    higher = _above_high(survey)
    targets = {
        owner: rows
        for owner, its in by_owner(survey.owners, sums).items()
        if (rows := _at_latest_effort(owner, its)).height >= FEWEST_SESSIONS
        and not _has_stepped_down(owner, rows["effort"][0], higher)
        and survey.gain(rows) >= LEAST_SHARE * survey.spend()
    }
    if not targets:
        return None
    levels = {owner: str(rows["effort"][0]) for owner, rows in targets.items()}
    uses = [
        f"{owner.name} ran {counted(rows.height, 'session')} at {levels[owner]}, which wrote "
        f"{tokens(int(rows['output'].sum()))}"
        for owner, rows in targets.items()
    ]
    evidence = (
        f"{name_list(uses)}. The bound is the price of that output, thinking included. Less effort can also change how "
        "many turns the work takes, which only a trial shows."
    )
    advice = combined_advice(_advice(owner, _ONE_STEP_DOWN[level]) for owner, level in levels.items())
    names = [owner.name for owner in targets]
    title = f"Try one step less of effort: {name_list(names)}"
    savings = pl.concat(targets.values()).select("sid", pl.col(MEASURES).cast(pl.Float64))
    return Finding("effort", ", ".join(names), title, evidence, advice, AT_MOST, savings, idea=EVERYONE)


def _at_latest_effort(owner: Owner, sums: pl.DataFrame) -> pl.DataFrame:
    """Keeps the high effort that wrote most in the owner's last few sessions, if they had one."""
    latest = sums.filter(among(owner.sessions["sid"].tail(FEWEST_SESSIONS)))
    usual = latest.group_by("effort").agg(pl.sum("output")).sort("output", "effort")["effort"]
    return sums.filter(effort=usual[-1]) if usual.len() else latest


def _above_high(survey: Survey) -> pl.DataFrame:
    """Returns the recent sessions, in the range or not, that ran at an effort from which `high` is the step down."""
    dataset = survey.selection.dataset
    recent = recent_or_in_range(dataset, survey.selection.query)
    higher = dataset.rows_of(dataset.turns, recent).filter(among(("max", "xhigh"), "effort"), IS_MAIN)
    return recent.lazy().join(higher.select("sid"), on="sid", how="semi").collect()


def _has_stepped_down(owner: Owner, level: str, higher: pl.DataFrame) -> bool:
    """Returns whether they came down from a higher level, or have set the next. One step is one trial."""
    from_above = higher.filter(in_target(owner.target)).height if level == "high" and higher.height else 0
    return from_above >= FEWEST_SESSIONS or owner.has_already("effort", _ONE_STEP_DOWN[level])


def _advice(owner: Owner, level: str) -> Advice:
    by_hand = Advice(f"Set the effort to {level} in {owner.target.agent}.", "Set the effort back.")
    return owner.advice("effort", level) or by_hand
