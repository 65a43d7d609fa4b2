"""Labels one tool call: its acts and class, what it touched, and the block its result goes to."""

import posixpath
import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from harbour_tui.agents.records import UNKNOWN_LINES, WHOLE_FILE, LineRange, ToolUse
from harbour_tui.agents.registry import usual_tool_name
from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.fleets.calls.git_commands import CommitOrPullRequest, commit_or_pull_request_in
from harbour_tui.fleets.calls.programs import command_effects, program_of
from harbour_tui.fleets.checkouts import Checkouts, file_kind
from harbour_tui.fleets.rules import FleetRules
from harbour_tui.fleets.vocabulary import BLOCK_OF_CLASS, CLASSES, NARROWER_ACTS
from harbour_tui.shell.heredocs import without_heredocs
from harbour_tui.shell.parser import check_length, parse_command
from harbour_tui.shell.paths import LONGEST_PATH, UNKNOWN, folder, resolve
from harbour_tui.shell.powershell import parse_powershell, without_here_strings
from harbour_tui.shell.runners import CheckCommand, check_in
from harbour_tui.text.json_values import UUID
from harbour_tui.text.masking import mask, masked_command, masked_name, masked_start

SUBSTANTIVE_CHARACTERS = 500
_KEPT_CHARACTERS = 600
_SUMMARY_CHARACTERS = 200
_RANK = {name: rank for rank, name in enumerate(CLASSES)}
_RANK |= {act: _RANK[name] for act, name in NARROWER_ACTS.items()}
_ACT_OF_KIND = {"list": "search", **{kind: kind for kind in ("edit", "search", "web", "subagent", "message")}}
_LEADING_CD = re.compile(r"""\s*cd +(?:"[^"]*"|'[^']*'|\S+) *(?:&&|;|\n)\s*""")
# Long quoted text is a payload: a comment, a script or a file's contents.
_QUOTED = re.compile(r"""'[^']*'?|"[^"\\]*(?:\\.[^"\\]*)*"?""", re.DOTALL)
_LONGEST_QUOTE = 120
# Where trackers' tools take a ticket's id.
_ID_INPUTS = ("issueId", "issueIdOrKey", "issue_key", "issue_id", "issue_number", "issue_iid", "identifier", "id")
_TICKET_NAME = re.compile(r"[\w.-]{1,40}")


class Touch(Struct, gc=False):
    action: str  # read, edit, or a fleet's event
    kind: str  # a repo file's block, or ticket, feedback, instructions
    repo: str | None
    thing: str
    lines: LineRange = UNKNOWN_LINES


class CallLabel(Struct, gc=False):
    acts: set[str]
    questions: set[str]
    touches: list[Touch]
    call_class: str = "other"
    block: str = "other"
    item: str = ""
    program: str = ""  # with its subcommand; for a call that is no shell command, its MCP server or its tool
    summary: str = ""
    command: str = ""  # masked, without heredoc bodies and long quoted text; for a file tool, the path
    command_size: int = 0  # of the whole shell command
    check: CheckCommand | None = None
    milestone: CommitOrPullRequest | None = None  # its name is not masked yet
    is_request: bool = False
    unnamed_tickets: tuple[str, ...] = ()  # read by uuid or by a variable, so that only the result can name them
    problem: str | None = None
    pushed_from: str | None = None  # the folder in which it pushed or opened a pull request


def label_call(use: ToolUse, fleet: FleetRules, checkouts: Checkouts) -> CallLabel:
    label, cwd = CallLabel(set(), set(), [], program=use.connector or use.tool), folder(use.origin.cwd)
    checkouts.visit(cwd, use.origin.branch)
    if use.kind == "shell":
        effects = _shell_effects(use, cwd, fleet, label)
        if label.milestone and checkouts.is_throwaway(label.milestone.cwd):
            label.milestone = None
        if use.paths:
            patched = tuple([resolve(path[:LONGEST_PATH], cwd) for path in use.paths])
            effects.append(CallEffect("edit", "edit results", files_edited=patched))
            label.command_size += sum(map(len, use.paths))  # so that the command is known to be only part of the call
        return _with_effects(label, effects, checkouts)
    if use.paths:
        return _file_label(use, tuple([resolve(path[:LONGEST_PATH], cwd) for path in use.paths]), label, checkouts)
    return _with_effects(label, [_tool_effect(use, cwd, fleet, label)], checkouts)


