"""Finds a ticket's id: in what starts a session of no fleet, or in a tracker's answer."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

# The patterns below try every character of a long prompt. Neither kind can match where its quick one does not.
_MAY_HOLD_ID, _MAY_HOLD_ISSUE = re.compile(r"-\d"), re.compile(r"(?:#|/|e |E )\d")
_ID = re.compile(r"(?<![A-Za-z0-9])([A-Z][A-Z0-9]{1,9})-\d{1,7}(?!\d|\.\d|[A-Za-z])")
_ID_IN_ANY_CASE = re.compile(_ID.pattern, re.IGNORECASE | re.ASCII)
# A bare #8 can be a rank, a step or a colour, so a word must say that it is a ticket.
_ISSUE = re.compile(
    r"(?i)(?:\bissue #?|\b(?:issues?|tickets?|bugs?|fix(?:e[sd]|ing)?|clos(?:e[sd]?|ing)|resolv(?:e[sd]?|ing)|PRs?|MRs?"
    r"|(?:pull|merge) request|gh|github|implement|address|review|merge|refs?|solve|tackle|work on):? ?\(?#)(\d{1,7})\b"
)
_ISSUE_ELSEWHERE = re.compile(
    r"(?:https?://[\w.:-]+|github\.com)(?:/[\w.-]+){1,6}?/([\w.-]+)/(?:-/)?(?:issues|pull|merge_requests)/(\d{1,7})\b"
    r"|(?<![\w./-])[\w-]+/([\w-]+)#(\d{1,7})\b"
)
_LINEAR_URL = re.compile(r"linear\.app/[\w-]+/issue/([A-Za-z][A-Za-z0-9]{1,9}-\d{1,7})\b")
_HOSTED = re.compile(r"(?i)\b(?:gh|github|gitlab|PRs?|MRs?|request)\b")
_PULL_REQUEST = re.compile(r"(?i)PR|MR|pull|merge request")
_HEADING = re.compile(
    r"(?i)(?:/[\w:.-]+ |(?:now|next|then)[,:]? )?[\s#*\[(]*|[^\n]{0,80}\n\s*#+ (?:[^\n]{0,80}[(\[]|\w+: )?"
)
_ASKING = re.compile(
    r"(?i)\b(?:work(?:ing)? on|look(?:ing)? (?:at|into)|pick up|fix(?:es|ing)?|implement(?:ing)?|review(?:ing)?|closes?"
    r"|resolves?|address|tackle|solve|do|start|continue|resume|finish|plan|debug|investigate|research|build|merge|ship"
    r"|ticket|issue|bug|story|task|epic|linear|jira)(?: (?:on|with|for|the|this|is))*[:\s]+[(\[*`]*$"
    r"|/(?:browse|issues?)/$"
)
_OPENING_WORDS = re.compile(r"""[^\n{}=|"]{0,200}""")
_MOST_IDS, _LONGEST_LIST = 20, 20
_LONGEST_REQUEST = 1000  # characters. What comes later in a prompt has been pasted.
# Standards, ciphers and models that are written like a ticket.
_NOT_PROJECTS = frozenset(
    """UTF UCS ISO SHA MD AES RSA DES CRC RFC CVE CWE GHSA PEP IEEE ECMA ES HTTP TLS SSL GPT GMT UTC COVID BSD GPL LGPL
    AGPL MPL CC BASE LATIN CP WCAG FIPS NIST SOC PCI USB DDR X86 ARM TOP""".split()
)
# Agents reformat an answer as JSON, a Python dict or `key = value` lines.
_IDENTIFIER = re.compile(r"""identifier["']? ?[:=] *["']?([\w.#-]{1,40})""")
_DEFAULT_BRANCHES = frozenset({"", "main", "master", "trunk", "develop", "HEAD"})


