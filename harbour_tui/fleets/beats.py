"""Follows a session's main thread to find its beats, role and ticket, as the fleet's data describes them."""

from dataclasses import dataclass

from harbour_tui.fleets.fleet import Fleet, Markers, first_match
from harbour_tui.fleets.paths import folder
from harbour_tui.fleets.tickets import plain_ticket
from harbour_tui.transcripts.masking import masked_start
from harbour_tui.transcripts.records import Line, Prompt

PROMPT_START = 300  # how much of a prompt is kept


@dataclass(slots=True)
class Beat:
    line: Line
    title: str
    ticket: str | None = None
    kind: str | None = None


def title_of(prompt: str) -> str:
    return " ".join(masked_start(prompt, PROMPT_START).split())


class BeatTracker:
    def __init__(self, fleet: Fleet, repo: str | None) -> None:
        self.fleet, self.repo = fleet, repo
        self.beats: list[Beat] = []
        self.ticket: str | None = None
        self.first_prompt = ""
        self._role: str | None = None
        self._awaiting_turn: Beat | None = None

    @property
    def role(self) -> str:
        return self._role or self.fleet.default_role

    @property
    def title(self) -> str:
        return self.beats[0].title if self.beats else self.first_prompt

    def on_prompt(self, prompt: Prompt) -> None:
        line, starts = prompt.line, self.fleet.beats
        if prompt.kind == "summary":
            return
        if prompt.kind == "typed":
            self.first_prompt = self.first_prompt or title_of(prompt.said)
        self._role = self._role or _find("role", self.fleet.role, line, prompt=prompt.text)
        ticket = self._ticket_of(prompt)
        self.ticket = self.ticket or (ticket if self.fleet.ticket != Markers() else None)
        if (
            (starts == "prompt" and prompt.kind == "typed")
            or (starts == "launch" and not self.beats and not self._awaiting_turn)
            or (starts == "marker" and first_match(self.fleet.beat_markers, prompt.text))
        ):
            self._awaiting_turn = Beat(line, title_of(prompt.said), ticket)

    def on_hook(self, line: Line, output: str) -> None:
        self._role = self._role or _find("role", self.fleet.role, line, hook=output)
        self.ticket = self.ticket or _find("ticket", self.fleet.ticket, line, hook=output)

    def on_turn(self) -> None:
        """A prompt starts its beat only once it gets a turn."""
        if beat := self._awaiting_turn:
            self.beats.append(beat)
            self.ticket = self.ticket or beat.ticket
            self._awaiting_turn = None

    def on_call(self) -> None:
        """The main thread made a call."""

    def on_fetched_prompt(self, line: Line, result: str) -> None:
        """The result of a prompt fetch arrived."""

    def _ticket_of(self, prompt: Prompt) -> str | None:
        if self.fleet.ticket != Markers():
            return _find("ticket", self.fleet.ticket, prompt.line, prompt=prompt.text)
        return plain_ticket(prompt.said, prompt.line.branch, self.repo) if prompt.kind == "typed" else None


def _find(group: str, markers: Markers, line: Line, prompt: str = "", hook: str = "") -> str | None:
    match = (
        first_match(markers.prompt, prompt)
        or first_match(markers.hook, hook)
        or first_match(markers.branch, line.branch)
        or first_match(markers.cwd, folder(line.cwd))
    )
    return match[group] if match else None
