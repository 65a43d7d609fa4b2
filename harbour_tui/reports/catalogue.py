"""Every report: its name, what it answers, how it can be grouped, and the columns that its table form shows.

To add one, write a loader for its analysis in `loaders.py` and give it an entry here.
"""

from harbour_tui.fleets.vocabulary import BLOCKS, CLASSES, PHASES
from harbour_tui.reports import loaders
from harbour_tui.reports.cells import (
    COST,
    COST_AND_CALLS,
    COST_AND_SHARE,
    COUNT,
    DATE_AND_TIME,
    DECIMAL,
    DOLLARS,
    LIKELY,
    PERCENT,
    PERCENT_AND_INTERVAL,
    SAVING,
    SAVING_OR_VERDICT,
    SHORT,
    TEXT,
    TIME,
    TITLE,
    WHOLE_COST,
    YES,
    at_most,
    costs,
    known_with,
    optional,
    percents,
    ranked,
    titled,
)
from harbour_tui.reports.report import Report
from harbour_tui.settings.query import ACTION_GROUPS, PERIODS, SESSION_GROUPS, WORK_GROUPS

_ORIENTATION = percents("lower_pct", "upper_pct")
_REFINDING = titled("re-finding", percents("refind_strict_pct", "refind_broad_pct"))
_UNCHANGED = at_most(PERCENT, "unchanged_is_upper_bound")
_CARRYING = (
    "Carrying is writing something to the cache once, and reading it on each later turn, at list price. It leaves out "
    "subagents, the price of output, and writing again after the cache was lost."
)
_OF_SESSIONS = tuple(dict.fromkeys(("role", *SESSION_GROUPS, *PERIODS, "ticket")))
_OF_TURNS = tuple(dict.fromkeys((*_OF_SESSIONS, *WORK_GROUPS)))

