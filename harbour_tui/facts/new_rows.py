"""A record as a row, before anything is known of the rest of its session."""

from sys import intern

from harbour_tui.agents.records import Response, ToolUse
from harbour_tui.facts.milestones import milestone_name
from harbour_tui.facts.rows import CallRow, TouchRow, TurnRow
from harbour_tui.fleets.calls.label import CallLabel
from harbour_tui.settings.prices import FAST_TIERS
from harbour_tui.text.masking import masked_name

_CALLS_WITH_NO_SUBJECT = {"prompt-fetch": "fetched prompts"}


def turn_row(seen: Response) -> TurnRow:
    origin = seen.origin
    return TurnRow(
        seen.key,
        origin.thread,
        origin.position,
        origin.at,
        intern(seen.model),
        seen.service_tier in FAST_TIERS,
        seen.input,
        seen.output,
        seen.cache_read,
        seen.cache_write,
        seen.cache_write_1h,
        seen.finished,
        seen.cache_seconds,
        seen.side_call,
        seen.window or seen.input + seen.cache_read + seen.cache_write,
        seen.first_read,
        origin.key,
        masked_name(origin.branch) or None,
        seen.region,
        seen.web_searches,
        seen.unrecorded_output,
        seen.basis,
        seen.skill and masked_name(seen.skill),
        seen.cache_hint,
        seen.service_tier,
        seen.recorded_cost or None,
        masked_name(seen.effort) if seen.effort else None,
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
    if label.shipment:
        call.milestone, call.milestone_name = label.shipment.kind, milestone_name(label.shipment.name)
    if use.subagent_type:
        call.subagent_type = masked_name(use.subagent_type[:100])
    return call


def touch_rows(call: CallRow, label: CallLabel) -> list[TouchRow]:
    return [
        TouchRow(call.key, call.thread, call.position, call.at, t.action, t.kind, t.repo, t.thing, *t.lines)
        for t in label.touches
    ]
