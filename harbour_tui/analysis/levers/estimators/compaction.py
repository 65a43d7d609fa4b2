"""`fresh-start` and `cold-resume`: whether compacting sooner would pay, by the replay's model of restarting."""

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_from_savings
from harbour_tui.analysis.levers.findings import Finding, Survey, leave_as_is
from harbour_tui.analysis.levers.owners import EVERYONE, FEWEST_SESSIONS, Owner, by_owner
from harbour_tui.analysis.replay.changes import AT_MOST, MODELLED, CompactAt, CompactBeforeBreak
from harbour_tui.analysis.replay.windows import WINDOW, before
from harbour_tui.frames.tables import among
from harbour_tui.text.numbers import counted, name_list, short, tokens

_TRIED = (1, 1.25, 1.5, 2, 3, 4, 6)  # times the long window
_WORTH_THE_RISK = 0.05  # of the spend. The model cannot see what a compaction makes the agent forget
_WHY_SO_STRICT = (
    "Each compaction makes the agent forget things, which no replay can price. So this is advised only where it "
    f"saves {_WORTH_THE_RISK:.0%} of the spend, beyond the luck of a few sessions."
)
_LEAST_OWN_SHARE = 0.02


def fresh_start(survey: Survey) -> LeverEstimate:
    long, turns = survey.selection.settings.levers.long_window, survey.replay.main_turns.lazy().filter("selected")
    longest = aggregates(turns, WINDOW.max())[0] or 0
    points = [round(long * times) for times in _TRIED if long * times < longest]
    saved = {point: survey.replay.savings([CompactAt(point)]) for point in points}
    best = max(saved, key=lambda point: survey.gain(saved[point]), default=None)

    def evidence() -> str:
        count, sessions = aggregates(turns.filter(long < WINDOW), pl.len(), pl.col("sid").n_unique())
        return (
            f"{counted(count, 'turn')} in {counted(sessions, 'session')} carried more than {tokens(long)}, and up to "
            f"{tokens(longest)}. The best point to compact is {short(best)}. {_assumptions(survey)}"
        )

    return LeverEstimate(
        bounds_from_savings(lambda: survey.replay.savings([]) if best is None else saved[best]),
        evidence,
        "Compacting sooner would not have paid in any session." if saved else f"No window grew past {tokens(long)}.",
        [found for users in survey.agents if saved and (found := _best_point(survey, users, saved))],
    )


def _best_point(survey: Survey, users: Owner, saved: dict[int, pl.DataFrame]) -> Finding | None:
    saved = {point: savings.filter(among(users.sessions["sid"])) for point, savings in saved.items()}
    if saved[min(saved)].filter(pl.col("restarts") > 0).height < FEWEST_SESSIONS:
        return None
    point = max(saved, key=lambda each: survey.gain(saved[each]))
    savings = saved[point].filter(pl.col("restarts") > 0)
    spend = survey.spend(users) or 1
    share = survey.gain(savings) / spend
    evidence = (
        f"Of the window sizes tried, the best to compact at is {tokens(point)}. That adds "
        f"{counted(int(savings['restarts'].sum()), 'compaction')} and "
        f"{'saves' if share >= 0 else 'loses'} {abs(share):.1%} of the spend. {_assumptions(survey)}"
    )
    # The best of several points flatters itself, so it must clear the bar without luck.
    if survey.gain_lower_bound(savings) < _WORTH_THE_RISK * spend or not survey.is_worth_listing(savings):
        doubt = "too little for its risk" if share < _WORTH_THE_RISK else "but perhaps only by luck"
        title = f"Compacting sooner would {f'save {share:.1%}, {doubt}' if share > 0 else 'not pay'}"
        if share > 0:
            evidence = f"{_WHY_SO_STRICT} {evidence}"
        return leave_as_is("fresh-start", title, evidence, MODELLED, savings, users.name)
    if users.has_already("compact-at", str(point)):
        return None
    advice = users.advice("compact-at", str(point)) or Advice(
        f"Compact, or start a new session, once the window passes {tokens(point)}.", "Let sessions run on as before."
    )
    title, change = f"Compact every session at {tokens(point)}", CompactAt(point, target=users.target)
    return Finding("fresh-start", users.name, title, evidence, advice, AT_MOST, savings, change)


def cold_resume(survey: Survey) -> LeverEstimate:
    long = survey.selection.settings.levers.long_window
    resumed = (
        survey.replay.main_turns.lazy()
        .with_columns(held=before(WINDOW))
        .filter("selected", ~pl.col("compacted"), pl.col("gap") > pl.col("lifetime"), pl.col("held") > long)
        .select("sid", "held")
        .collect()
    )
    saved = survey.replay.savings([CompactBeforeBreak(long)] if resumed.height else [])
    saved = saved.filter(pl.col("restarts") > 0)

    def evidence(turns: pl.DataFrame = resumed) -> str:
        sessions, usual = aggregates(turns, pl.col("sid").n_unique(), pl.col("held").median())
        return (
            f"A window of over {tokens(long)} was resumed after its cache had expired {counted(turns.height, 'time')} "
            f"in {counted(sessions, 'session')}, with {short(usual)} at the median. {_assumptions(survey)}"
        )

    findings, savings_of = [], by_owner(survey.owners, saved)
    for owner, turns in by_owner(survey.owners, resumed).items():
        savings = savings_of[owner]
        enough = survey.gain(savings) >= _LEAST_OWN_SHARE * survey.spend(owner)
        if turns.height and enough and survey.is_reliable_gain(savings):
            advice = Advice(
                f"With over {tokens(long)} in the window, compact before a break that will outlast the cache. Or "
                "come back to a new session with a short note of where things stand.",
                "Resume sessions as before.",
            )
            title = f"{owner.name}: compact a large window before a break"
            change = CompactBeforeBreak(long, target=owner.target)
            findings.append(
                Finding("cold-resume", owner.name, title, evidence(turns), advice, AT_MOST, savings, change)
            )
    why_not = f"No window of over {tokens(long)} was resumed after its cache had expired, at a loss."
    if len(findings := survey.still_to_do(findings)) > 1:
        findings.sort(key=lambda found: (-round(survey.gain(found.savings), 6), found.key))
        title = f"Compact a large window before a break: {name_list([found.target for found in findings])}"
        each = name_list([f"{found.target} {survey.gain_text(found)}" for found in findings])
        findings = [survey.merged(findings, EVERYONE, title, f"At most: {each}. {evidence()}", findings[0].advice)]
    return LeverEstimate(bounds_from_savings(lambda: saved), evidence, why_not, findings)


def _assumptions(survey: Survey) -> str:
    restart = survey.replay.restart
    source = f"as in the {counted(restart.measured, 'compaction')} seen" if restart.measured else "though none was seen"
    return (
        f"This is a model: a compaction writes a summary of {tokens(restart.summary)} and is followed by "
        f"{short(restart.reading)} of extra reading, {source}."
    )
