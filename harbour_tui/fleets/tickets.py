"""Finds a ticket's id: in what starts a session of no fleet, or in a tracker's answer."""

import re
from collections.abc import Collection

_ID = re.compile(r"(?<![A-Za-z0-9])([A-Z][A-Z0-9]{1,9})-\d{1,7}(?!\d|\.\d|[A-Za-z])")
_ISSUE = re.compile(r"(?i)\bissue #?(\d{1,7})\b|(?<![\w&/#:])(?<!image )(?<!text )(?<!: )#([1-9]\d{0,4})\b")
# Standards, ciphers and models that are written like a ticket.
_NOT_PROJECTS = frozenset(
    """UTF UCS ISO SHA MD AES RSA DES CRC RFC CVE CWE GHSA PEP IEEE ECMA ES HTTP TLS SSL GPT GMT UTC COVID BSD GPL LGPL
    AGPL MPL CC BASE LATIN CP WCAG FIPS NIST SOC PCI USB DDR X86 ARM TOP""".split()
)
# Agents reformat an answer as JSON, a Python dict or `key = value` lines.
_IDENTIFIER = re.compile(r"""identifier["']? ?[:=] *["']?([\w.#-]{1,40})""")
_DEFAULT_BRANCHES = frozenset({"", "main", "master", "trunk", "develop", "HEAD"})


def identifier_in(answer: str, ticket_id: re.Pattern[str], others: Collection[str]) -> str | None:
    """The first that is not among the others asked for. A ticket's own comes before its parent's and children's."""
    found = (match[1] for match in _IDENTIFIER.finditer(answer))
    return next((name for name in found if ticket_id.fullmatch(name) and name not in others), None)


def plain_ticket(prompt: str, branch: str, repo: str | None) -> str | None:
    """An id in the branch, else in the prompt, else the branch itself, else the repo."""
    for place in (branch, prompt):
        for match in _ID.finditer(place):
            if match[1] not in _NOT_PROJECTS:
                return match[0]
    if repo is None:
        return None
    if issue := _ISSUE.search(prompt):
        return f"{repo}#{issue[1] or issue[2]}"
    return repo if branch in _DEFAULT_BRANCHES else f"{repo}@{branch}"
