"""Applies today's rules to a session whose transcript has gone. What its records cannot tell keeps its last label."""

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from msgspec.structs import replace

from harbour_tui.agents.calls.inputs import dialect_of
from harbour_tui.agents.records import MAIN_THREAD, CallKind, Origin, Prompt, ToolUse
from harbour_tui.facts.milestones import milestone_name
from harbour_tui.facts.new_rows import call_row, touch_rows
from harbour_tui.facts.rows import BeatRow, BlockRow, CallRow, SessionFacts, SessionRow, TouchRow, TurnRow
from harbour_tui.facts.session_labels import label_session, mark_own_output
from harbour_tui.fleets.beats import BeatTracker
from harbour_tui.fleets.calls.git_commands import commit_or_pull_request_in
from harbour_tui.fleets.calls.label import label_call
from harbour_tui.fleets.checkouts import Checkouts
from harbour_tui.fleets.harbour import tracker_for
from harbour_tui.fleets.rules import FleetRules, first_match
from harbour_tui.fleets.schema import rules_stamp
from harbour_tui.fleets.tickets import keys_in
from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.paths import folder

_FROM_THE_CALL = ("read", "edit")  # any other touch may have come from a result


def relabel(facts: SessionFacts, fleets: Sequence[FleetRules]) -> bool:
    """Changes the rows in place. False if that took the session from a fleet whose labels could not be had again,
    in which case the store should keep those."""
    session = facts.sessions[0]
    cwd = facts.calls[0].cwd if facts.calls else session.checkout
    fleet, former = _recognise(facts, cwd, fleets), session.fleet
    checkouts = Checkouts(fleet.checkouts, fleet.scratch, cwd, next((t.branch for t in facts.turns if t.branch), ""))
    touches: dict[str, list[TouchRow]] = {}
    for touch in facts.touches:
        touches.setdefault(touch.call, []).append(touch)
    facts.touches = [
        t for call in facts.calls for t in _relabel_call(call, touches.get(call.key, []), fleet, checkouts)
    ]
    if not checkouts.is_ruled and facts.calls:
        _rename_start(facts, checkouts)
    if fleet.name != former:
        _move_to_fleet(fleet, facts, _replay_beats(facts, fleet, checkouts, cwd), checkouts)
    elif fleet.beats != "harbour":
        # A hook's output is not kept, and may have outweighed the folder. Only a prompt can overrule what is stored.
        replayed = _replay_beats(facts, fleet, checkouts, cwd="")
        session.role = session.role if replayed.role == fleet.default_role else replayed.role
        session.ticket = session.ticket or replayed.ticket
    mark_own_output(facts.calls, fleet.productive_acts(session.role))
    if session.ticket_keys is None:  # the first release did not store them
        texts = (*(beat.ticket for beat in facts.beats), *(block.text for block in facts.blocks))
        session.ticket_keys = tuple(sorted(keys_in("\n".join(filter(None, texts)))))
    for file in facts.files:
        file.rules = rules_stamp(fleets)
    label_session(facts)
    return former in (fleet.name, fleets[-1].name)


def _rename_start(facts: SessionFacts, checkouts: Checkouts) -> None:
    """Moves a session and its tickets to another repo, if today's layouts know its folder for a worktree."""
    session = facts.sessions[0]
    old, new = session.start_repo, checkouts.repo
    if not (old and new) or old == new or not f"{session.checkout}/".startswith(f"{checkouts.top}/"):
        return
    session.start_repo = new
    rows: list[SessionRow | BeatRow] = [session, *facts.beats]
    for row in rows:
        if row.ticket and (row.ticket == old or row.ticket.startswith((f"{old}@", f"{old}#"))):
            row.ticket = new + row.ticket.removeprefix(old)


def _recognise(facts: SessionFacts, cwd: str, fleets: Sequence[FleetRules]) -> FleetRules:
    prompts = [block.text for block in facts.blocks if block.text]
    for fleet in fleets:
        if (
            fleet.name == facts.sessions[0].fleet
            or first_match(fleet.recognise.cwd, folder(cwd))
            or any(first_match(fleet.recognise.prompt, prompt) for prompt in prompts)
        ):
            return fleet
    return fleets[-1]


