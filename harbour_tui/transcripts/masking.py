"""Hides keys and tokens in any transcript text that we keep or show."""

import re
from functools import lru_cache

MASK = "•••"
# Each pattern with words, one of which any match holds. Most text has none, and that is far cheaper to rule out.
_SECRETS = {
    r"(?i)(\bbearer\s+|\bauthorization:\s*(?:basic|token)\s+)(?![$<{])[\w.~+/=-]{6,}": "bearer authorization",
    r"(\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|lin_api_))[\w-]{8,}": "sk- _ glpat xox",
    r"(\b(?:npm_|hf_))[A-Za-z0-9]{30,}|\bAKIA[0-9A-Z]{16}\b|\bAIza[\w-]{30,}": "npm_ hf_ akia aiza",
    r"(\beyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*": "eyj",
    r"(://[^\s/:@]{1,100}:)(?!\$)[^\s/@]{1,200}(?=@)": "@",
    r"""(\bcurl\b[^\n|;]{0,300}? (?:-u|--user) ['"]?[^\s:]{1,100}:)(?!\$)[^\s'"]+""": "-u",
    r"(?i)((?:token|secret|password|passwd|(?:api|access|secret|private)[_-]?key)\\?[\"']?(?:=|: ?| = )\\?[\"']?"
    r"|--(?:token|password|api-key) [\"']?)"
    r"(?![$<{])(?=[\w.~+/=-]{0,64}\d|[\w~+/=-]{8,}(?:[\"'\s&]|$))[\w.~+/=-]{6,}": "token secret passw key",
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]*": "-----",
}
_HINTED = [(hint, re.compile(pattern)) for pattern, hints in _SECRETS.items() for hint in hints.split()]


def mask(text: str) -> str:
    lowered = text.lower()
    for hint, pattern in _HINTED:
        if hint in lowered and pattern.search(text):
            text = pattern.sub(rf"\1{MASK}", text)
    return text


# For the names of files and programs, which come up again and again.
masked_name = lru_cache(maxsize=8192)(mask)


def masked_start(text: str, length: int) -> str:
    """The start of a text. It is masked before it is cut, since half a key may no longer look like one."""
    return mask(text[: length + 200])[:length]