def identifier_in(answer: str, ticket_id: re.Pattern[str], others: Collection[str]) -> str | None:
    """Returns the first id that is not among the others asked for. A ticket's own comes before its relatives'."""
    found = (match[1] for match in _IDENTIFIER.finditer(answer))
    return next((name for name in found if ticket_id.fullmatch(name) and name not in others), None)


def keys_in(text: str) -> set[str]:
    """Returns the key of each id that is written in upper case: ENT for ENT-221."""
    return {match[1] for match in _ids(text)}


def ticket_in_branch(branch: str, keys: Collection[str]) -> str | None:
    """Returns the first id, in any case, whose key is known. Linear names its branches like `me/ent-221-tidy`."""
    return next((match[0].upper() for match in _ID_IN_ANY_CASE.finditer(branch) if match[1].upper() in keys), None)


def work_named_by_branch(branch: str, repo: str | None, keys: Collection[str]) -> str | None:
    """Returns the piece of work that a branch alone names, which is none for a main branch."""
    ticket = ticket_in_branch(branch, keys_in(branch) or keys)
    return ticket or (f"{repo}@{branch}" if repo and branch not in _DEFAULT_BRANCHES else None)


class PlainTicket(NamedTuple):
    """Holds a beat's ticket, and an id that takes its place if other sessions show that its key is a tracker's."""

    ticket: str | None
    mentioned: str | None = None


def plain_ticket(prompt: str, branch: str, repo: str | None, opening: str | None = None) -> PlainTicket:
    """Returns an id in the branch, else one that the prompt asks for, else the branch itself, else the repo.

    `opening` is the ticket of the session's first beat, if this is a later one.
    """
    if own := next(_ids(branch), None):
        return PlainTicket(own[0])
    has_branch, ids = branch not in _DEFAULT_BRANCHES, list(islice(_ids(prompt), _MOST_IDS))
    if asked := next((found for found in ids if _is_asked_for(found)), None):
        return PlainTicket(asked[0])
    if linear := _LINEAR_URL.search(prompt):
        return PlainTicket(linear[1].upper())
    mentioned = ids[0][0] if ids else None
    if issue := _issue(prompt, repo, has_branch, opening):
        return PlainTicket(issue, mentioned)
    # With no branch to go by, a session's opening sentence is the best sign of what it is for.
    if ids and not (has_branch or opening) and _OPENING_WORDS.fullmatch(prompt, 0, ids[0].start()):
        return PlainTicket(mentioned)
    return PlainTicket(f"{repo}@{branch}" if repo and has_branch else repo, mentioned)


def _ids(text: str) -> Iterator[re.Match[str]]:
    found = _ID.finditer(text) if _MAY_HOLD_ID.search(text) else ()
    return (match for match in found if match[1] not in _NOT_PROJECTS)


def _is_asked_for(found: re.Match[str]) -> bool:
    """Returns whether it heads the prompt, or follows a word that sets work or calls it a ticket."""
    prompt, start = found.string, found.start()
    if start > _LONGEST_REQUEST:
        return False
    return bool(_HEADING.fullmatch(prompt, 0, start) or _ASKING.search(prompt, max(0, start - 60), start))


def _issue(prompt: str, repo: str | None, has_branch: bool, opening: str | None) -> str | None:
    if not _MAY_HOLD_ISSUE.search(prompt):
        return None
    if linked := _ISSUE_ELSEWHERE.search(prompt):
        named = linked[1] or linked[3]
        return f"{repo if repo and repo.lower() == named.lower() else named}#{linked[2] or linked[4]}"
    for issue in _ISSUE.finditer(prompt) if repo else ():
        is_hosted = _HOSTED.search(prompt, max(0, issue.start() - 10), issue.end())
        # In the middle of other work, "fix issue 2" answers a list that the agent has just made.
        is_list_item = opening and "#" not in opening and int(issue[1]) <= _LONGEST_LIST and not is_hosted
        is_aside = has_branch and _PULL_REQUEST.match(issue[0]) and not _is_asked_for(issue)
        if not (is_list_item or is_aside):
            return f"{repo}#{issue[1]}"
    return None
