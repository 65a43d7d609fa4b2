"""What the dashboard and the terminal tables call the values that JSON, CSV and Markdown give as they are."""

import re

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
    "cache lifetime": {"5m": "5 minutes", "1h": "1 hour"},
}
# Each pattern is tied to the start or end of a finding's own words, so it leaves paths, commands and names alone.
_PLAIN_PHRASES = {
    "evidence": {
        r"^([\d,]+ of [\d,]+ sessions?) start with a base above": r"\1 had a start-up above",
        "^Replayed with each lifetime": "Priced from your turns with each lifetime",
        "^(Each compaction makes the agent forget things), which no replay can price": r"\1, at an unknown cost",
        r"This is a model(: a compaction [\w. ]+ by \S+)( of extra [\w, ]+\.)$": r"This is an estimate\1 tokens\2",
        r"by 0 tokens of( extra reading, [\w, ]+\.)$": r"by no\1",
    },
    "measure_after": {
        r"finding should not grow by what the bootstrap lost\.$": "finding files should not grow instead.",
        "^Re-orientation's share of the spend": "The share of the spend that goes on orienting again",
        r"the base's (share of the context\.)$": r"the start-up's \1",
    },
}


def plain_word(column: str, value: str) -> str:
    for pattern, words in _PLAIN_PHRASES.get(column, {}).items():
        value = re.sub(pattern, words, value)
    return PLAIN_WORDS.get(column, {}).get(value, value)


def finding_title(key: str, title: str, action: str) -> str:
    """Returns the title or, for the findings whose title only names a problem, the first step."""
    names_no_action = key.startswith(("memory-file:", "extra-turns:failing "))
    return action.partition(". Move ")[0].removesuffix(".") if names_no_action else title
