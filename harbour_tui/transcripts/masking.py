"""Hides keys and tokens in any transcript text that we keep or show."""

import re
from functools import lru_cache

MASK = "•••"
_START = r"(?:(?<![\w-])|(?<=\\[nt]))"  # of a word, also in text that is still JSON
_SET_TO = r"""\\?["']?(?:=|: ?| = )"""
_NO_PLACEHOLDER = r"(?![$<{•])"
# Any secret below holds one of these, in lower case. Most text has none, and that is far cheaper to rule out.
# A search stops at each of its first letters, so a hint starts at a rare one and looks behind for the rest.
_HINT = re.compile(
    r"@|-(?:----|u)|_(?:(?<=gh[pousr]_)|(?<=hf_)|(?<=npm_)|pat_|api_)|k(?:-|_live|_test|ey|en(?<=token)|ia)|j(?<=eyj)"
    r"|w(?<=passw)|xox|y(?<=py)pi|za(?:(?<=aiza)|tion(?<=authorization))|bearer|glpat"
)
# Each pattern has words, one of which any match holds. Its first group is kept.
# Every search ahead is bounded, so that time grows no faster than the text.
_SECRETS = {
    r"(?s)(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----).*?(?=-----END|\Z)": "-----",
    r"(?i)(\bbearer\s{1,9}|\bauthorization\W{1,6}(?:basic|token)\s{1,9})[\w.~+/=-]{6,}": "bearer authorization",
    rf"{_START}([sr]k_(?:live|test)_|gh[pousr]_|github_pat_|lin_api_|(?:npm|hf)_(?=[A-Za-z0-9]{{30}}))[\w-]{{8,}}": "_",
    rf"{_START}(sk-|glpat-|xox[abprs]-|pypi-(?=AgE))[\w-]{{8,}}": "sk- glpat xox pypi",
    rf"{_START}(A[KS]IA(?=[0-9A-Z]{{16}}\b)|AIza(?=[\w-]{{30}}))[\w-]+": "kia sia aiza",
    rf"{_START}(eyJ)[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]*": "eyj",
    r"(://[^\s/:@]{0,100}:)(?!\$)[^\s/@]{1,200}(?=@)": "@",
    r"""(\bcurl\b[^\n|;]{0,300}? (?:-u|--user) ['"]?[^\s:]{1,100}:)(?!\$)[^\s'"]+""": "-u",
    # A password can hold any character.
    rf"""(?i)(passw(?:or)?d(?:{_SET_TO}|(?<=-password) )\\?["']){_NO_PLACEHOLDER}[^"'\\\n]{{4,200}}"""
    r"""(?=\\?["'])""": "passw",
    rf"""((?:PASSW(?:OR)?D=|[-?&;]password=|--password )){_NO_PLACEHOLDER}[^\s"'&;\\-][^\s"'&;\\]{{3,}}""": "passw",
    rf"""(?i)((?:token|secret|password|passwd|(?:api|access|secret|private)[_-]?key|(?-i:[A-Z]_KEY|[?&]key)(?==\S{{16}}))"""
    rf"""{_SET_TO}\\?["']?|--(?:token|api-key) ["']?)"""
    r"""(?=[\w.~+/=-]{0,64}\d|[\w~+/=-]{8,200}(?:["'\s&\\]|$))[\w.~+/=-]{6,}""": "token secret passw key",
}
_HINTED = [(hint, re.compile(pattern)) for pattern, hints in _SECRETS.items() for hint in hints.split()]


def mask(text: str) -> str:
    lowered = text.lower()
    if not _HINT.search(lowered) and "secret" not in lowered and "asia" not in lowered:
        return text
    for hint, pattern in _HINTED:
        if hint in lowered and pattern.search(text):
            text = pattern.sub(rf"\1{MASK}", text)
    return text


# For the names of files and programs, which come up again and again.
masked_name = lru_cache(maxsize=8192)(mask)


def masked_start(text: str, length: int) -> str:
    """The start of a text. It is masked before it is cut, since half a key may no longer look like one."""
    return mask(text[: length + 200])[:length]
