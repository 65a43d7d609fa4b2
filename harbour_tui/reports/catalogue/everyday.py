"""The reports for everyday jobs."""

from harbour_tui.fleets.vocabulary import BLOCKS, CLASSES, PHASES
from harbour_tui.reports.columns import (
    COST,
    ReportColumn,
    Row,
    at_most,
    by_unit,
    columns,
    cost_of_turns,
    cost_range,
    of_value,
    optional,
    percent_range,
    saving,
    short_id,
    short_title,
)
from harbour_tui.reports.plain_words import plain_word
from harbour_tui.reports.report import Report
from harbour_tui.settings.query import ACTION_GROUPS, PERIODS, SESSION_GROUPS, WORK_GROUPS
from harbour_tui.text.numbers import UNKNOWN, dollars, pct

OF_SESSIONS = tuple(dict.fromkeys(("role", *SESSION_GROUPS, *PERIODS, "ticket")))
OF_TURNS = tuple(dict.fromkeys((*OF_SESSIONS, *WORK_GROUPS, "subagent")))
_OUTCOMES = ("landed", "reverted", "open", "dropped", "no_change", "unknown")
_PREDICTED = "predicted_per_1000_turns_cost"
_TITLE = of_value(short_title)
_ORIENTATION = ReportColumn("orientation", cell=percent_range("lower_pct", "upper_pct"))
_FINDING_AGAIN = percent_range("refind_strict_pct", "refind_broad_pct")
_UNCHANGED = at_most(by_unit, "unchanged_is_upper_bound")
_FINDING_AGAIN_NOTE = (
    "Finding again is the share spent orienting on what an earlier session had read: its lower end is of unchanged "
    "files, and its upper end of any file."
)
_CARRYING = (
    "Carrying is writing something to the cache once, and reading it on each later turn, at list price. It leaves out "
    "subagents, the price of output, and writing again after the cache was lost."
)


def _not_recorded(_: str, row: Row) -> str:
    known = [row[name] for name in ("unrecorded_cost", "missing_cost") if row[name] is not None]
    return dollars(sum(known)) if known else UNKNOWN


def _whole_cost(name: str, row: Row) -> str:
    return dollars(row[name], bool(row["whole_unpriced_turns"]))


def _saving_or_verdict(name: str, row: Row) -> str:
    return (row["verdict"] or UNKNOWN) if row[name] is None else saving(row[name])


def _block_column(block: str) -> ReportColumn:
    def cell(name: str, row: Row) -> str:
        return f"{dollars(row[f'{block}_cost'])} {pct(row[name]):>3}" if row[name] else ""

    return ReportColumn(f"{block}_pct", plain_word("block", block), cell, ranked_by=f"{block}_cost")


def _class_column(call_class: str) -> ReportColumn:
    stem = call_class.replace("-", "_")

    def cell(name: str, row: Row) -> str:
        shares = f"{row[name] or 0:.0f}/{row[f'{stem}_tokens_pct'] or 0:.0f}"
        return f"{dollars(row[f'{stem}_cost'])} {shares:>5}" if row[name] else ""

    return ReportColumn(f"{stem}_calls_pct", call_class.replace("-", " "), cell, ranked_by=f"{stem}_cost")


ATTENTION = {
    "alerts": Report(
        "What is going wrong now, the most urgent first.",
        "harbour_tui.reports.alerts.alert_rows",
        ("alert",),
        (),
        when_empty="There is no alert. A session can be blocked without one: `harbour-tui status` counts those.",
    ),
    "quota": Report(
        "How much of each subscription limit is used.",
        "harbour_tui.analysis.spend.quota.quota",
        ("window", "session"),
        columns(
            ReportColumn("window", "limit"),
            "used_pct",
            ReportColumn("cost", cell=lambda name, row: cost_of_turns(name, row) if row["started"] else UNKNOWN),
            ReportColumn("cost_pct", "of our cost", optional=True),
            "resets_at runs_out_at",
            *optional(ReportColumn("title", cell=_TITLE), "used_by account person"),
        ),
        note="The share used is the whole account's, as the agent last told it. The cost is at list price, of the "
        "sessions that are seen here. A limit runs out at its window's mean pace so far.",
        when_empty="There are no quota readings. They come from Codex's transcripts, and on a subscription from the "
        "status line, which `harbour-tui setup claude-code` installs.",
        when_empty_by={
            "session": "No session can be placed in a quota window. That takes a reading which says when its limit "
            "resets, and a turn within its window. `harbour-tui report quota` lists the readings."
        },
    ),
}

