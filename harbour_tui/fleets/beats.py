"""Follows a session's main thread to find its beats, role and ticket, as the fleet's data describes them."""

import re
from dataclasses import dataclass

from harbour_tui.agents.records import Origin, Prompt
from harbour_tui.fleets.rules import FleetRules, Markers, first_match
from harbour_tui.fleets.tickets import PlainTicket, plain_ticket
from harbour_tui.shell.paths import folder
from harbour_tui.text.display import without_escapes
from harbour_tui.text.masking import mask, masked_start

PROMPT_START = 300  # how much of a prompt is kept
# Claude Code takes the control codes out of a prompt, which leaves these of a window's title and of a colour.
_TITLE_REMAINS = re.compile(r"\][012];\S*")
_COLOUR_REMAINS = re.compile(r"\[(?:[01];)?(?:0|[349][0-7])m(?![^\[]*\])")


@dataclass(slots=True)
class Beat:
    origin: Origin
    title: str
    ticket: str | None = None
    kind: str | None = None
    branch: str | None = None  # where the fleet lets a branch name the ticket
    mentioned: str | None = None


def title_of(prompt: str) -> str:
    """Returns a prompt's masked start. Escapes go first: a cut can halve one, and one can split a secret."""
    start = masked_start(without_escapes(prompt), PROMPT_START)
    cleaned = _COLOUR_REMAINS.sub("", _TITLE_REMAINS.sub("", start))
    return " ".join((start if cleaned == start else mask(cleaned)).split())


class BeatTracker:
    """Follows each prompt, turn and call of the main thread, in order. A fleet with code of its own extends it."""

    def __init__(self, fleet: FleetRules, repo: str | None) -> None:
        self.fleet, self.repo = fleet, repo
        self.beats: list[Beat] = []
        self.ticket: str | None = None
        self.first_prompt = ""
        self._role: str | None = None
        self._role_by_folder: str | None = None
        self._ticket_rank = len(fleet.ticket_calls)
        self._has_ticket_rules = fleet.ticket != Markers() or bool(fleet.ticket_calls)
        self._awaiting_turn: Beat | None = None

    @property
    def role(self) -> str:
        return self._role or self._role_by_folder or self.fleet.default_role

    @property
    def title(self) -> str:
        if self.fleet.title == "role":
            return mask(f"{self.ticket or ''} {self.role}".strip())
        return self.beats[0].title if self.beats else self.first_prompt

    def on_prompt(self, prompt: Prompt) -> None:
        origin, starts = prompt.origin, self.fleet.beats
        if prompt.kind == "summary":
            return
        if prompt.kind == "typed":
            self.first_prompt = self.first_prompt or title_of(prompt.typed)
        self._note_role(origin, prompt=prompt.text)
        ticket, mentioned = self._ticket_of(prompt)
        self.ticket = self.ticket or (ticket if self._has_ticket_rules else None)
        if (
            (starts == "prompt" and prompt.kind == "typed")
            or (starts == "launch" and not self.beats and not self._awaiting_turn)
            or (starts == "marker" and first_match(self.fleet.beat_markers, prompt.text))
        ):
            self._awaiting_turn = Beat(origin, title_of(prompt.typed), None if starts == "launch" else ticket)
            self._awaiting_turn.mentioned = mentioned
            self._awaiting_turn.branch = None if self._has_ticket_rules else mask(origin.branch) or None
            self.ticket = self.ticket or (ticket if starts == "launch" else None)

    def on_hook(self, origin: Origin, output: str) -> None:
        self._note_role(origin, hook=output)
        self.ticket = self.ticket or _find("ticket", self.fleet.ticket, origin, hook=output)

    def on_turn(self) -> None:
        """Starts the waiting beat, since a prompt starts one only once it gets a turn."""
        if beat := self._awaiting_turn:
            self.beats.append(beat)
            self.ticket = self.ticket or beat.ticket
            self._awaiting_turn = None

    def on_call(self) -> None:
        """Notes that the main thread made a call."""

    def on_fetched_prompt(self, origin: Origin, result: str) -> None:
        """Notes that the result of a prompt fetch arrived."""

    def on_touch(self, action: str, kind: str, thing: str) -> None:
        """Notes that a main-thread call that succeeded read or changed something."""
        if kind == "ticket" and thing and action in self.fleet.ticket_calls[: self._ticket_rank]:
            is_from_markers = self.ticket and self._ticket_rank == len(self.fleet.ticket_calls)
            if not is_from_markers:
                self.ticket, self._ticket_rank = thing.removeprefix("ticket "), self.fleet.ticket_calls.index(action)

    def _note_role(self, origin: Origin, prompt: str = "", hook: str = "") -> None:
        """Looks for the role. What a session is told outweighs where it runs, even if it is told later."""
        if self._role:
            return
        fleet = self.fleet
        named = (name for name, marks in fleet.named_roles.items() if _match(marks, origin, prompt, hook))
        marked = first_match(fleet.role.prompt, prompt) or first_match(fleet.role.hook, hook)
        self._role = next(named, None) or (marked["role"] if marked else None)
        self._role_by_folder = self._role_by_folder or _find("role", fleet.role, origin)

    def _ticket_of(self, prompt: Prompt) -> PlainTicket:
        if self._has_ticket_rules:
            return PlainTicket(_find("ticket", self.fleet.ticket, prompt.origin, prompt=prompt.text))
        if prompt.kind != "typed":
            return PlainTicket(None)
        return plain_ticket(mask(prompt.typed), prompt.origin.branch, self.repo, self.ticket)


def _match(markers: Markers, origin: Origin, prompt: str, hook: str) -> re.Match[str] | None:
    return (
        first_match(markers.prompt, prompt)
        or first_match(markers.hook, hook)
        or first_match(markers.branch, origin.branch)
        or first_match(markers.cwd, folder(origin.cwd))
    )


def _find(group: str, markers: Markers, origin: Origin, prompt: str = "", hook: str = "") -> str | None:
    match = _match(markers, origin, prompt, hook)
    return match[group] if match else None
