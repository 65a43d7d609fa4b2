"""What each term on screen means. docs/method.md has the whole definitions."""

from harbour_tui.reports.bought import OUTCOME_WORDS
from harbour_tui.ui.drawing.calls import COMPACTION, FAILED, LATER_PRODUCTIVE, PRODUCTIVE, REPEAT, REWRITE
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
    "measures": "Dollars are at list price, whatever your plan; ≥ means that some turns have no price. Tokens count "
    "each token once. Units weigh each kind of token and each model, and stay the same when prices change.",
    "window": "The tokens sent with one turn: all that the session has kept so far.",
    "orientation": "What is spent before each prompt's or task's first productive call: warm-up, reading the "
    "task and finding files for a session's first, and orienting again for each later one.",
    "productive call": "A beat's first call that is the role's own output: an edit for implementation, a run or a "
    "verdict for review, a dispatch for a supervisor. If a subagent makes it, the call that launched it counts.",
    "beat": "One task within a session: a prompt, or a wake.",
    "stretch": "Part of a long beat, cut at a to-do item, a commit, a pull request, a compaction or a struggle, which "
    "is one check run three or more times until it passes or is dropped.",
    "re-finding": "The part of orientation's turns that went on reads which an earlier session on the ticket or "
    "branch had made. An estimate. Re-read $, on Tickets, is another cost: carrying what was re-read, in any phase.",
    "productive after": "The median calls, and active minutes, before a session's first productive call.",
    "range totals": "Sums count the turns that the range and filters select, whenever their session started. A "
    "session's timeline and its calls to the first productive one are of the whole session.",
    "why": "Up to two things that each took over a tenth of a session's spend. w goes through them all.",
    "carried": "Size times re-sends: what enters a window is sent again with every later turn, up to a compaction. "
    "Main thread only. Size is estimated from bytes, and adds up an item's instances.",
    "cache rewrite": "Tokens written to the cache that it had already held. Its cost is the write's over a read's.",
    "attribution": "An item's tokens are estimated from its bytes. With %, each turn's measured growth is split over "
    "what was added instead, so nothing is left over.",
    "ticket": "A plain session's ticket comes from its branch. With none, it is repo@branch, or else no ticket.",
    "pointers": "The files that a ticket's sessions edited and read, to put at the top of its next prompt.",
    "lever": "A kind of change that could cut spend. Each row applies one to a person, role, file or command.",
    "interval": "The 95% interval of b less a. One that crosses the middle line (┿) is no clear difference. Its "
    "ends stand for nothing at all and for twice a.",
    "inputs": "Total spend is sessions x turns x window x caching x price. Its difference is split over those five.",
    "hand-off": "A call that ends its own session so that a fresh one goes on. An item is delivered if another agent "
    "closed it, and handled if anyone did.",
    "hand-off point": "A model: restarting sooner carries a shorter window, but pays for orientation more often.",
}

GLOSSARY: dict[str, list[Term]] = {
    **{term: [(term, meaning)] for term, meaning in _TERMS.items()},
    "phases": [([fill(name), (f" {phase_name(name)}", "bold")], words) for name, words in _PHASES.items()],
    "blocks": [(block_name(name), words) for name, words in BLOCK_MEANINGS.items()],
    "outcomes": [
        *((outcome_word(name), f"{words.capitalize()}.") for name, words in OUTCOME_WORDS.items()),
        ("change", "A ticket, a branch or a lone session that landed. That does not say that the work was right."),
        ("a change", "All the spend, whatever came of it, over the changes that landed. Its lines are their mean."),
    ],
    "doubts": [
        ("scope", "The range and what you have narrowed to, at the top. It holds on every pane."),
        ("not recorded", "An estimate of uncounted output, and of requests that left no lines. No total has it."),
        ("unpriced", "Turns of a model with no known price."),
    ],
    "gone": [("†", "Its transcript has been deleted. Its figures are from the store.")],
    "events": [
        (PRODUCTIVE, "The session's first productive call."),
        (LATER_PRODUCTIVE, "A later beat's productive call."),
        (REPEAT, "A read that an earlier session on the ticket had made."),
        (COMPACTION, "A compaction."),
        (REWRITE, "A cache rewrite."),
        (FAILED, "A call that failed or was refused."),
    ],
}
