"""`trim-startup`: who starts larger than they once did, or than others need to, in the same repo."""

from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.context.base import memory_file_at_start
from harbour_tui.analysis.core.installs import stale_installs
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate
from harbour_tui.analysis.core.recent import COMPARABLE_PERIOD, recent_since
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_up_to
from harbour_tui.analysis.levers.estimators.startup_contents import never_called, startup_growth, startups
from harbour_tui.analysis.levers.findings import Finding, Survey
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS, Owner, by_owner, owners_of, with_owners
from harbour_tui.analysis.replay.changes import AT_MOST, REPLAYED, TrimStartup
from harbour_tui.frames.tables import among
from harbour_tui.text.numbers import counted, name_list, short, tokens

_LEAST_EXCESS, _LEAST_MENTIONED, _MOST_OF_AN_UPGRADE = 4_000, 500, 10_000  # tokens
_OWN_PAST = timedelta(weeks=13)
_RECENT = 8  # sessions
_ALIKE = ("start_repo", "agent_name", "headless")
_BY_HAND = Advice("Turn off the servers, plugins and skills that these sessions do not use.", "Turn them on again.")


def trim_startup(survey: Survey) -> LeverEstimate:
    selection, dataset = survey.selection, survey.selection.dataset
    own, main = selection.settings.levers.own_base, selection.turns.filter(IS_MAIN)
    # Others in the same repo show what is possible, whatever the filters.
    peers = dataset.sessions.filter(
        among(selection.sessions["sid"]) | among(selection.sessions["start_repo"].drop_nulls().unique(), "start_repo")
    )
    memory = memory_file_at_start(dataset, peers).lazy().select("sid", memory=pl.col("size") / dataset.bytes_per_token)
    starts = startups(dataset, peers).join(memory, on="sid", how="left").fill_null(0).collect()
    starts = with_owners(peers, "headless").join(starts, on="sid", maintain_order="left")
    bases = starts.filter(among(selection.sessions["sid"]), pl.col("base") > own).select("sid", "base")
    above = pl.min_horizontal("base", pl.col("window").clip(own)) - own
    starts = starts.filter(pl.col("base") > 0)
    runs, recent = _leanest_runs(starts), by_owner(owners_of(survey.sessions, by_repo=True), starts)
    findings = [found for owner, its in recent.items() if (found := _finding(survey, owner, its, runs))]

    def evidence() -> str:
        count, median = aggregates(bases, pl.len(), pl.col("base").median())
        if not count:
            return findings[0].evidence
        return (
            f"{count:,} of {counted(selection.sessions.height, 'session')} start with a base above {tokens(own)}, "
            f"{tokens(median)} at the median.{_unused(selection)}"
        )

    return LeverEstimate(
        lambda measure: bounds_up_to(
            main.join(bases.lazy(), on="sid"), above * token_rate("read", measure, selection.settings)
        ),
        evidence,
        f"No session starts with a base above {tokens(own)}.",
        findings,
    )


def _unused(selection: Selection) -> str:
    unused = "; ".join(f"{kind}s {name_list(names)}" for kind, names in never_called(selection).items())
    return f" Offered but never called: {unused}." if unused else ""


class _LeanRun(NamedTuple):
    """Describes five of an owner's sessions in a row, since among many a few are always small by chance."""

    owner: str
    level: float  # the largest start-up among them
    began: datetime
    sid: int  # this and the rest are the last one's
    version: str | None
    memory: float  # the tokens of the repo's memory file


def _leanest_runs(starts: pl.DataFrame) -> dict[Any, list[Any]]:
    """Returns each `_LeanRun`'s values, by what is alike, leanest first. A stale install is no level to go back to."""
    installs = starts.group_by("owner", "agent_name").agg("sid", "version").select("sid", "version").rows()
    stale = [sids[at] for sids, versions in installs for each in stale_installs(versions) for at in each.places]
    run = ("owner", *_ALIKE)
    level, began = pl.col("startup").rolling_max(FEWEST_SESSIONS), pl.col("started").shift(FEWEST_SESSIONS - 1)
    runs = starts.lazy().filter(~among(stale)).with_columns(level=level.over(run), began=began.over(run))
    runs = runs.drop_nulls(["owner", "level"]).sort("level", "owner", "began", descending=[False, False, True])
    return runs.select(*_ALIKE, *_LeanRun._fields).collect().rows_by_key(_ALIKE)


