"""A fleet as one value: how to recognise its sessions, what its commands do, and what is productive."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.fleets.checkouts import CheckoutRule

Patterns = tuple[re.Pattern[str], ...]
RoleGroup = Literal[
    "supervisor", "implementation", "research", "plan", "plan-review", "breakdown", "reading", "writing"
]


@dataclass(frozen=True, slots=True)
class Markers:
    """Holds patterns for each place where a session can show something about itself."""

    prompt: Patterns = ()
    hook: Patterns = ()
    cwd: Patterns = ()
    branch: Patterns = ()


def first_match(patterns: Sequence[re.Pattern[str]], text: str) -> re.Match[str] | None:
    for pattern in patterns:
        if match := pattern.search(text):
            return match
    return None


@dataclass(frozen=True, slots=True)
class CallRule:
    """Says what a command, request or tool that matches `pattern` does."""

    pattern: re.Pattern[str]
    act: str
    question: str | None = None
    block: str | None = None
    reads: str | None = None  # the kind of thing read; the pattern's `id` group says which one
    event: str | None = None  # recorded for each word of the `id` group, else for each ticket that the command names
    body: re.Pattern[str] | None = None  # that a request must also send

    def effect(self, match: re.Match[str], item: str, ticket_id: re.Pattern[str], text: str) -> CallEffect:
        groups = match.groupdict()
        named = groups.get("id") or ""
        effect = CallEffect(self.act, item, self.question, self.block, event=self.event)
        if self.reads:
            effect.thing_read = (self.reads, named)
        if self.event and self.event != "handoff":
            tickets = named.split() if "id" in groups else (found[0] for found in ticket_id.finditer(text))
            effect.tickets = tuple(dict.fromkeys(ticket for ticket in tickets if "$" not in ticket))
        return effect


@dataclass(frozen=True, slots=True)
class ResultRule:
    """Describes an event whose ticket only the result names, as when a command claims whatever is next."""

    command: re.Pattern[str]
    pattern: re.Pattern[str]
    event: str


@dataclass(frozen=True, slots=True)
class DispatchedRole:
    """Names a session in one of `roles` as `name`, if a session in the role `by` dispatched its ticket."""

    name: str
    by: str
    roles: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FleetRules:
    name: str
    recognise: Markers
    role: Markers
    named_roles: Mapping[str, Markers]  # tried before `role`
    default_role: str
    role_groups: Mapping[str, tuple[str, ...]]
    steps: tuple[str, ...]  # the roles that a ticket passes through, in order
    short_roles: Mapping[str, str]
    dispatched_roles: tuple[DispatchedRole, ...]
    title: str
    ticket: Markers
    ticket_calls: tuple[str, ...]  # events, or "read", whose ticket becomes the session's; strongest first
    ticket_id: re.Pattern[str]
    beats: str
    beat_markers: Patterns
    checkouts: tuple[CheckoutRule, ...]
    scratch: Patterns
    commands: Mapping[str, tuple[CallRule, ...]]  # by program
    tools: tuple[CallRule, ...]
    requests: tuple[CallRule, ...]
    request_bases: Patterns
    refusals: Patterns
    results: tuple[ResultRule, ...]
    productive: Mapping[str, frozenset[str]]  # by role, with a "default"
    source: str  # all that it was built from, for the rules stamp

    def roles_in(self, group: RoleGroup) -> tuple[str, ...]:
        """Returns a group's roles. A group that the fleet does not list holds the role of the same name."""
        return self.role_groups.get(group, (group,))

    def productive_acts(self, role: str) -> frozenset[str]:
        return self.productive.get(role) or self.productive["default"]

    def events_in_result(self, command: str, result: str) -> Iterator[tuple[str, str]]:
        """Yields each event, with its ticket."""
        for rule in self.results:
            if rule.command.search(command):
                yield from ((rule.event, match["id"]) for match in rule.pattern.finditer(result) if match["id"])

    def records(self, event: str) -> bool:
        commands = (rule for rules in self.commands.values() for rule in rules)
        rules: tuple[CallRule | ResultRule, ...] = (*commands, *self.tools, *self.requests, *self.results)
        return any(rule.event == event for rule in rules)
