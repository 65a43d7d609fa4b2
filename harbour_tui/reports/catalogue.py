"""Every report: its name, what it answers, how it can be grouped, and the columns that its table form shows.

Listing the reports must stay quick, so an analysis (and polars with it) is imported only when it is run.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from harbour_tui.fleets.vocabulary import BLOCKS, PHASES

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.analysis.census import Census
    from harbour_tui.settings.query import Query


@dataclass(frozen=True)
class Report:
    name: str  # also its module in `analysis`, and its function there
    summary: str
    keys: tuple[str, ...]  # what a row is; where there are several, `--by` chooses and the first is the default
    table: tuple[str, ...]  # most telling first: a narrow terminal drops from the end
    needs_git: bool = False
    needs_session: bool = False
    attributes: bool = False  # takes --attribution
    note: str = ""
    details: tuple[str, ...] = ()  # columns of prose, which the table form prints below the table

    def run(self, census: "Census", query: "Query") -> "pl.DataFrame":
        rows: pl.DataFrame = getattr(import_module(f"harbour_tui.analysis.{self.name}"), self.name)(census, query)
        return rows


def _words(names: str) -> tuple[str, ...]:
    return tuple(names.split())


_PHASE_SHARES = tuple(f"{phase}_pct" for phase in PHASES)

REPORTS = {
    report.name: report
    for report in (
        Report(
            "usage",
            "Tokens, units and dollars.",
            _words("day week month model role ticket repo session source"),
            _words(
                "sessions turns cost units tokens input output cache_read cache_write unpriced_turns unfinished_turns"
            ),
            note="Costs are list prices.",
        ),
        Report(
            "orientation",
            "What is spent before the first productive call.",
            _words("role repo day week"),
            (*_words("sessions fleet_pct orientation refinding median_calls median_minutes"), *_PHASE_SHARES),
            needs_git=True,
            note="Orientation is nearer its lower end for roles whose work is reading, "
            "and nearer its upper end for implementation and close-out.",
        ),
        Report(
            "sessions",
            "Each session, dearest first.",
            ("session",),
            _words("started title cost units orientation turns role calls_to_productive ticket repo beats tokens"),
        ),
        Report(
            "timeline",
            "One session's calls. Needs --session.",
            ("call",),
            _words("time phase class summary productive result_tokens carried_tokens repeat turn beat subagent"),
            needs_session=True,
        ),
        Report(
            "context",
            "What the context windows carry, by block.",
            _words("role repo session ticket"),
            (*(f"{block}_pct" for block in BLOCKS), "over_attributed_pct", "measured_bytes_per_token"),
            attributes=True,
        ),
        Report(
            "items",
            "The files and commands that are dearest to carry.",
            ("item",),
            _words("block carried_tokens tokens resends sessions instances"),
            attributes=True,
        ),
        Report(
            "rereads",
            "How much reading repeats an earlier session's.",
            _words("role repo kind"),
            _words("orientation_reads orientation_repeat_pct file_pairs file_repeat_pct file_unchanged_pct reads"),
            needs_git=True,
        ),
        Report(
            "tickets",
            "Each ticket's spend and repeated reads.",
            ("ticket",),
            _words("sessions cost units reads pairs repeat_pairs repeat_token_pct refinding"),
            needs_git=True,
        ),
        Report(
            "levers",
            "What each possible change could save.",
            ("lever",),
            _words("saving saving_cost sessions"),
            needs_git=True,
            note="Each range is a pair of bounds, not a forecast. Levers overlap, so do not add them up.",
            details=("change", "evidence", "risk", "measure_after"),
        ),
        Report(
            "handoffs",
            "What long-lived agents spend per item delivered and handled.",
            _words("role day week"),
            _words(
                "sessions handoffs delivered handled tokens_per_delivered tokens_per_handled "
                "reorientation_per_delivered base_pct mean_resends compactions mean_window subagent_tokens"
            ),
            note="Tokens are unweighted and leave out subagents. An item is delivered when another agent closes it; "
            "handled adds those that the agent closed itself. Pick one agent with --role. "
            "`report thresholds` models its hand-off point.",
        ),
        Report(
            "thresholds",
            "A model of the window at which an agent should hand off or compact.",
            ("window",),
            _words("role mark change_pct turn_units turn_cost turn_tokens work_turns"),
            note="This is a model, not a measurement: the cost of a turn of work if the agent restarted at that "
            "window, from its measured base, growth and re-orientation. "
            "It takes an agent that has handed off or compacted. Pick one with --role or --session.",
        ),
    )
}
