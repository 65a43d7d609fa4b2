"""What a call asked for, in words. Nothing here is masked yet."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.calls.edits import replacements
from harbour_tui.agents.records import ToolUse
from harbour_tui.full_text.entries import AskedQuestion, EntryKind
from harbour_tui.text.json_values import objects, text

_CONTEXT_LINES = 3
_MOST_COMPARED = 1_000  # lines, since the time to compare them grows with the square


def kind_and_text(agent: Agent, use: ToolUse) -> tuple[EntryKind, str]:
    arguments = use.input
    if use.kind == "shell":
        return "command", use.command
    if use.kind == "edit":
        return "edit", "\n".join(_diff(agent, use)) or arguments_text(arguments)
    if use.kind == "question":
        return "question", "\n".join(question.text for question in questions_in(use)) or arguments_text(arguments)
    if use.kind == "approval":
        return "plan", text(arguments.get("plan")) or arguments_text(arguments)
    if use.kind in ("subagent", "message"):
        task = arguments.get("prompt") or arguments.get("message") or arguments.get("task")
        return "subagent", text(task) or arguments_text(arguments)
    if use.kind == "plan" and (items := objects(arguments.get("todos") or arguments.get("plan"))):
        named = ((item, item.get("content") or item.get("step") or item.get("description")) for item in items)
        return "call", "\n".join(f"{text(item.get('status')).replace('_', ' ')}: {text(name)}" for item, name in named)
    shown = (use.about, *use.paths)
    return "call", arguments_text({name: value for name, value in arguments.items() if value not in shown})


def edit_in_full(agent: Agent, use: ToolUse) -> str | None:
    """Returns an edit's files and switches, and then its diff. None if the call has no diff."""
    if use.kind != "edit" or not (diff := list(_diff(agent, use))):
        return None
    switches = (f"{name}: true" for name, value in use.input.items() if value is True)
    return "\n".join([*use.paths, *switches, *diff])


def questions_in(use: ToolUse) -> list[AskedQuestion]:
    """Returns a call's questions, which every agent that can ask spells in the same way."""
    return [
        AskedQuestion(text(asked.get("question")), tuple(map(_option, objects(asked.get("options")))))
        for asked in objects(use.input.get("questions") if use.kind == "question" else None)
    ]


def _option(option: dict[str, Any]) -> str:
    return ": ".join(filter(None, (text(option.get("label")), text(option.get("description")))))


def arguments_text(arguments: dict[str, Any]) -> str:
    """Returns each argument as its own text, so that a command or an edit reads as it was written."""
    texts = {name: value if type(value) is str else _as_json(value) for name, value in arguments.items()}
    return "\n".join(f"{name}:{chr(10) if chr(10) in content else ' '}{content}" for name, content in texts.items())


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, indent=2)
    except RecursionError:
        return "(nested too deeply to show)"


def _diff(agent: Agent, use: ToolUse) -> Iterator[str]:
    if patches := agent.patches(use):
        lines = (line for patch in patches for line in patch.splitlines())
        yield from (line for line in lines if line not in ("*** Begin Patch", "*** End Patch"))
        return
    for number, (old, new) in enumerate(replacements(agent, use)):
        if number:
            yield "@@"
        yield from _compared(old.splitlines(), new.splitlines())


def _compared(before: list[str], after: list[str]) -> Iterator[str]:
    if not before or max(len(before), len(after)) > _MOST_COMPARED:
        yield from (f"-{line}" for line in before)
        yield from (f"+{line}" for line in after)
        return
    for number, group in enumerate(SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES)):
        if number:
            yield "@@"
        for action, old_start, old_end, new_start, new_end in group:
            yield from (f"{' ' if action == 'equal' else '-'}{line}" for line in before[old_start:old_end])
            if action != "equal":
                yield from (f"+{line}" for line in after[new_start:new_end])