def _relabel_call(call: CallRow, old: list[TouchRow], fleet: FleetRules, checkouts: Checkouts) -> list[TouchRow]:
    """Returns its touches. A call is left as it is if only part of its command, or the first of its paths, was kept."""
    is_shell = call.tool_kind == "shell"
    if is_shell and call.status == "ok" and not call.milestone and {"git-write", "gh-write"} & {*call.acts}:
        _find_milestone(call, checkouts)
    if is_shell and len(call.command) != call.command_size:
        return old
    if not is_shell and sum(touch.action in _FROM_THE_CALL for touch in old) > 1:
        return old
    use = ToolUse(_origin(call, call.cwd), call.key, call.tool, {}, cast(CallKind, call.tool_kind))
    use.command, use.paths = (call.command, ()) if is_shell else ("", (call.command,) if call.command else ())
    use.connector, use.dialect = call.connector or "", dialect_of(call.tool)
    label = label_call(use, fleet, checkouts)
    new = call_row(use, label)
    # How long a tool's input was is not kept.
    was_long = not call.command and "substantive-ticket-write" in call.acts and new.acts == ("ticket-write",)
    call.call_class, call.acts, call.questions = new.call_class, call.acts if was_long else new.acts, new.questions
    call.program, call.check = new.program, new.check
    if call.status not in ("ok", "pending") or label.unnamed_tickets:
        return old
    call.block, call.item = new.block, call.item if old and not call.command else new.item
    if not call.command:  # nothing is kept of this tool's input
        return old
    touches = touch_rows(call, label)
    reads = [touch for touch in touches if touch.action == "read"]
    for touch in reads:
        touch.size = call.size / len(reads)
        if not is_shell:
            touch.first_line, touch.last_line = (old[0].first_line, old[0].last_line) if old else (None, None)
    again = {(touch.action, touch.thing) for touch in touches}
    return touches + [t for t in old if t.action not in _FROM_THE_CALL and (t.action, t.thing) not in again]


def _find_milestone(call: CallRow, checkouts: Checkouts) -> None:
    """Finds a commit, if not its message, in what an earlier release kept of a command."""
    with suppress(ValueError):
        milestone = commit_or_pull_request_in(parse_command(call.command, folder(call.cwd)))
        if milestone and not checkouts.is_throwaway(milestone.cwd):
            call.milestone, call.milestone_name = milestone.kind, milestone_name(milestone.name)


def _replay_beats(facts: SessionFacts, fleet: FleetRules, checkouts: Checkouts, cwd: str) -> BeatTracker:
    """Returns a tracker that has seen the start of each prompt, and the turns and calls between them."""
    tracker = tracker_for(fleet, checkouts.repo)
    rows: list[TurnRow | CallRow | TouchRow] = [*facts.turns, *facts.calls, *facts.touches]
    main = [*(block for block in facts.blocks if block.text), *(row for row in rows if row.thread == MAIN_THREAD)]
    active = 0
    for row in sorted(main, key=lambda row: row.position):
        if isinstance(row, BlockRow):
            line, typed = replace(_origin(row, cwd), active=active), row.text or ""
            tracker.on_prompt(Prompt(line, "typed" if row.item == "prompts" else "meta", typed, typed))
        elif isinstance(row, TurnRow):
            tracker.on_turn()
        elif isinstance(row, CallRow):
            tracker.on_call()
            active = row.active
        else:
            tracker.on_touch(row.action, row.kind, row.thing)
    return tracker


def _move_to_fleet(fleet: FleetRules, facts: SessionFacts, tracker: BeatTracker, checkouts: Checkouts) -> None:
    session = facts.sessions[0]
    session.fleet, session.role, session.ticket = fleet.name, tracker.role, tracker.ticket or session.ticket
    session.start_repo, session.checkout = checkouts.repo, checkouts.top
    beats = (
        BeatRow(b.origin.key, b.origin.position, b.origin.at, b.origin.active, b.title, b.kind, b.ticket)
        for b in tracker.beats
    )
    facts.beats = list(beats) or facts.beats


def _origin(row: CallRow | BlockRow, cwd: str) -> Origin:
    return Origin(row.key, MAIN_THREAD, row.position, row.at, 0, 0, cwd, "")
