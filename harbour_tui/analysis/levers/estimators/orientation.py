"""The levers that shorten a session's way to its work."""

import polars as pl

from harbour_tui.analysis.context.held import results_carrying
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.roles import has_role_in
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_up_to
from harbour_tui.analysis.orientation.shares import refinding_spend
from harbour_tui.analysis.rereads.shares import with_beat_repeats
from harbour_tui.analysis.steps.children import PLANNED, child_sessions
from harbour_tui.fleets.rules import RoleGroup
from harbour_tui.fleets.vocabulary import LOWER_PHASES, POINTERS_HEADING, UPPER_PHASES
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import counted

_PHASE, _SESSIONS = pl.col("phase"), pl.col("sid").n_unique()


def _in_roles(selection: Selection, group: RoleGroup) -> pl.Expr:
    return among(selection.sessions.filter(has_role_in(group, selection.settings))["sid"])


def _share(condition: pl.Expr) -> pl.Expr:
    return condition.mean().fill_null(0)


def _given_pointers(selection: Selection) -> pl.LazyFrame:
    prompts = selection.dataset.rows_of(selection.dataset.blocks, selection.sessions)
    return prompts.filter(pl.col("text").str.contains(POINTERS_HEADING, literal=True)).select("sid")


def drop_bootstrap(selection: Selection) -> LeverEstimate:
    turns, calls = selection.turns.filter(phase="bootstrap"), selection.whole.calls.filter(IS_MAIN, beat=0)

    def bounds(measure: Measure) -> pl.LazyFrame:
        carried = results_carrying(selection, calls, measure).group_by("sid").agg(pl.col("carrying").sum())
        own = turns.group_by("sid").agg(low=pl.col(measure).sum())
        return own.join(carried, on="sid", how="full", coalesce=True).with_columns(
            high=pl.sum_horizontal("low", "carrying")
        )

    def evidence() -> str:
        lengths = selection.whole.turns.filter(phase="bootstrap").group_by("sid").len()
        sessions, median = aggregates(lengths, pl.len(), pl.col("len").median().fill_null(0))
        made = counted(aggregates(calls, pl.len())[0], "call")
        return (
            f"{sessions:,} of {counted(selection.sessions.height, 'session')} took turns before their task arrived, "
            f"{median:g} at the median. Later turns carry the results of the {made} made then."
        )

    return LeverEstimate(bounds, evidence, "No session took a turn before its task arrived.")


def file_list(selection: Selection) -> LeverEstimate:
    def evidence() -> str:
        repeat, unchanged = pl.col("repeat"), pl.col("unchanged")
        unchecked = (unchanged & selection.dataset.history.may_miss_commits()).any()
        count, repeats, same, bound = aggregates(
            selection.reads.filter("orienting"), pl.len(), _share(repeat), _share(unchanged), unchecked
        )
        return (
            f"{repeats:.0%} of the {counted(count, 'read')} made while orienting repeat an earlier session's on the "
            f"same ticket, and {'at most ' if bound else ''}{same:.0%} are of a file that had not changed. "
            "`harbour-tui pointers TICKET` prints the list."
        )

    return LeverEstimate(
        lambda measure: refinding_spend(selection, measure).lazy().select("sid", low="strict", high="broad"),
        evidence,
        "No session oriented by reading what an earlier one on its ticket had read.",
        followed=_given_pointers(selection),
    )


def named_paths(selection: Selection) -> LeverEstimate:
    ours = _in_roles(selection, "implementation")

    def bounds(measure: Measure) -> pl.LazyFrame:
        lower, upper = (pl.col(measure).filter(_PHASE.is_in(phases)).sum() for phases in (LOWER_PHASES, UPPER_PHASES))
        return selection.turns.filter(ours).group_by("sid").agg(low=lower / 3, high=upper / 2)

    def evidence() -> str:
        count, median = aggregates(selection.sessions.filter(ours), pl.len(), pl.col("calls_to_productive").median())
        took = "no edit" if median is None else f"a median of {median:g} calls before the first edit"
        return (
            f"{counted(count, 'implementation session')} made {took}. "
            "`harbour-tui report finder` shows how many of the edited files their tickets named."
        )

    # A session that knows its paths reads them and starts, with no search.
    looking = selection.calls.filter(ours, IS_MAIN, pl.col("call_class") == "search").select("sid", "turn")
    finding = selection.turns.filter(ours, IS_MAIN, _PHASE.is_in(UPPER_PHASES)).select("sid", "turn")
    searched = looking.join(finding, on=["sid", "turn"], how="semi")
    direct = selection.sessions.lazy().filter(ours).select("sid").join(searched, on="sid", how="anti")
    return LeverEstimate(bounds, evidence, "No implementation session spent anything on orientation.", followed=direct)


