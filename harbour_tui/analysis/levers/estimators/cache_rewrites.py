"""`cache-rewrites` and `valid-rewrites`: what writing the cache again cost, and what would have avoided it."""

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import IS_MAIN, rewrite_spend
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_up_to, estimate_of
from harbour_tui.analysis.levers.findings import Finding, Survey, leave_as_is
from harbour_tui.analysis.levers.owners import EVERYONE, Owner, by_owner
from harbour_tui.analysis.replay.changes import AT_MOST, LIFETIMES, REPLAYED, KeepCache, SetCacheLifetime
from harbour_tui.analysis.replay.windows import MAIN_TURN
from harbour_tui.fleets.vocabulary import REWRITE_CAUSES
from harbour_tui.text.numbers import counted, tokens

_LEVER = "cache-rewrites"
_RECENT = 10  # sessions; if none of them has the other lifetime, the change has been made
_LEAST_OWN_SHARE = 0.01
_LIFETIME_WORDS = {"5m": "five minutes", "1h": "an hour"}
_CAUSES_WITH_NO_VALID_CACHE = ("idle", "model")  # the cache had expired, or was another model's
_LEAST_TURNS, _LEAST_SESSIONS, _LEAST_SHARE = 5, 2, 0.01
_LEAST_OF_A_TRIGGER, _MOST_VERSIONS = 0.05, 3
_LOAD_FIRST = "Have the servers, plugins and tools that a session needs loaded at its start, and not part way through."
_STEPS_BY_TRIGGER = {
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


def cache_rewrites(survey: Survey) -> LeverEstimate:
    selection = survey.selection
    turns = selection.turns.filter(pl.col("rewritten") > 0)

    def evidence() -> str:
        count, rewritten = aggregates(turns, pl.len(), pl.col("rewritten").sum())
        if not count:
            return "No turn wrote to the cache what had been there, but some writes were kept for longer than needed."
        spend = rewrite_spend("units", selection.settings).sum()
        causes = turns.group_by("rewrite_cause").agg(share=spend).with_columns(pl.col("share") / pl.col("share").sum())
        wrote = f"{counted(count, 'turn')} wrote {tokens(rewritten)} to the cache that had been there."
        return f"{wrote} By cause: {_causes_text(_largest_causes(causes.collect(), 0.005))}."

    return LeverEstimate(
        lambda measure: bounds_up_to(turns, rewrite_spend(measure, selection.settings)),
        evidence,
        "No turn wrote to the cache what had been there.",
        _lifetime_findings(survey),
    )


def _largest_causes(shares: pl.DataFrame, least: float) -> dict[str, float]:
    """Returns the `share` of each `rewrite_cause` that has at least so much, largest first."""
    return dict(shares.filter(pl.col("share") >= least).sort("share", "rewrite_cause", descending=True).rows())


def _causes_text(shares: dict[str, float]) -> str:
    return ", ".join(f"{share:.0%} {REWRITE_CAUSES.get(key, 'with no known cause')}" for key, share in shares.items())


def _lifetime_findings(survey: Survey) -> list[Finding]:
    seconds, gap, short, long = pl.col("cache_seconds"), pl.col("gap"), *LIFETIMES.values()
    pauses = pl.col("selected") & (gap > short) & (gap <= long)
    writers = (
        survey.replay.main_turns.lazy()
        .group_by("sid")
        .agg(shortest=seconds.min(), longest=seconds.max(), pauses=pauses.sum())
        .drop_nulls("shortest")
        .collect()
    )
    owners = [
        own for own, rows in by_owner(survey.owners, writers).items() if rows.height and own.advice("cache", "1h")
    ]
    if not owners:
        return []
    saved = {name: survey.replay.savings([SetCacheLifetime(lifetime)]) for name, lifetime in LIFETIMES.items()}
    theirs, on_other = {}, {}
    for name, lifetime in LIFETIMES.items():
        others = writers.filter((pl.col("shortest") != lifetime) | (pl.col("longest") != lifetime))
        theirs[name], on_other[name] = by_owner(owners, saved[name]), by_owner(owners, saved[name].join(others, "sid"))
    found = []
    for owner in owners:
        gains = {name: survey.gain(theirs[name][owner]) for name in LIFETIMES}
        name = max(gains, key=gains.__getitem__)
        if finding := _better_lifetime(survey, owner, name, theirs[name][owner], on_other[name][owner]):
            found.append(finding)
    evidence = (
        "Replayed with each lifetime, no person or role shows a steady gain that is still to be had. That says nothing "
        "of rewrites while the cache was still valid, which are the lever `valid-rewrites`."
    )
    return found or [
        leave_as_is(_LEVER, "Another cache lifetime shows no steady gain", evidence, REPLAYED, saved["1h"])
    ]


def _better_lifetime(
    survey: Survey, owner: Owner, name: str, savings: pl.DataFrame, on_other: pl.DataFrame
) -> Finding | None:
    """Returns a finding if this lifetime pays. `on_other` has the sessions that used another, with their `pauses`."""
    advice = owner.advice("cache", name)
    if (
        not advice
        or owner.has_already("cache", name)
        or set(owner.sessions["sid"][-_RECENT:]).isdisjoint(on_other["sid"])
        or not survey.is_reliable_gain(on_other)
        or survey.gain(savings) < _LEAST_OWN_SHARE * survey.spend(owner)
    ):
        return None
    pauses = int(on_other["pauses"].sum())
    other = next(words for each, words in _LIFETIME_WORDS.items() if each != name)
    evidence = (
        f"{on_other.height:,} of {counted(owner.sessions.height, 'session')} kept the cache for {other}, and they "
        f"paused {counted(pauses, 'time')} for between five minutes and an hour. An hour's cache outlasts such a "
        f"pause, but costs more to write. Net of both, {_LIFETIME_WORDS[name]} is cheaper here."
    )
    title = f"{owner.name}: keep the cache for {_LIFETIME_WORDS[name]}{', not an hour' if name == '5m' else ''}"
    return Finding(
        _LEVER,
        owner.name,
        title,
        evidence,
        advice,
        REPLAYED,
        savings,
        SetCacheLifetime(LIFETIMES[name], target=owner.target),
    )


def valid_rewrites(survey: Survey) -> LeverEstimate:
    found = _valid_rewrites_finding(survey)
    return estimate_of(found, "Little or nothing was written again while the cache was still valid.")


def _valid_rewrites_finding(survey: Survey) -> Finding | None:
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
    triggers = _largest_causes(shares, _LEAST_OF_A_TRIGGER)
    evidence = (
        f"{counted(rewrites.height, 'turn')} in {counted(sessions, 'session')} wrote "
        f"{tokens(int(rewrites['rewritten'].sum()))} again before the cache had expired, so a longer lifetime would "
        f"not have helped. By trigger: {_causes_text(triggers)}.{_by_version(survey, rewrites)}"
    )
    steps = dict.fromkeys(_STEPS_BY_TRIGGER.get(cause, _UPGRADE) for cause in triggers)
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
