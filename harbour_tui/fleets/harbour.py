"""Harbour's beats and roles: the part of that fleet which data cannot say."""

import re

from harbour_tui.agents.records import Origin, Prompt
from harbour_tui.fleets.beats import Beat, BeatTracker, title_of
from harbour_tui.fleets.rules import FleetRules

_HEADER = re.compile(r"# (?:([A-Z]+-\d+)|[^\n·]{0,40}) ?· ([\w-]+)\s*")
_ITEM_READY = re.compile(r"Your task \(dispatch item [\w-]+\)? is ready\. Fetch it now")
_SUMMARISE = "Summarise this project briefly"
_INLINE_TASK = re.compile(
    r"Stop hook feedback:\s*(?=A child session reached|beat \d+/\d+|# Leftovers:|CI finished on|"
    r"(?:Answer to|Dismissal of) question)"
)
_NO_TASK = ("This session is being resumed", "Continue from where you left off", "You declared DONE, but no tool")
_SURVEY = re.compile(r"(?i)paper|survey|check|research|essay|study")
_RUNNER = re.compile(r"You're \*{0,2}flying\*{0,2} a passage")
_STEPPER = "You're running as the STEPPER"
_WAKE = "A child session reached"


def _field(name: str, value: str) -> re.Pattern[str]:
    """Returns a field's pattern. Agents reformat a result as JSON, a dict or `key = value`, and may cut it short."""
    return re.compile(rf"""(?:["']{name}["'] ?:|^[ \t]*{name} ?[:=]) *["']?({value})""", re.MULTILINE)


_KIND = _field("kind", r"[a-z][\w-]*")
_PROMPT_NAME = _field("promptName", r"""[^"'\n]*""")
_TICKET = _field("issueIdentifier", r"[A-Z]+-\d+")


def _value(field: re.Pattern[str], name: str, result: str) -> str | None:
    # A plain search for the name first spares the pattern a pass over a long prompt.
    at = result.find(name)
    match = field.search(result, max(0, at - 40)) if at >= 0 else None
    return match[1] if match else None


class HarbourBeats(BeatTracker):
    def __init__(self, fleet: FleetRules, repo: str | None) -> None:
        super().__init__(fleet, repo)
        self._header_kind: str | None = None
        self._fetched_kinds: list[str] = []
        self._first_prompt_name: str | None = None
        self._is_runner = self._is_stepper = self._has_item = False
        self._calls = 0

    @property
    def role(self) -> str:
        kind = self._header_kind or next(iter(self._fetched_kinds), None)
        if kind == "custom":
            kind = next((other for other in self._fetched_kinds if other not in ("custom", "wake")), kind)
        if kind == "custom" and _SURVEY.search(self._first_prompt_name or ""):
            return "survey"
        if kind == "autopilot":
            return "runner" if self._is_runner else "stepper" if self._is_stepper else kind
        return kind or self.fleet.default_role

    @property
    def title(self) -> str:
        return f"{self.ticket} {self.role}" if self.ticket else super().title

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.kind == "summary":
            return
        typed = prompt.typed
        self.first_prompt = self.first_prompt or title_of(typed)
        if header := _HEADER.match(typed):
            self.ticket, self._header_kind = self.ticket or header[1], self._header_kind or header[2]
            typed = typed[header.end() :]
        elif typed.startswith("# You're Autopilot"):
            self._header_kind = self._header_kind or "autopilot"
        self._note_markers(typed)
        if _ITEM_READY.search(typed):
            if not self.beats or self._calls:
                self._start(prompt.origin, "task", has_item=False)
        elif inline := _INLINE_TASK.match(typed):
            self._start(prompt.origin, title_of(typed[inline.end() :]), has_item=True)
        elif prompt.kind == "typed" and typed and _SUMMARISE not in typed[:400] and not typed.startswith(_NO_TASK):
            self._start(prompt.origin, title_of(typed), has_item=True)

    def on_call(self) -> None:
        self._calls += 1

    def on_fetched_prompt(self, origin: Origin, result: str) -> None:
        if not self.beats or (self._has_item and self._calls > 1):
            self._start(origin, "task", has_item=True)
        beat, self._has_item = self.beats[-1], True
        name = _value(_PROMPT_NAME, "promptName", result)
        beat.kind = _value(_KIND, "kind", result) or ("wake" if _WAKE in result else beat.kind)
        beat.ticket = _value(_TICKET, "issueIdentifier", result) or beat.ticket
        beat.title = title_of(name or beat.kind or beat.title)
        self.ticket = self.ticket or beat.ticket
        self._first_prompt_name = self._first_prompt_name or name
        if beat.kind and beat.kind not in self._fetched_kinds:
            self._fetched_kinds.append(beat.kind)
        self._note_markers(result)

    def _start(self, origin: Origin, title: str, has_item: bool) -> None:
        self.beats.append(Beat(origin, title))
        self._has_item, self._calls = has_item, 0

    def _note_markers(self, delivered: str) -> None:
        if "flying" in delivered or "STEPPER" in delivered:
            delivered = delivered.replace("\\u0027", "'").replace("\\'", "'").replace("’", "'")
            self._is_runner = self._is_runner or _RUNNER.search(delivered) is not None
            self._is_stepper = self._is_stepper or _STEPPER in delivered


def tracker_for(fleet: FleetRules, repo: str | None) -> BeatTracker:
    return HarbourBeats(fleet, repo) if fleet.beats == "harbour" else BeatTracker(fleet, repo)