def beat_file_list(selection: Selection) -> LeverEstimate:
    later = with_beat_repeats(selection.dataset, selection.whole.reads).filter("later_beat")
    shares = later.lazy().group_by("sid").agg(share=pl.col("beat_repeat").mean())
    turns = selection.turns.filter(phase="reorientation")

    def evidence() -> str:
        count, share = aggregates(selection.of_selected_calls(later), pl.len(), _share(pl.col("beat_repeat")))
        return (
            f"{share:.0%} of the {counted(count, 'read')} in sessions' later tasks were of files that the same session "
            "had read for an earlier one. `harbour-tui pointers TICKET --session ID` prints the list."
        )

    return LeverEstimate(
        lambda measure: bounds_up_to(turns.join(shares, on="sid"), pl.col(measure) * pl.col("share")),
        evidence,
        "No session re-oriented by reading a file that it had read for an earlier task.",
        followed=_given_pointers(selection),
    )


def research_tools(selection: Selection) -> LeverEstimate:
    ours = _in_roles(selection, "research")
    looking = _share(pl.col("call_class").is_in(["search", "history"]))
    sessions, calls, share = aggregates(selection.calls.filter(ours), _SESSIONS, pl.len(), looking)
    return LeverEstimate(
        lambda measure: bounds_up_to(selection.turns.filter(ours), pl.col(measure) * share),
        lambda: (
            f"{share:.0%} of the {counted(calls, 'call')} in {counted(sessions, 'research session')} searched the "
            "code or its history. `harbour-tui lookup` answers such questions in one call."
        ),
        "No research session searched the code or its history.",
        followed=selection.calls.filter(ours, pl.col("command").str.contains("harbour-tui lookup")).select("sid"),
    )


def quiet_wakes(selection: Selection) -> LeverEstimate:
    turns = selection.turns.filter(_in_roles(selection, "supervisor"), IS_MAIN, pl.col("beat") > 0)

    def evidence() -> str:
        wakes = turns.group_by("sid", "beat").agg(quiet=(_PHASE == "quiet").any())
        sessions, count, quiet = aggregates(wakes, _SESSIONS, pl.len(), pl.col("quiet").sum())
        return (
            f"{quiet:,} of {counted(count, 'beat')} in {counted(sessions, 'supervisor session')} ended with no action."
        )

    return LeverEstimate(
        lambda measure: bounds_up_to(turns.filter(phase="quiet"), pl.col(measure)),
        evidence,
        "No supervisor woke to do nothing.",
    )


def inherit_plan(selection: Selection) -> LeverEstimate:
    children = child_sessions(selection).filter(key=PLANNED)
    turns = selection.only(children.filter("plans")).turns

    def evidence() -> str:
        ticket, plans = pl.col("ticket"), pl.col("plans")
        again, everyone, parents, sessions = aggregates(
            children, ticket.filter(plans).n_unique(), ticket.n_unique(), pl.col("parent").n_unique(), plans.sum()
        )
        return (
            f"{again:,} of {counted(everyone, 'child ticket')} of {counted(parents, 'planned parent')} had a plan or "
            f"a plan review of their own, in {counted(sessions, 'session')}."
        )

    return LeverEstimate(
        lambda measure: bounds_up_to(turns, pl.col(measure)),
        evidence,
        "No child of a planned ticket was planned again.",
        followed=children.lazy().filter("implemented", ~pl.col("ran_plan"), ~pl.col("ran_plan_review")).select("sid"),
    )
