"""`trim-startup`: who starts larger than others need to in the same repo."""

from typing import Any

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.context.carried import base_windows
from harbour_tui.analysis.core.measures import IS_MAIN, token_rate
from harbour_tui.analysis.core.recent import LATELY
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.estimates import Estimate, figures, listed, up_to
from harbour_tui.analysis.levers.findings import Finding, Survey
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS, Owner, by_owner, owners_of, with_owners
from harbour_tui.analysis.levers.unused import never_called
from harbour_tui.analysis.replay.changes import REPLAYED, TrimStartup
from harbour_tui.frames.tables import among
from harbour_tui.text.numbers import counted, short, tokens

_LEAST_EXCESS = 4_000  # tokens
_RECENT = 8  # sessions
_ALIKE = ("start_repo", "agent_name", "headless")
_BY_HAND = Advice("Turn off the servers, plugins and skills that these sessions do not use.", "Turn them on again.")


def trim_startup(survey: Survey) -> Estimate:
    selection, dataset = survey.selection, survey.selection.dataset
    own, main = selection.settings.levers.own_base, selection.turns.filter(IS_MAIN)
    # Others in the same repo show what is possible, whatever the filters.
    peers = dataset.sessions.filter(
        among(selection.sessions["sid"]) | among(selection.sessions["start_repo"].drop_nulls().unique(), "start_repo")
    )
    starts = base_windows(dataset, peers).select("sid", "base").collect()
    starts = with_owners(peers, "headless").join(starts, on="sid", maintain_order="left")
    bases = starts.filter(among(selection.sessions["sid"]), pl.col("base") > own).select("sid", "base")
    above = pl.min_horizontal("base", pl.col("window").clip(own)) - own
    starts = starts.filter(pl.col("base") > 0)
    runs, recent = _leanest_runs(starts), by_owner(owners_of(survey.sessions, by_repo=True), starts)
    findings = [found for owner, its in recent.items() if (found := _finding(survey, owner, its.tail(_RECENT), runs))]

    def evidence() -> str:
        count, median = figures(bases, pl.len(), pl.col("base").median())
        if not count:
            return findings[0].evidence
        return (
            f"{count:,} of {counted(selection.sessions.height, 'session')} start with a base above {tokens(own)}, "
            f"{tokens(median)} at the median.{_unused(selection)}"
        )

    return Estimate(
        lambda measure: up_to(
            main.join(bases.lazy(), on="sid"), above * token_rate("read", measure, selection.settings)
        ),
        evidence,
        f"No session starts with a base above {tokens(own)}.",
        findings,
    )


def _unused(selection: Selection) -> str:
    unused = "; ".join(f"{kind}s {listed(names)}" for kind, names in never_called(selection).items())
    return f" Offered but never called: {unused}." if unused else ""


def _leanest_runs(starts: pl.DataFrame) -> dict[Any, list[Any]]:
    """Returns each run of five of an owner's sessions, by what is alike, with its largest base. The leanest are first.

    It takes five in a row, since among many sessions a few are always small by chance.
    """
    run = ("owner", *_ALIKE)
    level, began = pl.col("base").rolling_max(FEWEST_SESSIONS), pl.col("started").shift(FEWEST_SESSIONS - 1)
    runs = starts.select(*run, level=level.over(run), began=began.over(run)).drop_nulls(["owner", "level"])
    return runs.sort("level", "owner").rows_by_key(_ALIKE)


def _finding(survey: Survey, owner: Owner, recent: pl.DataFrame, runs: dict[Any, list[Any]]) -> Finding | None:
    if recent.height < FEWEST_SESSIONS:
        return None
    base, latest = recent["base"], recent.row(-1, named=True)
    alike, since = runs.get(tuple(latest[name] for name in _ALIKE), []), latest["started"] - LATELY
    if not (leanest := next((run for run in alike if run[-1] > since), None)):
        return None
    who, level, _ = leanest
    low, usual, high = (base.quantile(0.25) or 0, base.quantile(0.5, "linear") or 0, base.quantile(0.75) or 0)
    if min(low, latest["base"]) - level < max(_LEAST_EXCESS, 2 * (high - low)):
        return None
    change = TrimStartup(round(usual - level), keep=round(level), target=owner.target)
    if not survey.matters(savings := survey.replay.savings([change])):
        return None
    lean = "as before" if who == latest["owner"] else f"like {who}"
    evidence = (
        f"The last {recent.height} sessions in the repo {owner.target.repo} began with {tokens(usual)} in the "
        f"window, at the median. There, {who} began {FEWEST_SESSIONS} in a row with {short(level)} or less. Every turn "
        f"pays for the difference again.{_unused(survey.selection.only(owner.sessions))}"
    )
    action, undo = owner.advice("lean-startup") or _BY_HAND
    advice = Advice(f"{action} Aim for {tokens(level)}.", undo)
    title = f"{owner.name}: start at {tokens(level)} {lean}, not {short(usual)}"
    return Finding("trim-startup", owner.name, title, evidence, advice, REPLAYED, savings, change)