def _earliest(survey: Survey) -> datetime | None:
    """Returns how far back someone's own past may go, which is as far as every view of this range has loaded."""
    query, started = survey.selection.query, survey.selection.dataset.sessions["started"]
    return min(query.since - COMPARABLE_PERIOD, recent_since(started, query.now)) if query.since else None


def _finding(survey: Survey, owner: Owner, starts: pl.DataFrame, runs: dict[Any, list[Any]]) -> Finding | None:
    if (recent := starts.tail(_RECENT)).height < FEWEST_SESSIONS:
        return None
    sizes, latest = recent["startup"], recent.row(-1, named=True)
    low, usual, high = (sizes.quantile(0.25) or 0, sizes.quantile(0.5, "linear") or 0, sizes.quantile(0.75) or 0)
    most = min(low, latest["startup"]) - max(_LEAST_EXCESS, 2 * (high - low))
    alike = runs.get(tuple(latest[name] for name in _ALIKE), [])
    if not (lean := list(takewhile(lambda run: run.level <= most, map(_LeanRun._make, alike)))):
        return None
    at = latest["started"]
    earliest = max(at - _OWN_PAST, _earliest(survey) or at - _OWN_PAST)
    own = next((run for run in lean if run.owner == latest["owner"] and earliest < run.began < at), None)
    other = next((run for run in lean if run.owner != latest["owner"] and run.began > at - COMPARABLE_PERIOD), None)
    past = _growth_since(survey, own, starts, latest) if own else None
    # What the repo's memory file has gained since is another lever's, and what the agent has gained is nobody's.
    levels = {run: run.level + max(0, latest["memory"] - run.memory) for run in (own, other) if run}
    if own and past:
        levels[own] += past.agents_own
    if not levels or (level := min(levels.values())) > most:
        return None
    run = min(levels, key=levels.__getitem__)
    change = TrimStartup(round(usual - level), keep=round(level), target=owner.target)
    if not survey.is_worth_listing(savings := survey.replay.savings([change])):
        return None
    raised_aim = ""
    if (growth := level - run.level) >= _LEAST_MENTIONED:
        raised_aim = f" The memory file or the agent has grown by {tokens(growth)} since, so the aim is higher."
    evidence = (
        f"The last {recent.height} sessions in the repo {owner.target.repo} began with {tokens(usual)} in the "
        f"window, at the median. There, {run.owner} began {FEWEST_SESSIONS} in a row with {short(run.level)} or less, "
        f"from {run.began.day} {run.began:%b}."
        f"{raised_aim}{past.words if past else ''} Every turn pays for the difference again."
        + _unused(survey.selection.only(owner.sessions))
    )
    action, undo = owner.advice("lean-startup") or _BY_HAND
    advice = Advice(f"{action} Aim for {tokens(level)}.", undo)
    like = "as before" if run is own else f"like {run.owner}"
    title = f"{owner.name}: start at {tokens(level)} {like}, not {short(usual)}"
    is_in_doubt = run is own and past and past.may_be_upgrade and usual - level < _MOST_OF_AN_UPGRADE
    basis = AT_MOST if is_in_doubt else REPLAYED
    return Finding("trim-startup", owner.name, title, evidence, advice, basis, savings, change)


class _GrowthSince(NamedTuple):
    words: str
    agents_own: float  # tokens that came with an upgrade
    may_be_upgrade: bool  # it rose with one, and the transcripts do not say what came in


def _growth_since(survey: Survey, run: _LeanRun, starts: pl.DataFrame, latest: dict[str, Any]) -> _GrowthSince:
    is_same = run.version == latest["version"]
    named, agents_own = startup_growth(survey.selection.dataset, run.sid, latest["sid"], is_same)
    words = f" What came in or grew: {name_list(named)}." if named else ""
    if is_same or agents_own is not None:
        return _GrowthSince(words, 0 if is_same else agents_own or 0, False)
    later = starts.filter(pl.col("started") > run.began).select("startup", "version").rows()
    small = {run.version} | {version for size, version in later if size <= run.level}
    first = next(version for size, version in later if size >= run.level + _LEAST_EXCESS)
    if first in small or not first:
        return _GrowthSince(words, 0, False)
    return _GrowthSince(f"{words} It rose with version {first}, so some of it may be the agent's own.", 0, not named)