SPEND = {
    "usage": Report(
        "Dollars and tokens, by day, person, model and more.",
        "harbour_tui.analysis.spend.usage.usage",
        (*PERIODS, *SESSION_GROUPS, *WORK_GROUPS, *ACTION_GROUPS),
        columns(
            COST,
            ReportColumn("unrecorded_cost", "+ not recorded", _not_recorded),
            *optional("merged"),
            "sessions turns units tokens input output cache_read cache_write unpriced_turns unfinished_turns",
        ),
        needs="range",
        needs_calls=False,
        note="What is not recorded is an estimate, and is in no other figure. It covers subagents, compactions and "
        "side calls that left no lines, and the output of unfinished turns, whose final count the agent never wrote.",
    ),
    "orientation": Report(
        "What agents spend before they start to change things.",
        "harbour_tui.analysis.orientation.shares.orientation",
        OF_TURNS,
        columns(
            COST,
            ReportColumn("orientation_cost", cell=cost_range("lower_cost", "upper_cost")),
            _ORIENTATION,
            "sessions",
            ReportColumn("fleet_pct", "share of spend"),
            ReportColumn("refinding", "finding again", at_most(_FINDING_AGAIN, "strict_is_upper_bound")),
            "median_calls median_minutes",
            *(ReportColumn(f"{phase}_pct", plain_word("phase", phase)) for phase in PHASES),
        ),
        needs="reads",
        needs_calls=False,
        needs_git=True,
        note="Orientation is what is spent before the first productive call, such as an edit. It is nearer its lower "
        "end for roles whose work is reading, and nearer its upper end for implementation and close-out. "
        f"{_FINDING_AGAIN_NOTE} Median calls and minutes are of whole sessions.",
    ),
    "context": Report(
        "What kinds of text are sent again with every turn.",
        "harbour_tui.analysis.context.blocks.context",
        OF_TURNS,
        columns(
            ReportColumn("carried_cost", "cost to carry", cost_of_turns),
            *map(_block_column, BLOCKS),
            "over_attributed_pct measured_bytes_per_token",
        ),
        needs="range",
        note=f"Under each kind of text: what it cost to carry, and its share of the windows' tokens. {_CARRYING}",
        takes_attribution=True,
        needs_git=True,
    ),
    "items": Report(
        "The files and commands that cost most to keep sending.",
        "harbour_tui.analysis.context.items.items",
        ("item",),
        columns(COST, "block carried_tokens tokens resends sessions instances"),
        needs="range",
        note=_CARRYING,
        takes_attribution=True,
        needs_git=True,
    ),
    "calls": Report(
        "What agents use their tools for, and what that costs.",
        "harbour_tui.analysis.spend.calls.calls",
        OF_TURNS,
        columns(COST, "calls result_tokens", *map(_class_column, CLASSES), ReportColumn("no_call_cost", "no call")),
        needs="range",
        note="Under each kind of call: its cost, with each turn's split evenly over its calls, and then its "
        "percentage of the calls / of their results' tokens.",
        details=("questions_asked_most",),
    ),
    "failures": Report(
        "What fails in the same way in session after session.",
        "harbour_tui.analysis.spend.failures.failures",
        ("failure",),
        columns(COST, "sessions failures", ReportColumn("last_session", cell=of_value(short_id))),
        takes_listener=True,
        needs="range",
        note="The cost is that of the turns that failed and of their retries, at list price. A turn can be in several "
        "rows, so do not add them up. `harbour-tui show SESSION` prints a session.",
        under_row="most_often",
        when_empty="No call failed in the same way in three or more sessions.",
    ),
}

SESSIONS = {
    "sessions": Report(
        "Each session, the most expensive first.",
        "harbour_tui.analysis.spend.sessions.sessions",
        ("session",),
        columns(
            COST,
            ReportColumn("whole_cost", cell=_whole_cost, unless_same_as="cost"),
            ReportColumn("title", cell=_TITLE),
            *optional("person"),
            "started",
            *optional("branch model agent state reason needs_you outcome"),
            "units",
            _ORIENTATION,
            "turns",
            *optional("role"),
            "calls_to_productive ticket",
            *optional("repo"),
            "beats tokens",
        ),
        needs="range",
        needs_links=True,
        note="Orientation is what is spent before the first productive call, such as an edit. A beat is the work on "
        "one prompt. Whole cost, beats and calls to productive are of the whole session, whatever the range.",
    ),
    "timeline": Report(
        "Each tool call of one session. Needs --session ID.",
        "harbour_tui.analysis.session.timeline.timeline",
        ("call",),
        columns(
            ReportColumn("time", cell=of_value("{:%H:%M:%S}".format)),
            "class summary result_tokens carried_tokens productive phase repeat turn beat subagent",
        ),
        needs_session=True,
    ),
}

