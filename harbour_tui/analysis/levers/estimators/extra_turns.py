"""`extra-turns`: turns that need not have been turns of their own. Removing one saves its cache read."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.levers.estimates import LeverEstimate, bounds_from_savings
from harbour_tui.analysis.levers.estimators.recurring_failures import mendable_failures
from harbour_tui.analysis.levers.findings import MEMORY_FILE, Finding, Survey, combined_advice, combined_savings
from harbour_tui.analysis.levers.owners import EVERYONE, FEWEST_SESSIONS
from harbour_tui.analysis.replay.changes import AT_MOST, SkipTurns
from harbour_tui.analysis.replay.windows import MAIN_TURN
from harbour_tui.frames.tables import among
from harbour_tui.text.numbers import counted, name_list

_LEVER = "extra-turns"
_LEAST_TIMES = 20
_LEAST_EDITS = 5  # in a session, for edits in a row to be its habit
_LEAST_OF_RUNS = 0.1  # of the first command's
_OVER_CHANCE = 2.5  # times as often as one command would follow the other in a random order
_MOSTLY_TOGETHER = 0.25  # of a group's runs follow another of it. For a pair that is never apart, that is a half
_MOST_NAMED = 3
_EDITS = re.compile(r"(?i)\bedits\b")
_AT_ONCE = re.compile(r"(?i)parallel|batch|(one|single|same) (turn|message|response)")
_JOINED = re.compile(r"(?i)joined by|\b(one|single) (call|command)\b")
_SAYS_SPARE_TO_DO_LIST = re.compile(
    r"(?is)\A(?=.*to-?do[ -]?(list|write)).*(along with|together with|never|not use|n't use)"
)
_SAYS_WAIT_ONCE = re.compile(r"(?is)(never|not|n't|avoid|instead of) poll|\bwait\b.*\blong\w* time-?out")
_UNDO = "Remove that line."
_PROGRAM = pl.col("program")


class _Habit(NamedTuple):
    target: str
    title: str
    advice: Advice
    turns: pl.DataFrame  # that could go


def extra_turns(survey: Survey) -> LeverEstimate:
    turns = _turns(survey)
    ideas = {
        "checks": _chains(survey, turns),
        "to-do lists": _to_do_lists(survey, turns),
        "polling": _polling(survey, turns),
        "edits": _edits(survey, turns),
    }
    findings = [found for idea, habits in ideas.items() for found in _merged(survey, idea, habits)]
    findings += _failing(survey, turns)
    return LeverEstimate(
        bounds_from_savings(lambda: combined_savings(survey.replay, findings)),
        lambda: f"Turns could have been saved on: {name_list([found.target for found in findings])}.",
        "No habit took extra turns in enough sessions.",
        findings,
    )


def _merged(survey: Survey, idea: str, habits: Iterator[_Habit]) -> list[Finding]:
    findings = []
    for habit in sorted(habits, key=lambda each: (-each.turns.height, each.target)):
        sessions = habit.turns["sid"].n_unique()
        change = SkipTurns(frozenset(habit.turns["key"].to_list()))
        if sessions >= FEWEST_SESSIONS and survey.is_worth_listing(savings := survey.replay.savings([change])):
            evidence = (
                f"This took {counted(habit.turns.height, 'turn')} in {counted(sessions, 'session')}. Each paid to read "
                "the whole window again."
            )
            findings.append(
                Finding(_LEVER, habit.target, habit.title, evidence, habit.advice, AT_MOST, savings, change)
            )
    if not (parts := survey.still_to_do(findings)):
        return []
    evidence = " ".join(f"{part.target}: {part.evidence.partition('. ')[0].lower()}." for part in parts)
    advice = combined_advice(part.advice for part in parts)
    more = f", and {len(parts) - 1} more" if parts[0].title != parts[-1].title else ""
    return [survey.merged(parts, idea, parts[0].title + more, evidence, advice)]


def _turns(survey: Survey) -> pl.DataFrame:
    """Returns the selected main turns that made a call. The call's columns are null where a turn made several."""
    kind = pl.col("tool_kind")
    uses = {"runs": kind == "shell", "plans": kind == "plan", "waits": (kind == "background") | (_PROGRAM == "sleep")}
    uses["edits"] = (kind == "edit") & (pl.col("status") == "ok")
    described = ("program", "command", "call_class", "status", "size")
    made = survey.selection.calls.filter(IS_MAIN, pl.col("turn") > 0)
    calls = made.select("sid", "turn", "beat", *described, **uses, key=MAIN_TURN).collect()
    # Few turns make several calls, and only those need grouping.
    is_shared = calls["key"].is_duplicated()
    several = calls.lazy().filter(is_shared).group_by("sid", "turn", "beat", "key").agg(pl.col(*uses).all())
    return pl.concat([calls.lazy().filter(~is_shared), several], how="diagonal").collect()


