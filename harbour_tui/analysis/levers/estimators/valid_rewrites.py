"""`valid-rewrites`: what was written to the cache again while it was still valid, by trigger and by version."""

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import IS_MAIN, rewrite_spend
from harbour_tui.analysis.levers.estimates import LeverEstimate, estimate_of
from harbour_tui.analysis.levers.estimators.cache_rewrites import causes_text, largest_causes
from harbour_tui.analysis.levers.findings import Finding, Survey
from harbour_tui.analysis.levers.owners import EVERYONE
from harbour_tui.analysis.replay.changes import AT_MOST, KeepCache
from harbour_tui.analysis.replay.windows import MAIN_TURN
from harbour_tui.text.numbers import counted, tokens

_CAUSES_WITH_NO_VALID_CACHE = ("idle", "model")  # the cache had expired, or was another model's
_LEAST_TURNS, _LEAST_SESSIONS, _LEAST_SHARE = 5, 2, 0.01
_LEAST_OF_A_TRIGGER, _MOST_VERSIONS = 0.05, 3
_LOAD_FIRST = "Have the servers, plugins and tools that a session needs loaded at its start, and not part way through."
_STEPS = {
    "notification": "Have the agent wait for its jobs and subagents, and not run them in the background.",
    "tools": _LOAD_FIRST,
    "shape": _LOAD_FIRST,
    "system": "Change settings and output styles between sessions, and not during one.",
    "effort": "Choose the effort before the first prompt, and keep it.",
    "version": "Finish a session before you upgrade.",
    "plan": "Enter plan mode at a session's start, while the window is small.",
    "skill": "Run a skill or slash command that needs no history in a new session.",
}
_UPGRADE = "Try the agent's latest version, since the agent decides what is sent again."


def valid_rewrites(survey: Survey) -> LeverEstimate:
    return estimate_of(_finding(survey), "Little or nothing was written again while the cache was still valid.")


def _finding(survey: Survey) -> Finding | None:
    selection = survey.selection
    rewrites = (
        selection.turns.filter(
            pl.col("rewritten") > 0, IS_MAIN, ~pl.col("rewrite_cause").is_in(_CAUSES_WITH_NO_VALID_CACHE)
        )
        .select(
            "sid",
            "rewritten",
            "rewrite_cause",
            key=MAIN_TURN,
            lost=rewrite_spend(survey.ranking_measure, selection.settings),
        )
        .collect()
    )
    lost, sessions = float(rewrites["lost"].sum()), rewrites["sid"].n_unique()
    if rewrites.height < _LEAST_TURNS or sessions < _LEAST_SESSIONS or lost <= _LEAST_SHARE * survey.spend():
        return None
    shares = rewrites.group_by("rewrite_cause").agg(share=pl.sum("lost") / lost)
    triggers = largest_causes(shares, _LEAST_OF_A_TRIGGER)
    evidence = (
        f"{counted(rewrites.height, 'turn')} in {counted(sessions, 'session')} wrote "
        f"{tokens(int(rewrites['rewritten'].sum()))} again before the cache had expired, so a longer lifetime would "
        f"not have helped. By trigger: {causes_text(triggers)}.{_by_version(survey, rewrites)}"
    )
    steps = dict.fromkeys(_STEPS.get(cause, _UPGRADE) for cause in triggers)
    advice = Advice(" ".join(steps), "Go back to the earlier version or habit.")
    change = KeepCache(frozenset(rewrites["key"].to_list()))
    title = "Stop rewriting a cache that is still valid"
    savings = survey.replay.savings([change])
    return Finding("valid-rewrites", EVERYONE, title, evidence, advice, AT_MOST, savings, change)


def _by_version(survey: Survey, rewrites: pl.DataFrame) -> str:
    """Names the versions that lost most and the one last used, each with the share of its own spend that it lost."""
    versions = (
        survey.sessions.lazy()
        .filter(pl.col("version") != "")
        .join(rewrites.lazy().group_by("sid").agg(pl.sum("lost")), on="sid", how="left")
        .group_by("version")
        .agg(pl.sum("lost", "spend"), pl.max("started"))
        .filter(pl.col("spend") > 0)
        .sort("lost", "version", descending=True)
        .filter(
            (pl.int_range(pl.len()) < _MOST_VERSIONS) & (pl.col("lost") > 0)
            | (pl.col("started") == pl.col("started").max())
        )
        .select("version", pl.col("lost") / pl.col("spend"))
        .collect()
    )
    named = ", ".join(f"{share:.0%} on {version}" for version, share in versions.rows())
    return f" By version, as a share of its spend: {named}." if named else ""
