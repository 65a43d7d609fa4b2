"""The reports that reproduce the published studies."""

from harbour_tui.reports.catalogue.everyday import OF_SESSIONS
from harbour_tui.reports.columns import COST, ReportColumn, Row, at_most, columns, cost_of_turns, optional
from harbour_tui.reports.report import Report
from harbour_tui.text.numbers import pct, pct_range


def _with_interval(name: str, row: Row) -> str:
    low, high = (row[f"{name.removesuffix('_pct')}_ci_{end}_pct"] for end in ("low", "high"))
    return pct(row[name], 1) + ("" if low is None else f"({pct_range(low, high).removesuffix('%')})".rjust(8))


STUDIES = {
    "finder": Report(
        "How many edited files the task alone would have found.",
        "harbour_tui.pointers.finder.finder",
        ("method",),
        columns(
            "sessions median_named recall_pct precision_pct first_recall_pct later_recall_pct new_files_pct",
            "first_precision_pct later_precision_pct first_sessions",
        ),
        takes_listener=True,
        needs_git=True,
        note="Recall: of the edited files that existed at the base, those named. Precision: of those named, the "
        "files read or edited. First and later are a ticket's rounds. No method can name a new file.",
        progress_label="Trying sessions:",
    ),
    "backtest": Report(
        "How good the lists from `pointers` would have been.",
        "harbour_tui.pointers.backtest.backtest",
        OF_SESSIONS,
        columns("sessions median_named median_opened recall_pct precision_pct"),
        takes_listener=True,
        needs_git=True,
        note="Recall: of the files that a session opened while orienting, those on its list. Precision: of the "
        "list, the files that it read or edited. Neither shows that a list would have saved anything.",
        progress_label="Trying tickets:",
    ),
    "sensitivity": Report(
        "How orientation's figures move as each rule is changed.",
        "harbour_tui.analysis.orientation.sensitivity.sensitivity",
        ("variant",),
        columns(
            ReportColumn("lower_pct", cell=_with_interval),
            ReportColumn("upper_pct", cell=_with_interval),
            ReportColumn("refind_strict_pct", "of unchanged files", at_most(_with_interval, "strict_is_upper_bound")),
            ReportColumn("refind_broad_pct", "of any file", _with_interval),
        ),
        needs_git=True,
        note="Lower and upper are orientation's bounds, and the other two the share spent finding files again. In "
        "brackets: the 95% interval from resampling tickets, where there are five or more.",
        details=("rule",),
    ),
    "bootstrap": Report(
        "The warm-up: what sessions do before their task arrives.",
        "harbour_tui.analysis.orientation.bootstrap.bootstrap",
        OF_SESSIONS,
        columns("sessions of_sessions median_calls median_units own_pct carried_pct"),
        needs="reads",
        note="Own and carried are shares of the row's spend: the warm-up's turns, and its results in later "
        "windows. After each file: the sessions that read it, and the share that carrying it took.",
        details=("files_read_most",),
    ),
    "steps": Report(
        "How much each step of a ticket reads again.",
        "harbour_tui.analysis.steps.overlap.steps",
        ("step", "pair"),
        columns(
            *optional(COST, ReportColumn("reread_cost", "re-read cost")),
            "sessions",
            ReportColumn("reread_pct", "re-read"),
            ReportColumn("cross_step_pct", "from other steps", optional=True),
            ReportColumn("reread_carried_pct", "share of windows", optional=True),
        ),
        takes_listener=True,
        note="Re-read: of the tokens read from repo files, those from files that an earlier session on the ticket had "
        "read. A pair X>Y is the median share that Y read after X. These are ceilings on a saving: an implementer "
        "must read what it edits, and a reviewer what it checks.",
        when_empty="No ticket has file reads by two steps. A fleet lists its steps in role.steps.",
    ),
    "children": Report(
        "What a ticket's children spend on planning again.",
        "harbour_tui.analysis.steps.children.children",
        ("family",),
        columns(
            ReportColumn("planning_cost", cell=cost_of_turns),
            ReportColumn("planning_pct", "share of spend"),
            "with_research_pct parents children implemented ran_plan ran_plan_review ran_research",
        ),
        takes_listener=True,
        note="Planning is the children's plan and plan-review sessions, at list price. A family is planned if its "
        "parent had a plan or breakdown session. With research adds their research sessions to the share. What ran is "
        "counted among the implemented children alone.",
        when_empty="No read of a ticket shows a parent with two or more children that have sessions.",
    ),
    "handoffs": Report(
        "What long-lived agents spend on each item of work.",
        "harbour_tui.analysis.handoffs.figures.handoffs",
        OF_SESSIONS,
        columns(
            "sessions handoffs delivered handled tokens_per_delivered tokens_per_handled",
            ReportColumn("reorientation_per_delivered", "orienting again per delivered"),
            ReportColumn("base_pct", "start-up"),
            "mean_resends compactions mean_window subagent_tokens",
        ),
        note="Tokens are unweighted and leave out subagents. An item is delivered when another agent closes it; "
        "handled adds those that the agent closed itself. Pick one agent with --role. "
        "`report thresholds` estimates its hand-off point.",
    ),
    "thresholds": Report(
        "An estimate of when an agent should hand off or compact.",
        "harbour_tui.analysis.handoffs.handoff_point.thresholds",
        ("window",),
        columns("role mark change_pct turn_cost turn_units turn_tokens work_turns"),
        note="This is an estimate, not a measurement: the cost of a turn of work if the agent restarted at that "
        "window, priced from its whole sessions. "
        "It takes an agent that has handed off or compacted. Pick one with --role or --session.",
    ),
}
