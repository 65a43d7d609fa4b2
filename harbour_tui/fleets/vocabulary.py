"""The names of acts, classes, questions, phases and blocks. docs/method.md defines each."""

# Strongest first: a call's class is the first of these among its acts.
CLASSES = (
    "dispatch",
    "ticket-write",
    "message",
    "gh-write",
    "git-write",
    "edit",
    "run",
    "compute",
    "web",
    "subagent",
    "prompt-fetch",
    "ticket-read",
    "proxy-read",
    "read",
    "history",
    "search",
    "other",
)
# Acts that a productive rule can tell apart from the rest of their class.
NARROWER_ACTS = {
    "repo-edit": "edit",
    "notes-edit": "edit",  # in the agent's own folder: a plan, a memory
    "substantive-ticket-write": "ticket-write",
    "claim": "ticket-write",
    "connector-write": "other",  # an MCP tool that changes something which no other act covers
}
ACTS = (*CLASSES, *NARROWER_ACTS)

# What a fleet's rule can record of a call, beside its act. Each becomes the `action` of a touch.
EVENTS = ("dispatch", "claim", "close", "handoff")

QUESTIONS = (
    "symbol-search",
    "diff",
    "path-history",
    "ticket-commits",
    "repo-state",
    "ticket",
    "dispatch-history",
    "ci-state",
    "computation",
    "run",
)

PHASES = ("bootstrap", "briefing", "finding", "reorientation", "work", "quiet", "subagents")
LOWER_PHASES = ("bootstrap", "briefing")
UPPER_PHASES = (*LOWER_PHASES, "finding", "reorientation")
POINTERS_HEADING = "Files to start from (places to look, not conclusions):"

# Why a turn wrote to the cache what had been there. The last five say when it happened, and not why.
REWRITE_CAUSES = {
    "idle": "after idling past the cache's lifetime",
    "model": "after a change of model",
    "tools": "after its tools changed",
    "system": "after its system prompt changed",
    "messages": "after earlier messages changed",
    "shape": "after its system prompt or tools changed",
    "effort": "after a change of effort",
    "version": "after an upgrade of the agent",
    "cleared": "after old results were cleared",
    "rewind": "after a rewind",
    "shrank": "after the window shrank",
    "plan": "on entering or leaving plan mode",
    "skill": "at a skill or slash command",
    "interruption": "at an interruption",
    "prompt": "at a typed prompt",
    "notification": "at a background task's notification",
}

BLOCKS = (
    "base",
    "prompts",
    "tickets",
    "feedback",
    "code",
    "tests",
    "docs",
    "data",
    "memory",
    "history",
    "search",
    "commands",
    "edits",
    "web",
    "subagents",
    "summaries",
    "reminders",
    "output",
    "other",
    "unattributed",
)
BLOCK_OF_CLASS = {
    "edit": "edits",
    "run": "commands",
    "compute": "commands",
    "web": "web",
    "subagent": "subagents",
    "prompt-fetch": "prompts",
    "ticket-read": "tickets",
    "proxy-read": "feedback",
    "history": "history",
    "search": "search",
}
