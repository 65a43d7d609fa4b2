"""Hides keys and tokens in any transcript text that we keep or show."""

import re

MASK = "•••"
# Most text holds no secret, and this is far cheaper to rule out than the patterns below.
_HINT = re.compile(
    r"bearer|basic |token|secret|passw|key|sk[-_]|gh[pousr]_|github_pat|glpat|xox|akia|aiza|eyj|npm_|hf_|lin_api"
    r"|://[^/ ]*@| -u |--user"
)
_SECRETS = (
    re.compile(r"(?i)(\bbearer\s+|\bauthorization:\s*(?:basic|token)\s+)(?![$<{])[\w.~+/=-]{6,}"),
    re.compile(r"(\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|lin_api_))[\w-]{8,}"),
    re.compile(r"(\b(?:npm_|hf_))[A-Za-z0-9]{30,}|\bAKIA[0-9A-Z]{16}\b|\bAIza[\w-]{30,}"),
    re.compile(r"(\beyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    re.compile(r"(://[^\s/:@]{1,100}:)(?!\$)[^\s/@]{1,200}(?=@)"),
    re.compile(r"(\bcurl\b[^\n|;]{0,300}? (?:-u|--user) ['\"]?[^\s:]{1,100}:)(?!\$)[^\s'\"]+"),
    re.compile(
        r"(?i)((?:token|secret|password|passwd|(?:api|access|secret|private)[_-]?key)\\?[\"']?(?:=|: ?| = )\\?[\"']?"
        r"|--(?:token|password|api-key) [\"']?)"
        r"(?![$<{])(?=[\w.~+/=-]{0,64}\d|[\w~+/=-]{8,}(?:[\"'\s&]|$))[\w.~+/=-]{6,}"
    ),
    re.compile(r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]*"),
)


def mask(text: str) -> str:
    if _HINT.search(text.lower()):
        for pattern in _SECRETS:
            text = pattern.sub(rf"\1{MASK}", text)
    return text


def masked_start(text: str, length: int) -> str:
    """The start of a text. It is masked before it is cut, since half a key may no longer look like one."""
    return mask(text[: length + 200])[:length]