REPORTS = {
    "usage": Report(
        "Dollars, units and tokens.",
        (*PERIODS, *SESSION_GROUPS, *WORK_GROUPS, *ACTION_GROUPS),
        {
            "cost": COST,
            "unrecorded_cost": titled("+ not recorded", DOLLARS),
            "merged": optional(YES),
            "sessions": COUNT,
            "turns": COUNT,
            "units": SHORT,
            "tokens": SHORT,
            "input": SHORT,
            "output": SHORT,
            "cache_read": SHORT,
            "cache_write": SHORT,
            "unpriced_turns": COUNT,
            "unfinished_turns": COUNT,
        },
        loaders.usage,
        needs="range",
        needs_calls=False,
        note="What is not recorded is an estimate of the output whose final count the agent "
        "never wrote, and is in no other figure. An unfinished turn is one that lacks that count, though it may have "
        "run to its end.",
    ),
    "orientation": Report(
        "What is spent before the first productive call.",
        _OF_TURNS,
        {
            "cost": COST,
            "orientation_cost": costs("lower_cost", "upper_cost"),
            "orientation": _ORIENTATION,
            "sessions": COUNT,
            "fleet_pct": PERCENT,
            "refinding": at_most(_REFINDING, "strict_is_upper_bound"),
            "median_calls": DECIMAL,
            "median_minutes": DECIMAL,
            **{f"{phase}_pct": PERCENT for phase in PHASES},
        },
        loaders.orientation,
        needs="reads",
        needs_calls=False,
        needs_git=True,
        note="Orientation is nearer its lower end for roles whose work is reading, "
        "and nearer its upper end for implementation and close-out. Median calls and minutes are of whole sessions.",
    ),
    "sessions": Report(
        "Each session, the most expensive first.",
        ("session",),
        {
            "cost": COST,
            "whole_cost": WHOLE_COST,
            "title": TITLE,
            "person": optional(TEXT),
            "started": DATE_AND_TIME,
            "branch": optional(TEXT),
            "model": optional(TEXT),
            "agent": optional(TEXT),
            "state": optional(TEXT),
            "units": SHORT,
            "orientation": _ORIENTATION,
            "turns": COUNT,
            "role": optional(TEXT),
            "calls_to_productive": COUNT,
            "ticket": TEXT,
            "repo": optional(TEXT),
            "beats": COUNT,
            "tokens": SHORT,
        },
        loaders.sessions,
        needs="range",
        note="Whole cost, beats and calls to productive are of the whole session, whatever the range.",
    ),
    "timeline": Report(
        "One session's calls, whatever the range. Needs --session.",
        ("call",),
        {
            "time": TIME,
            "class": TEXT,
            "summary": TEXT,
            "result_tokens": SHORT,
            "carried_tokens": SHORT,
            "productive": YES,
            "phase": TEXT,
            "repeat": YES,
            "turn": COUNT,
            "beat": COUNT,
            "subagent": TEXT,
        },
        loaders.timeline,
        needs_session=True,
    ),
    "context": Report(
        "What the context windows carry, by block.",
        _OF_TURNS,
        {
            "carried_cost": titled("cost to carry", COST),
            **{f"{block}_pct": COST_AND_SHARE for block in BLOCKS},
            "over_attributed_pct": PERCENT,
            "measured_bytes_per_token": DECIMAL,
        },
        loaders.context,
        needs="range",
        note=f"Under each block: what it cost to carry, and its share of the windows' tokens. {_CARRYING}",
        attributes=True,
        needs_git=True,
    ),
    "items": Report(
        "The files and commands that cost most to carry.",
        ("item",),
        {
            "cost": COST,
            "block": TEXT,
            "carried_tokens": SHORT,
            "tokens": SHORT,
            "resends": DECIMAL,
            "sessions": COUNT,
            "instances": COUNT,
        },
        loaders.items,
        needs="range",
        note=_CARRYING,
        attributes=True,
        needs_git=True,
    ),
    "rereads": Report(
        "How much reading repeats an earlier session's.",
        (*_OF_TURNS, "kind"),
        {
            "cost": optional(COST),
            "orientation_reads": COUNT,
            "orientation_repeat_pct": PERCENT,
            "file_pairs": COUNT,
            "file_repeat_pct": PERCENT,
            "file_unchanged_pct": _UNCHANGED,
            "reads": COUNT,
            "reads_per_pair": DECIMAL,
            "repeat_token_pct": PERCENT,
            "ticket_median_pct": PERCENT,
            "ticket_quartiles": percents("ticket_q1_pct", "ticket_q3_pct"),
            "later_beat_repeat_pct": PERCENT,
            "unchanged_carried_pct": _UNCHANGED,
        },
        loaders.rereads,
        needs="reads",
        needs_git=True,
    ),
    "tickets": Report(
        "Each ticket's spend and repeated reads.",
        ("ticket",),
        {
            "cost": COST,
            "sessions": COUNT,
            "units": SHORT,
            "reads": COUNT,
            "pairs": COUNT,
            "repeat_pairs": COUNT,
            "repeat_read_pct": PERCENT,
            "repeat_token_pct": PERCENT,
            "refinding": _REFINDING,
        },
        loaders.tickets,
        needs="reads",
        needs_git=True,
    ),
    "steps": Report(
        "How much each step of a ticket reads again.",
        ("step", "pair"),
        {
            "cost": optional(COST),
            "reread_cost": optional(titled("re-read cost", DOLLARS)),
            "sessions": COUNT,
            "reread_pct": titled("re-read", PERCENT),
            "cross_step_pct": optional(titled("from other steps", PERCENT)),
            "reread_carried_pct": optional(titled("share of windows", PERCENT)),
        },
        loaders.steps,
        note="Re-read: of the tokens read from repo files, those from files that an earlier session on the ticket had "
        "read. A pair X>Y is the median share that Y read after X. These are ceilings on a saving: an implementer "
        "must read what it edits, and a reviewer what it checks.",
        when_empty="No ticket has file reads by two steps. A fleet lists its steps in role.steps.",
    ),
    "children": Report(
        "What a ticket's children spend on planning again.",
        ("family",),
        {
            "planning_cost": COST,
            "planning_pct": titled("share of spend", PERCENT),
            "with_research_pct": PERCENT,
            "parents": COUNT,
            "children": COUNT,
            "implemented": COUNT,
            "ran_plan": COUNT,
            "ran_plan_review": COUNT,
            "ran_research": COUNT,
        },
        loaders.children,
        note="Planning is the children's plan and plan-review sessions, at list price. A family is planned if its "
        "parent had a plan or breakdown session. With research adds their research sessions to the share. What ran is "
        "counted among the implemented children alone.",
        when_empty="No read of a ticket shows a parent with two or more children that have sessions.",
    ),
    "calls": Report(
        "What calls are for, by class, and the questions asked most.",
        _OF_TURNS,
        {
            "cost": COST,
            "calls": COUNT,
            "result_tokens": SHORT,
            **{f"{name.replace('-', '_')}_calls_pct": COST_AND_CALLS for name in CLASSES},
            "no_call_cost": titled("no call", DOLLARS),
        },
        loaders.calls,
        needs="range",
        note="Under each class: its cost, with each turn's split evenly over its calls, and then its percentage of the "
        "calls / of their results' tokens.",
        details=("questions_asked_most",),
    ),
    "sensitivity": Report(
        "Orientation and re-finding with one rule changed at a time.",
        ("variant",),
        {
            "lower_pct": PERCENT_AND_INTERVAL,
            "upper_pct": PERCENT_AND_INTERVAL,
            "refind_strict_pct": titled("re-find strict", at_most(PERCENT_AND_INTERVAL, "strict_is_upper_bound")),
            "refind_broad_pct": titled("re-find broad", PERCENT_AND_INTERVAL),
        },
        loaders.sensitivity,
        needs_git=True,
        note="Lower and upper are orientation's bounds. In brackets: the 95% interval from resampling tickets, "
        "where there are five or more.",
        details=("rule",),
    ),
    "bootstrap": Report(
        "What sessions do before their task arrives.",
        _OF_SESSIONS,
        {
            "sessions": COUNT,
            "of_sessions": COUNT,
            "median_calls": DECIMAL,
            "median_units": SHORT,
            "own_pct": PERCENT,
            "carried_pct": PERCENT,
        },
        loaders.bootstrap,
        needs="reads",
        note="Own and carried are shares of the row's spend: the bootstrap's turns, and its results in later "
        "windows. After each file: the sessions that read it, and the share that carrying it took.",
        details=("files_read_most",),
    ),
    "backtest": Report(
        "How good `pointers` would have been for each later session.",
        _OF_SESSIONS,
        {
            "sessions": COUNT,
            "median_named": DECIMAL,
            "median_opened": DECIMAL,
            "recall_pct": PERCENT,
            "precision_pct": PERCENT,
        },
        loaders.backtest,
        needs_git=True,
        note="Recall: of the files that a session opened while orienting, those on its list. Precision: of the "
        "list, the files that it read or edited. Neither shows that a list would have saved anything.",
        slow="Trying tickets:",
    ),
    "finder": Report(
        "How many edited files could be found from the task alone.",
        ("method",),
        {
            "sessions": COUNT,
            "median_named": DECIMAL,
            "recall_pct": PERCENT,
            "precision_pct": PERCENT,
            "first_recall_pct": PERCENT,
            "later_recall_pct": PERCENT,
            "new_files_pct": PERCENT,
            "first_precision_pct": PERCENT,
            "later_precision_pct": PERCENT,
            "first_sessions": COUNT,
        },
        loaders.finder,
        needs_git=True,
        note="Recall: of the edited files that existed at the base, those named. Precision: of those named, the "
        "files read or edited. First and later are a ticket's rounds. No method can name a new file.",
        slow="Trying sessions:",
    ),
    "levers": Report(
        "What to change, and what it is worth.",
        ("lever", "target"),
        {
            "likely_cost": titled("likely", LIKELY),
            "basis": TEXT,
            "saving_cost": titled("bounds", costs("low_cost", "high_cost")),
            "saving": titled("share", percents("low_pct", "high_pct")),
            "sessions": COUNT,
        },
        loaders.levers,
        needs_git=True,
        note="Dollars at list price, over the selected turns. A row with no likely figure is only a bound, and worth "
        "a trial. Rows overlap, so do not add them up.",
        hints={"lever": "--by target says who should do what, and how to undo it."},
        details=("change", "evidence", "action", "undo", "risk", "measure_after"),
        when_empty="No lever applies to these sessions. --format json says why, for each.",
    ),
    "changes": Report(
        "When a start-up, model, cache or memory file changed, and what it was worth.",
        ("moment",),
        {
            "saving_per_1000_turns_cost": titled("saves per 1,000 turns", SAVING_OR_VERDICT),
            "predicted_per_1000_turns_cost": titled("predicted", ranked(SAVING)),
            "change": TEXT,
            "sessions_before": COUNT,
            "sessions_after": COUNT,
            "version_before": optional(TEXT),
            "version_after": optional(TEXT),
            "basis": TEXT,
        },
        loaders.changes,
        needs_git=True,
        note="Dollars at list price, for the same work; a loss is negative. Whether the work changed too is a "
        "question for `compare`. Versions are the agent's, where another came with the change.",
        when_empty="No lasting change was found. One takes five sessions before it and five after.",
    ),
    "handoffs": Report(
        "What long-lived agents spend per item delivered and handled.",
        _OF_SESSIONS,
        {
            "sessions": COUNT,
            "handoffs": COUNT,
            "delivered": COUNT,
            "handled": COUNT,
            "tokens_per_delivered": SHORT,
            "tokens_per_handled": SHORT,
            "reorientation_per_delivered": SHORT,
            "base_pct": PERCENT,
            "mean_resends": DECIMAL,
            "compactions": COUNT,
            "mean_window": SHORT,
            "subagent_tokens": SHORT,
        },
        loaders.handoffs,
        note="Tokens are unweighted and leave out subagents. An item is delivered when another agent closes it; "
        "handled adds those that the agent closed itself. Pick one agent with --role. "
        "`report thresholds` models its hand-off point.",
    ),
    "quota": Report(
        "How much of each subscription limit is used, and by which sessions.",
        ("window", "session"),
        {
            "window": titled("limit", TEXT),
            "used_pct": PERCENT,
            "cost": known_with("started", COST),
            "cost_pct": titled("of our cost", optional(PERCENT)),
            "resets_at": DATE_AND_TIME,
            "runs_out_at": DATE_AND_TIME,
            "title": optional(TITLE),
            "used_by": optional(TEXT),
            "account": optional(TEXT),
            "person": optional(TEXT),
        },
        loaders.quota,
        note="The share used is the whole account's, as the agent last told it. The cost is at list price, of the "
        "sessions that are seen here. A limit runs out at its window's mean pace so far.",
        when_empty="There are no quota readings. They come from Codex's transcripts, and on a subscription from the "
        "status line, which `harbour-tui setup claude-code` installs.",
        when_empty_by={
            "session": "No session can be placed in a quota window. That takes a reading which says when its limit "
            "resets, and a turn within its window. `harbour-tui report quota` lists the readings."
        },
    ),
    "thresholds": Report(
        "A model of the window at which an agent should hand off or compact.",
        ("window",),
        {
            "role": TEXT,
            "mark": TEXT,
            "change_pct": PERCENT,
            "turn_cost": DOLLARS,
            "turn_units": SHORT,
            "turn_tokens": SHORT,
            "work_turns": DECIMAL,
        },
        loaders.thresholds,
        note="This is a model, not a measurement: the cost of a turn of work if the agent restarted at that "
        "window, from a replay of its whole sessions. "
        "It takes an agent that has handed off or compacted. Pick one with --role or --session.",
    ),
}