def _with_effects(label: CallLabel, effects: list[CallEffect], checkouts: Checkouts) -> CallLabel:
    lead: CallEffect | None = None
    first_file: tuple[str, str] | None = None
    for effect in effects:
        if lead is None or _RANK[effect.act] < _RANK[lead.act]:
            lead = effect
        _add_acts(effect, label, checkouts)
        for path in effect.files_read:
            located = None if "/:/" in path else checkouts.locate(path)
            described = _add_file_read(path, located, effect.lines, label, checkouts)
            first_file = first_file or described
        if effect.thing_read:
            _add_thing_read(effect, *effect.thing_read, label, checkouts)
        if effect.event:
            label.touches += [Touch(effect.event, "ticket", None, ticket) for ticket in effect.tickets or ("",)]
    if lead is None:
        label.item = "shell housekeeping"
        return label
    label.call_class = CLASSES[_RANK[lead.act]]
    if lead.command:
        label.program = masked_name(program_of(lead.command, lead))
    if first_file and _RANK[lead.act] >= _RANK["read"]:
        label.block, label.item = first_file
    else:
        label.block, label.item = lead.block or BLOCK_OF_CLASS.get(label.call_class, "other"), masked_name(lead.item)
    return label


def _shell_effects(use: ToolUse, cwd: str, fleet: FleetRules, label: CallLabel) -> list[CallEffect]:
    command, is_powershell = use.command, use.dialect == "powershell"
    without_bodies = without_here_strings if is_powershell else without_heredocs
    label.command_size = len(command)
    effects: list[CallEffect] = []
    try:
        check_length(command)
        written = without_bodies(command)
        kept = masked_command(written)
        # Labels come from the masked command, so that no variable can put a secret back into one.
        if kept != written:
            command = kept if written == command else masked_command(command)
        commands = parse_powershell(command, cwd) if is_powershell else parse_command(command, cwd)
        for simple in commands:
            for effect in command_effects(simple, fleet):
                effect.command = simple
                effects.append(effect)
                if effect.item in ("git push", "gh pr create"):
                    label.pushed_from = simple.cwd
                if effect.item in ("git commit", "gh pr create"):
                    label.milestone = label.milestone or commit_or_pull_request_in(commands)
        if any(effect.act in ("run", "other") for effect in effects):
            label.check = check_in(commands)
        if commands and not effects:
            first = next((simple for simple in commands if simple.name != "cd"), commands[0])
            label.program = masked_name(program_of(first, None))
    except ValueError as error:
        effects, label.problem, kept = [], str(error), without_bodies(masked_start(command, _SUMMARY_CHARACTERS))
    if len(kept) > _LONGEST_QUOTE and ("'" in kept or '"' in kept):
        kept = _QUOTED.sub(_shorten_quote, kept)
    label.command = kept[:_KEPT_CHARACTERS]
    for effect in effects:
        label.is_request = label.is_request or effect.request is not None
    if label.is_request and len(effects) == 1:
        label.summary = masked_start(effects[0].request or "", _SUMMARY_CHARACTERS)
    else:
        moved = _LEADING_CD.match(label.command)
        shown = label.command[moved.end() :] if moved else label.command
        if len(cwd) > 1 and cwd in shown:
            shown = shown.replace(f"{cwd}/", "")
        label.summary = " ".join(shown.split())[:_SUMMARY_CHARACTERS]
    return effects


def _shorten_quote(quote: re.Match[str]) -> str:
    whole = quote[0]
    return whole if len(whole) <= _LONGEST_QUOTE else f"{whole[: _LONGEST_QUOTE - 40]}…{whole[0]}"


def _file_label(use: ToolUse, paths: tuple[str, ...], label: CallLabel, checkouts: Checkouts) -> CallLabel:
    located = checkouts.locate(paths[0])
    label.command = masked_name(paths[0])[:_KEPT_CHARACTERS]
    label.summary = masked_name(located[1] if located else paths[0])[:_SUMMARY_CHARACTERS]
    if len(paths) > 1:
        label.summary += f" and {len(paths) - 1} more"
    if use.kind == "edit":
        return _with_effects(label, [CallEffect("edit", "edit results", files_edited=paths)], checkouts)
    if use.lines != WHOLE_FILE:
        label.summary += f":{use.lines[0]}-{use.lines[1] or ''}"
    label.call_class = "read"
    label.acts.add("read")
    label.block, label.item = _add_file_read(paths[0], located, use.lines, label, checkouts)
    for path in paths[1:]:
        _add_file_read(path, checkouts.locate(path), use.lines, label, checkouts)
    return label