TICKETS = {
    "outcomes": Report(
        "What landed or was dropped, and what it cost.",
        "harbour_tui.analysis.outcomes.figures.outcomes",
        ("ticket", *OF_SESSIONS[:-1]),
        columns(
            COST,
            *optional("outcome"),
            "changes",
            ReportColumn("cost_per_change", "per change", of_value(dollars)),
            "lines_landed",
            ReportColumn("after_pr_cost", "after pull request"),
            "surviving_pct",
            *(ReportColumn(f"{name}_cost", plain_word("outcome", name)) for name in _OUTCOMES),
            ReportColumn("replaced_subject", "most replaced by", _TITLE, optional=True),
        ),
        takes_listener=True,
        needs="range",
        needs_calls=False,
        needs_links=True,
        note="A change is a ticket, a branch or a lone session that landed. Per change is all the row's cost over its "
        "changes, dropped work included. After pull request is known only where a session opened or named it. "
        "Surviving is the share of its lines still there 30 days after they landed, or now.",
    ),
    "commits": Report(
        "The commits that each session's edits went into.",
        "harbour_tui.analysis.links.listing.commits",
        ("link",),
        columns("at basis lines landed", ReportColumn("subject", cell=_TITLE), "repo"),
        needs="range",
        needs_calls=False,
        needs_links=True,
        note="The basis is id if the session's own output shows the commit, lines if it wrote three or more of the "
        "commit's lines, half if it wrote half of them, and follow-up if the commit reworks what it had just written.",
        when_empty="No commit is linked to these sessions. If they ran in no checkout, give one with --checkout.",
    ),
    "tickets": Report(
        "Each ticket's cost, and how much it read again.",
        "harbour_tui.analysis.rereads.tickets.tickets",
        ("ticket",),
        columns(
            COST,
            "sessions units reads pairs repeat_pairs repeat_read_pct repeat_token_pct",
            ReportColumn("refinding", "finding again", _FINDING_AGAIN),
        ),
        adds_cost=True,
        note=f"A pair is one session and one file that it read. {_FINDING_AGAIN_NOTE}",
        needs="reads",
        needs_git=True,
    ),
    "rereads": Report(
        "How much reading repeats an earlier session's.",
        "harbour_tui.analysis.rereads.shares.rereads",
        (*OF_TURNS, "kind"),
        columns(
            *optional(COST),
            "orientation_reads orientation_repeat_pct file_pairs file_repeat_pct",
            ReportColumn("file_unchanged_pct", cell=_UNCHANGED),
            "reads reads_per_pair repeat_token_pct ticket_median_pct",
            ReportColumn("ticket_quartiles", cell=percent_range("ticket_q1_pct", "ticket_q3_pct")),
            "later_beat_repeat_pct",
            ReportColumn("unchanged_carried_pct", cell=_UNCHANGED),
        ),
        adds_cost=True,
        needs="reads",
        needs_git=True,
    ),
}

CHANGES = {
    "levers": Report(
        "What to change, and what it would save.",
        "harbour_tui.analysis.levers.ranking.levers",
        ("lever", "target"),
        columns(
            ReportColumn("likely_cost", "likely saving", of_value(lambda cost: dollars(cost) if cost else "leave it")),
            "basis",
            ReportColumn("saving_cost", "bounds", cost_range("low_cost", "high_cost")),
            ReportColumn("saving", "share", percent_range("low_pct", "high_pct")),
            "sessions",
        ),
        needs_git=True,
        note="Dollars at list price, over the selected turns. A row with no likely figure is only a bound, and worth "
        "a trial. Rows overlap, so do not add them up. The share is of units (weighted tokens) unless --measure "
        "says otherwise, so it need not follow the dollars.",
        note_by={"lever": "--by target says who should do what, and how to undo it."},
        details=("change", "evidence", "action", "undo", "risk", "measure_after"),
        when_empty="No lever applies to these sessions. --format json says why, for each.",
    ),
    "changes": Report(
        "What has changed in your set-up, and what it saved.",
        "harbour_tui.analysis.changes.listing.changes",
        ("moment",),
        columns(
            ReportColumn("saving_per_1000_turns_cost", "saves per 1,000 turns", _saving_or_verdict),
            ReportColumn(_PREDICTED, "predicted", of_value(saving), ranked_by=_PREDICTED),
            "change sessions_before sessions_after",
            *optional("version_before version_after"),
            "basis",
        ),
        needs_git=True,
        note="Dollars at list price, for the same work. Whether the work changed too is a "
        "question for `compare`. Versions are the agent's, where another came with the change.",
        when_empty="No lasting change was found. One takes five sessions before it and five after.",
    ),
    "trials": Report(
        "How each trial is going, and its verdict.",
        "harbour_tui.analysis.trials.listing.trials",
        ("trial",),
        columns(
            "verdict planned",
            ReportColumn("units_a", "pieces in a"),
            ReportColumn("units_b", "pieces in b"),
            "change_pct low_pct high_pct landed_a_pct landed_b_pct treated_b",
            *(ReportColumn(f"sessions_per_unit_{arm}", f"sessions each, {arm}") for arm in "ab"),
        ),
        needs_git=True,
        needs_links=True,
        note="Change is what a typical piece of work costs in arm b, against arm a. Until its 95% "
        "interval comes, with the verdict, it may be chance. No range or filter applies.",
        when_empty="No trial has been started. `harbour-tui trial start NAME` starts one.",
    ),
}