def _chains(survey: Survey, turns: pl.DataFrame) -> Iterator[_Habit]:
    """Finds the checks that are run one straight after another, in any order, when the first has passed."""
    checks = turns.filter("runs", call_class="run").drop_nulls("program").with_columns(count=pl.len().over("program"))
    following = checks.select("sid", "key", turn=pl.col("turn") - 1, then="program", then_count="count")
    pairs = (
        checks.filter(status="ok").drop("key").join(following, on=["sid", "turn"]).filter(pl.col("then") != _PROGRAM)
    )
    times, by_chance = pl.len().over("program", "then"), pl.col("count") / turns.height * pl.col("then_count")
    pairs = pairs.filter(
        times >= _LEAST_TIMES, times >= _LEAST_OF_RUNS * pl.col("count"), times >= _OVER_CHANCE * by_chance
    )
    groups: list[set[str]] = []
    for pair in map(set, pairs.select("program", "then").unique().rows()):
        groups = [*(group for group in groups if not group & pair), pair.union(*(g for g in groups if g & pair))]
    for group in groups:
        own, runs = pairs.filter(among(group, "program")), checks.filter(among(group, "program"))
        if own.height >= _MOSTLY_TOGETHER * runs.height and not survey.is_in_memory_file(
            own["sid"], partial(_joins, group)
        ):
            names = runs["program"].value_counts().sort("count", "program", descending=[True, False])["program"]
            quoted = name_list([f"`{name}`" for name in names])
            action = f"Say in {MEMORY_FILE} to run {quoted} in one call, joined by &&, when several are needed."
            yield _Habit(name_list(list(names)), f"Run in one call: {quoted}", Advice(action, _UNDO), own)


def _joins(programs: set[str], text: str) -> bool:
    """Returns whether the text has two of these programs joined, or says to join them."""
    together = [text] if _JOINED.search(text) else [line for line in text.splitlines() if "&&" in line]
    return any(sum(program in words for program in programs) > 1 for words in together)


def _to_do_lists(survey: Survey, turns: pl.DataFrame) -> Iterator[_Habit]:
    for users in survey.agents:
        advice = users.advice("no-to-do-list") or Advice(
            f"Say in {MEMORY_FILE} to update the to-do list only along with other calls.", _UNDO
        )
        own = turns.filter("plans", among(users.sessions["sid"]))
        if users.has_already("no-to-do-list") or survey.is_in_memory_file(own["sid"], _SAYS_SPARE_TO_DO_LIST.search):
            continue
        target = "to-do lists" + users.name.removeprefix(EVERYONE)
        yield _Habit(target, "Drop the turns that only update a to-do list", advice, own)


def _polling(survey: Survey, turns: pl.DataFrame) -> Iterator[_Habit]:
    """Finds the waits that come straight after another, since only the first may be needed."""
    waits = turns.filter("waits")
    again = waits.join(waits.select("sid", turn=pl.col("turn") + 1), on=["sid", "turn"], how="semi")
    if survey.is_in_memory_file(again["sid"], _SAYS_WAIT_ONCE.search):
        return
    advice = Advice(f"Say in {MEMORY_FILE} to wait for a job in one call with a long timeout.", _UNDO)
    yield _Habit("polling", "Drop the turns that only ask again whether a job is done", advice, again)


def _edits(survey: Survey, turns: pl.DataFrame) -> Iterator[_Habit]:
    """Finds the turns that only edit, straight after one that did. An edit that follows a failed one is a retry."""
    edits = turns.lazy().filter("edits").select("sid", "beat", "turn", "key")
    again = edits.join(edits.with_columns(pl.col("turn") + 1), on=["sid", "beat", "turn"], how="semi")
    habitual = again.filter(pl.len().over("sid") >= _LEAST_EDITS).collect()
    if survey.is_in_memory_file(habitual["sid"], lambda text: _EDITS.search(text) and _AT_ONCE.search(text)):
        return
    action = f"Say in {MEMORY_FILE} to make edits that do not depend on each other in one turn, as parallel calls."
    yield _Habit(
        "edits in a row", "Make several edits in one turn, not one after another", Advice(action, _UNDO), habitual
    )


def _failing(survey: Survey, turns: pl.DataFrame) -> list[Finding]:
    """Returns one finding for all that keeps failing. It may cost little, but it is an engineer's to mend."""
    parts: list[Finding] = []
    for failure in mendable_failures(survey.selection, turns):
        # It goes by the sessions that met it, since a first turn has no cache read to save.
        if not survey.is_still_happening(failure.turns.select("sid", units=1)):
            continue
        change = SkipTurns(frozenset(failure.turns["key"].to_list()))
        sessions = failure.turns["sid"].n_unique()
        evidence = f"{failure.what}, in {counted(len(change.keys), 'turn')} of {counted(sessions, 'session')}."
        advice, savings = Advice(failure.action, "Take that change back."), survey.replay.savings([change])
        found = Finding(_LEVER, f"failing {failure.name}", failure.what, evidence, advice, AT_MOST, savings, change)
        parts.append(found)
        if len(parts) == _MOST_NAMED:
            break
    if not parts:
        return []
    title = f"Mend what keeps failing: {name_list([part.target.removeprefix('failing ') for part in parts])}"
    advice = Advice(" ".join(part.advice.action for part in parts), "Take those changes back.")
    return [survey.merged(parts, "failures", title, " ".join(part.evidence for part in parts), advice)]
