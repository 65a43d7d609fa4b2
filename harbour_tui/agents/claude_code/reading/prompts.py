"""Tells what a person typed from the other text that Claude Code files under `user`."""

import re
from typing import Any

from harbour_tui.agents.records import PromptKind

_SUMMARY = "This session is being continued from a previous conversation"
_NOTICES = (
    "[Request interrupted",
    "<local-command-",
    "<task-notification>",
    "<bash-",
    "Stop hook feedback:",
    "Caveat: The messages below",
    "Base directory for this skill",
    "[Your previous response had no visible output",
    "[Image: ",
)
_WRAPPERS = ("ide_opened_file", "ide_selection", "system-reminder")
_MOST_WRAPPERS = 50
_SLASH_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_SLASH_ARGUMENTS = re.compile(r"<command-args>([^<]*)")
_FROM_AN_AGENT = re.compile(r"<(teammate-message|cross-session-message)\b[^>]{0,1000}>")
_BY_PROTOCOL = re.compile(r'\{\s*"type"\s*:\s*"(?!task_assignment)')
_SKILL_BODY = re.compile(r"Base directory for this skill: (.{1,1000})")
# These are answered by Claude Code itself, so a turn that follows one is not its doing.
_LOCAL_COMMANDS = frozenset({"clear", "compact", "exit", "model", "cost", "config", "status", "resume", "context"})


def classify_prompt(entry: dict[str, Any], text: str) -> tuple[PromptKind, str]:
    """Returns the text's kind, and what was said in it."""
    unwrapped = _unwrapped(text)
    if entry.get("isCompactSummary") or unwrapped.startswith(_SUMMARY):
        return "summary", unwrapped
    if message := _FROM_AN_AGENT.match(unwrapped):
        # A teammate's brief is its prompt. What teammates tell their lead, or say by protocol, is not.
        body = unwrapped[message.end() :].partition(f"</{message[1]}>")[0].strip()
        is_brief = message[1] != "teammate-message" or bool(entry.get("agentName")) or '"team-lead"' in message[0]
        return "typed" if is_brief and not _BY_PROTOCOL.match(body) else "notice", body
    if entry.get("isMeta"):
        return "meta", unwrapped
    if unwrapped.startswith("<bash-input>"):
        return "typed", "!" + unwrapped.removeprefix("<bash-input>").partition("</bash-input>")[0].strip()
    origin = entry.get("origin")
    if type(origin) is dict and origin.get("kind") not in (None, "human"):
        return "notice", unwrapped
    if unwrapped.startswith("<command-") and (command := _SLASH_COMMAND.search(unwrapped)):
        arguments = _SLASH_ARGUMENTS.search(unwrapped)
        typed = f"/{command[1]} {arguments[1] if arguments else ''}".strip()
        if typed == "/exit":
            return "exit", typed
        return "notice" if command[1] in _LOCAL_COMMANDS else "typed", typed
    return "notice" if not unwrapped or unwrapped.startswith(_NOTICES) else "typed", unwrapped


def skill_folder(unwrapped: str) -> str | None:
    """Returns the name of the skill's folder, if this is a skill's text."""
    found = _SKILL_BODY.match(unwrapped)
    return re.split(r"[\\/]", found[1].strip().rstrip("\\/"))[-1] if found else None


def _unwrapped(text: str) -> str:
    text = text.lstrip()
    for _ in range(_MOST_WRAPPERS):
        tag = next((tag for tag in _WRAPPERS if text.startswith(f"<{tag}>")), None)
        if tag is None:
            break
        text = text.partition(f"</{tag}>")[2].lstrip()
    return text
