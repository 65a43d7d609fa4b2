"""A fleet as one value: how to recognise its sessions, what its commands do, and what is productive."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harbour_tui.fleets.deeds import Deed
from harbour_tui.fleets.paths import CheckoutRule

Patterns = tuple[re.Pattern[str], ...]


@dataclass(frozen=True)
class Markers:
    """Patterns for each place where a session can show something about itself."""

    prompt: Patterns = ()
    hook: Patterns = ()
    cwd: Patterns = ()
    branch: Patterns = ()


def first_match(patterns: Sequence[re.Pattern[str]], text: str) -> re.Match[str] | None:
    for pattern in patterns:
        if match := pattern.search(text):
            return match
    return None


@dataclass(frozen=True)
class Rule:
    """What a command, request or tool that matches `pattern` does."""

    pattern: re.Pattern[str]
    act: str
    question: str | None = None
    block: str | None = None
    reads: str | None = None  # the kind of thing read; the pattern's `id` group says which one
    event: str | None = None  # recorded for the `id` group, else for each ticket that the command names

    def deed(self, match: re.Match[str], item: str, ticket_id: re.Pattern[str], text: str) -> Deed:
        named = match.groupdict().get("id") or ""
        deed = Deed(self.act, item, self.question, self.block, event=self.event)
        if self.reads:
            deed.thing_read = (self.reads, named)
        if self.event:
            deed.tickets = (named,) if named else tuple(dict.fromkeys(found[0] for found in ticket_id.finditer(text)))
        return deed


@dataclass(frozen=True)
class Fleet:
    name: str
    recognise: Markers
    role: Markers
    default_role: str
    ticket: Markers
    ticket_id: re.Pattern[str]
    beats: str
    beat_markers: Patterns
    checkouts: tuple[CheckoutRule, ...]
    scratch: Patterns
    commands: Mapping[str, tuple[Rule, ...]]  # by program
    tools: tuple[Rule, ...]
    requests: tuple[Rule, ...]
    request_bases: Patterns
    refusals: Patterns
    productive: Mapping[str, frozenset[str]]  # by role, with a "default"

    def productive_acts(self, role: str) -> frozenset[str]:
        return self.productive.get(role) or self.productive["default"]
