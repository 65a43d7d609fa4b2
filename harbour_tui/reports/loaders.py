"""Each report's analysis, imported only when it is run, so that help and shell completion start without polars."""

from functools import partial
from typing import TYPE_CHECKING

from harbour_tui.analysis.core.progress import Listener
from harbour_tui.reports.report import Analysis

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.analysis.core.dataset import Dataset


def usage(_: Listener) -> Analysis:
    from harbour_tui.analysis.spend.usage import usage

    return usage


def outcomes(listener: Listener) -> Analysis:
    from harbour_tui.analysis.outcomes.figures import outcomes

    return partial(outcomes, listener=listener)


def orientation(_: Listener) -> Analysis:
    from harbour_tui.analysis.orientation.shares import orientation

    return orientation


def sessions(_: Listener) -> Analysis:
    from harbour_tui.analysis.spend.sessions import sessions

    return sessions


def timeline(_: Listener) -> Analysis:
    from harbour_tui.analysis.session.timeline import timeline

    return timeline


def context(_: Listener) -> Analysis:
    from harbour_tui.analysis.context.blocks import context

    return context


def items(_: Listener) -> Analysis:
    from harbour_tui.analysis.context.items import items

    return items


def rereads(_: Listener) -> Analysis:
    from harbour_tui.analysis.rereads.shares import rereads
    from harbour_tui.analysis.spend.usage import with_cost

    # A kind of thing read has no turns of its own, and so no cost.
    return lambda dataset, query: (
        rereads(dataset, query) if query.by == "kind" else with_cost(rereads(dataset, query), dataset, query)
    )


def tickets(_: Listener) -> Analysis:
    from harbour_tui.analysis.rereads.tickets import tickets
    from harbour_tui.analysis.spend.usage import with_cost

    return lambda dataset, query: with_cost(tickets(dataset, query), dataset, query)


def steps(listener: Listener) -> Analysis:
    from harbour_tui.analysis.steps.overlap import steps

    return partial(steps, listener=listener)


def children(listener: Listener) -> Analysis:
    from harbour_tui.analysis.steps.children import children

    return partial(children, listener=listener)


def calls(_: Listener) -> Analysis:
    from harbour_tui.analysis.spend.calls import calls

    return calls


def commits(_: Listener) -> Analysis:
    from harbour_tui.analysis.links.listing import commits

    return commits


def sensitivity(_: Listener) -> Analysis:
    from harbour_tui.analysis.orientation.sensitivity import sensitivity

    return sensitivity


def bootstrap(_: Listener) -> Analysis:
    from harbour_tui.analysis.orientation.bootstrap import bootstrap

    return bootstrap


def backtest(listener: Listener) -> Analysis:
    from harbour_tui.pointers.backtest import backtest

    return partial(backtest, listener=listener)


def finder(listener: Listener) -> Analysis:
    from harbour_tui.pointers.finder import finder

    return partial(finder, listener=listener)


def levers(_: Listener) -> Analysis:
    from harbour_tui.analysis.levers.ranking import levers

    return levers


def changes(_: Listener) -> Analysis:
    from harbour_tui.analysis.changes.listing import changes

    return changes


def trials(_: Listener) -> Analysis:
    from harbour_tui.analysis.trials.listing import trials

    return trials


def handoffs(_: Listener) -> Analysis:
    from harbour_tui.analysis.handoffs.figures import handoffs

    return handoffs


def alerts(_: Listener) -> Analysis:
    from harbour_tui.reports.alerts import alert_rows

    return alert_rows


def alert_listing(rows: "pl.DataFrame", dataset: "Dataset", width: int) -> str:
    from harbour_tui.reports.alerts import listing

    return listing(rows, dataset, width)


def failures(listener: Listener) -> Analysis:
    from harbour_tui.analysis.spend.failures import failures

    return partial(failures, listener=listener)


def quota(_: Listener) -> Analysis:
    from harbour_tui.analysis.spend.quota import quota

    return quota


def thresholds(_: Listener) -> Analysis:
    from harbour_tui.analysis.handoffs.thresholds import thresholds

    return thresholds
