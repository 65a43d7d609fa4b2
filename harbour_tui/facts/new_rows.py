"""A record as a row, before anything is known of the rest of its session."""

from sys import intern

from harbour_tui.agents.records import Response, ToolUse
from harbour_tui.facts.milestones import milestone_name
from harbour_tui.facts.rows import CallRow, TouchRow, TurnRow
from harbour_tui.fleets.calls.label import CallLabel
from harbour_tui.settings.prices import FAST_TIERS
from harbour_tui.text.masking import masked_name

_CALLS_WITH_NO_SUBJECT = {"prompt-fetch": "fetched prompts"}


def turn_row(response: Response) -> TurnRow:
    origin = response.origin
    return TurnRow(
        response.key,
        origin.thread,
        origin.position,
        origin.at,
        intern(response.model),
        response.service_tier in FAST_TIERS,
        response.input,
        response.output,
        response.cache_read,
        response.cache_write,
        response.cache_write_1h,
        response.finished,
        response.cache_seconds,
        response.side_call,
        response.window or response.input + response.cache_read + response.cache_write,
        response.first_read,
        origin.key,
        masked_name(origin.branch) or None,
        response.region,
        response.web_searches,
        response.unrecorded_output,
        response.basis,
        response.skill and masked_name(response.skill),
        response.cache_hint,
        response.service_tier,
        response.recorded_cost or None,
        masked_name(response.effort) if response.effort else None,
    )


def call_row(use: ToolUse, label: CallLabel) -> CallRow:
    origin = use.origin
    call = CallRow(
        use.key,
        origin.thread,
        origin.position,
        origin.at,
        origin.active,
        origin.offset,
        intern(use.tool),
        use.kind,
        use.connector or None,
        label.command,
        label.command_size,
        origin.cwd,
        label.summary,
        label.call_class,
        tuple(sorted(label.acts)),
        tuple(sorted(label.questions)),
        label.block,
        intern(_CALLS_WITH_NO_SUBJECT.get(label.call_class, label.item)),
    )
    call.program = intern(label.program)
    if label.check:
        call.check = masked_name(label.check.name)
    if label.milestone:
        call.milestone, call.milestone_name = label.milestone.kind, milestone_name(label.milestone.name)
    if use.subagent_type:
        call.subagent_type = masked_name(use.subagent_type[:100])
    return call


def touch_rows(call: CallRow, label: CallLabel) -> list[TouchRow]:
    return [
        TouchRow(call.key, call.thread, call.position, call.at, t.action, t.kind, t.repo, t.thing, *t.lines)
        for t in label.touches
    ]
