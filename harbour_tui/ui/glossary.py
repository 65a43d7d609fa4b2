"""What each term on screen means. docs/method.md has the whole definitions."""

from harbour_tui.reports.outcomes import OUTCOME_WORDS
from harbour_tui.ui.drawing.lines import Line
from harbour_tui.ui.drawing.names import block_name, phase_name
from harbour_tui.ui.drawing.outcomes import outcome_word
from harbour_tui.ui.drawing.palette import fill

Term = tuple[Line | str, str]  # a word or a mark, and what it means

_PHASES = {
    "bootstrap": "Turns before the session's first task arrives.",
    "briefing": "Reading its first task, up to its first read or search of the code.",
    "finding": "From there to its first productive call.",
    "reorientation": "In a later beat, the turns before that beat's productive call.",
    "work": "From a beat's productive call to its end.",
    "quiet": "A whole beat with no productive call.",
    "subagents": "Every turn of a subagent.",
}
BLOCK_MEANINGS = {
    "base": "What every session starts with: the system prompt and the tools' descriptions.",
    "prompts": "What the user, a hook or the dispatcher said.",
    "tickets": "Tickets read.",
    "feedback": "Anything else read from the dispatcher.",
    "code": "Source files read.",
    "tests": "Test files read. What running tests costs is on Spend, by activity or command.",
    "docs": "Documents read.",
    "data": "Data files read.",
    "memory": "CLAUDE.md and AGENTS.md files that the agent loaded.",
    "history": "Output of git and gh reads.",
    "search": "Search results and listings.",
    "commands": "Output of scripts, builds and tests.",
    "edits": "Results of edits.",
    "web": "Pages and web searches.",
    "subagents": "What subagents reported.",
    "summaries": "Compaction summaries.",
    "reminders": "Notes and lists that the agent adds by itself.",
    "output": "The model's own earlier output.",
    "other": "Any other result.",
    "unattributed": "The part of the window that nothing above accounts for.",
}
_TERMS = {
    "measures": "Dollars are at list price, whatever your plan, and ≥ means that some turns have no price. Units are "
    "tokens weighed by kind and model.",
    "window": "The tokens sent with one turn: all that the session has kept so far.",
    "orientation": "What is spent on getting ready: all that comes before each beat's productive call.",
    "productive call": "A beat's first call that does the job, such as an edit, or a reviewer's verdict.",
    "beat": "One prompt or task within a session, with all that the agent did about it.",
    "struggle": "One check, such as a test, run three or more times until it passes or is dropped.",
    "on re-reads": "The share of spend that orientation used to read what an earlier session on the ticket or branch "
    "had read. An estimate. Tickets counts another cost: carrying what was re-read, in any phase.",
    "productive after": "The median calls, and active minutes, before a session's first productive call.",
    "range totals": "A total counts the turns in the range, whenever their session started.",
    "carried": "What enters the window is sent, and paid for, again with every later turn until a compaction.",
    "cache rewrite": "Paying to store the context again, because the cache had expired or the context's start changed.",
    "attribution": "An item's tokens are estimated from its bytes. With %, each turn's measured growth is split over "
    "what was added instead, so nothing is left over.",
    "ticket": "The issue that a session worked on, as its branch names it, or else the branch itself.",
    "pointers": "The files that a ticket's sessions edited and read, to put at the top of its next prompt.",
    "interval": "Where the true difference likely lies (95%). If it crosses the middle line (┿), none is clear.",
    "hand-off": "A call that ends its own session, so that a fresh one goes on with the work.",
    "hand-off point": "An estimate of when a restart is cheapest, weighing carried context against orientation.",
}

GLOSSARY: dict[str, list[Term]] = {
    **{term: [(term, meaning)] for term, meaning in _TERMS.items()},
    "phases": [([fill(name), (f" {phase_name(name)}", "bold")], words) for name, words in _PHASES.items()],
    "blocks": [(block_name(name), words) for name, words in BLOCK_MEANINGS.items()],
    "outcomes": [
        *((outcome_word(name), f"{words.capitalize()}.") for name, words in OUTCOME_WORDS.items()),
        ("change", "A ticket, a branch or a lone session that landed. That does not say that the work was right."),
    ],
    "caveats": [
        ("not recorded", "An estimate of spend that the transcripts did not record. No total includes it."),
        ("unpriced", "Turns of a model with no known price."),
    ],
    "gone": [("†", "Its transcript has been deleted. Its figures are from the store.")],
}
