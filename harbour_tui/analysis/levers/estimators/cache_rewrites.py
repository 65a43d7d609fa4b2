"""`cache-rewrites`: what writing the cache again cost, and who would gain from the other lifetime."""

import polars as pl

from harbour_tui.analysis.core.measures import rewrite_spend
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_up_to
from harbour_tui.analysis.levers.findings import Finding, Survey, leave_as_is
from harbour_tui.analysis.levers.owners import Owner, by_owner
from harbour_tui.analysis.replay.changes import LIFETIMES, REPLAYED, SetCacheLifetime
from harbour_tui.fleets.vocabulary import REWRITE_CAUSES
from harbour_tui.text.numbers import counted, tokens

_LEVER = "cache-rewrites"
_RECENT = 10  # sessions; if none of them has the other lifetime, the change has been made
_LEAST_OWN_SHARE = 0.01
_WORDS = {"5m": "five minutes", "1h": "an hour"}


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
        return f"{wrote} By cause: {causes_text(largest_causes(causes.collect(), 0.005))}."

    return LeverEstimate(
        lambda measure: bounds_up_to(turns, rewrite_spend(measure, selection.settings)),
        evidence,
        "No turn wrote to the cache what had been there.",
        _findings(survey),
    )


def largest_causes(shares: pl.DataFrame, least: float) -> dict[str, float]:
    """Returns the `share` of each `rewrite_cause` that has at least so much, largest first."""
    return dict(shares.filter(pl.col("share") >= least).sort("share", "rewrite_cause", descending=True).rows())


def causes_text(shares: dict[str, float]) -> str:
    return ", ".join(f"{share:.0%} {REWRITE_CAUSES.get(key, 'with no known cause')}" for key, share in shares.items())


def _findings(survey: Survey) -> list[Finding]:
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
    other = next(words for each, words in _WORDS.items() if each != name)
    evidence = (
        f"{on_other.height:,} of {counted(owner.sessions.height, 'session')} kept the cache for {other}, and they "
        f"paused {counted(pauses, 'time')} for between five minutes and an hour. An hour's cache outlasts such a "
        f"pause, but costs more to write. Net of both, {_WORDS[name]} is cheaper here."
    )
    title = f"{owner.name}: keep the cache for {_WORDS[name]}{', not an hour' if name == '5m' else ''}"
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
