"""What the dashboard and the terminal tables call the values that JSON, CSV and Markdown give as they are."""

PLAIN_WORDS = {
    "phase": {
        "bootstrap": "warm-up",
        "briefing": "reading the task",
        "finding": "finding files",
        "reorientation": "orienting again",
        "quiet": "no changes",
    },
    "block": {
        "base": "start-up",
        "tests": "test files",
        "history": "git history",
        "memory": "memory files",
        "output": "own output",
        "unattributed": "unexplained",
    },
    "basis": {"replayed": "priced from your turns", "modelled": "estimate"},
    "outcome": {"no_change": "no change"},
}


def plain_word(column: str, value: str) -> str:
    return PLAIN_WORDS.get(column, {}).get(value, value)