def _tool_effect(use: ToolUse, cwd: str, fleet: FleetRules, label: CallLabel) -> CallEffect:
    label.summary = " ".join(masked_start(use.about.replace(f"{cwd}/", ""), _SUMMARY_CHARACTERS).split())
    usual_name = use.connector and usual_tool_name(use.connector, use.tool)
    for rule in fleet.tools:
        if match := rule.pattern.search(use.tool) or (usual_name and rule.pattern.search(usual_name)):
            given = _as_text(use.input)
            effect = rule.effect(match, use.tool, fleet.ticket_id, given)
            effect.has_long_body = len(given) >= SUBSTANTIVE_CHARACTERS
            if rule.reads and not match.groupdict().get("id"):
                effect.thing_read = rule.reads, _id_given(use.input)
            return effect
    return CallEffect(
        _ACT_OF_KIND.get(use.kind, "other"),
        "subagents' reports" if use.kind == "subagent" else use.tool,
        "symbol-search" if use.kind == "search" else None,
        "commands" if use.kind == "background" else None,
    )


def _id_given(given: dict[str, Any]) -> str:
    values = (str(given[name]) for name in _ID_INPUTS if isinstance(given.get(name), str | int))
    return next(filter(_TICKET_NAME.fullmatch, values), "")


def _as_text(value: Any) -> str:
    try:
        return str(value)
    except RecursionError:
        return ""


def _add_acts(effect: CallEffect, label: CallLabel, checkouts: Checkouts) -> None:
    act = effect.act
    if effect.question:
        label.questions.add(effect.question)
    is_long = label.command_size >= SUBSTANTIVE_CHARACTERS or effect.has_long_body
    if act == "substantive-ticket-write" or (act == "ticket-write" and is_long):
        label.acts |= {"ticket-write", "substantive-ticket-write"}
    if effect.files_edited and all(map(checkouts.is_agents_note, effect.files_edited)):
        act = "notes-edit"
    label.acts.add(act)
    for path in effect.files_edited:
        if (located := checkouts.locate(path)) and located[1]:
            label.acts.add("repo-edit")
            kind, thing = _repo_file(*located)
            label.touches.append(Touch("edit", kind, located[0], thing))


def _add_file_read(
    path: str, located: tuple[str, str] | None, lines: LineRange, label: CallLabel, checkouts: Checkouts
) -> tuple[str, str]:
    """Returns the file's block and item."""
    if "/:/" in path and (located := checkouts.locate(path.replace("/:/", "/"))):
        located = located[0], path.partition("/:/")[2]
    if not located or not located[1]:
        block = "prompts" if "prompt" in posixpath.basename(path).lower() else "other"
        return block, masked_start(path.replace(UNKNOWN, "$").replace("/:/", "/"), _SUMMARY_CHARACTERS)
    kind, thing = described = _repo_file(*located)
    label.touches.append(Touch("read", kind, located[0], thing, lines))
    return described


@lru_cache(maxsize=8192)
def _repo_file(repo: str, path: str) -> tuple[str, str]:
    return file_kind(path), mask(f"{repo}:{path}")


def _add_thing_read(effect: CallEffect, kind: str, name: str, label: CallLabel, checkouts: Checkouts) -> None:
    if kind == "ticket" and name.isdecimal():
        name = f"{checkouts.repo}#{name}"
    if kind == "ticket" and ("$" in name or UUID.fullmatch(name)) and name not in label.unnamed_tickets:
        label.unnamed_tickets += (name,)
    if "$" in name or not (name or kind == "instructions"):
        return
    touch = Touch("read", kind, None, mask(f"{kind} {name}".strip()), WHOLE_FILE)
    if kind != "feedback":
        effect.item = touch.thing
    if touch not in label.touches:
        label.touches.append(touch)
