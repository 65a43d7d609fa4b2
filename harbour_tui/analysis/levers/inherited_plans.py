"""`inherit-plan`: what children spend on planning when their parent was planned already."""

import polars as pl

from harbour_tui.analysis.levers.estimates import Estimate, figures, up_to
from harbour_tui.analysis.levers.findings import Survey
from harbour_tui.analysis.steps.children import PLANNED, child_sessions
from harbour_tui.text.numbers import counted


def inherit_plan(survey: Survey) -> Estimate:
    children = child_sessions(survey.selection).filter(key=PLANNED)
    turns = survey.selection.only(children.filter("plans")).turns

    def evidence() -> str:
        ticket, plans = pl.col("ticket"), pl.col("plans")
        again, everyone, parents, sessions = figures(
            children, ticket.filter(plans).n_unique(), ticket.n_unique(), pl.col("parent").n_unique(), plans.sum()
        )
        return (
            f"{again:,} of {counted(everyone, 'child ticket')} of {counted(parents, 'planned parent')} had a plan or "
            f"a plan review of their own, in {counted(sessions, 'session')}."
        )

    return Estimate(
        lambda measure: up_to(turns, pl.col(measure)),
        evidence,
        "No child of a planned ticket was planned again.",
        followed=children.lazy().filter("implemented", ~pl.col("ran_plan"), ~pl.col("ran_plan_review")).select("sid"),
    )
