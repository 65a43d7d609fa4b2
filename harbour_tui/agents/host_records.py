"""What an agent tells its status line and its hooks, in neutral form. Times are Unix seconds, and unknown is None."""

from typing import Literal, NamedTuple


class QuotaReading(NamedTuple):
    """Holds a reading of one of the account's limits."""

    window_minutes: int
    used_pct: float
    resets_at: float | None


class CachedPrompt(NamedTuple):
    """Holds what a session has in the prompt cache."""

    tokens: float | None
    expires_at: float
    is_long: bool  # it is written at the rate for an hour
    model: str
    fast: bool
    own_estimate: float | None = None  # the agent's, in dollars, of writing it again


class FinishedCall(NamedTuple):
    identity: str  # the same for the same call
    summary: str  # unmasked
    is_edit: bool
    failed: bool
    output: str
    command: str = ""  # of a POSIX shell


class TranscriptEnd(NamedTuple):
    """Holds what the end of a transcript says of its main thread."""

    replied_at: float | None = None
    window: float | None = None
    cache: CachedPrompt | None = None
    attempts: tuple[FinishedCall, ...] = ()  # since the last prompt


class SessionStatus(NamedTuple):
    session: str
    transcript: str
    folders: tuple[str, ...]  # that it works in
    cost: float | None
    window: float | None
    window_pct: float | None
    cache: CachedPrompt | None
    limits: tuple[QuotaReading, ...]
    spend_limit_pct: float | None  # of a gateway's
    recent: TranscriptEnd


class HookEvent(NamedTuple):
    """Says why a hook was run."""

    kind: Literal["start", "resume", "end"]
    transcript: str
    folder: str
    cache: CachedPrompt | None = None  # of a session that is resumed
    session: str = ""  # the id of one that starts
