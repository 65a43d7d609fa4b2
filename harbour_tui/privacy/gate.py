"""The one gate that sessions pass on their way into the store or an export. When in doubt, it lets nothing through."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from harbour_tui.errors import UserError
from harbour_tui.frames.tables import Frames, among
from harbour_tui.privacy.folders import sessions_in
from harbour_tui.settings.model import Settings
from harbour_tui.store.digests import add_digests, digest, read_digests


class Gate:
    """It holds back the sessions that are excluded or forgotten. Its lists lie beside the store, and outlive it."""

    def __init__(self, settings: Settings, store: Path, may_write: bool = True) -> None:
        self._limits, self._may_write = settings.store, may_write
        self._excluded = store.with_name("excluded")
        self._forgotten = (store.with_name("forgotten"), store / "forgotten")  # store format 2 kept it inside

    def withheld(self, *parts: Frames, asked_for: Collection[str] = ()) -> set[str]:
        """Returns the ids of those among these sessions that must stay behind. One that is forgotten may be
        `asked_for`. Raises UserError if the rules cannot be known."""
        names = {name for frames in parts for name in frames.sessions["session"]}
        return self.excluded(*parts) | (self.forgotten(names) - set(asked_for))

    def passed(self, frames: Frames) -> Frames:
        """Returns what may be stored. Even the name of a file that holds no session can give an excluded one away."""
        sids = set(frames.sessions.filter(among(self.withheld(frames), "session"))["sid"])
        strays = frames.without(set(frames.sessions["sid"])) if self._limits.exclude else frames
        return frames.without(sids.union(*(sessions_in(strays, rule) for rule in self._limits.exclude)))

    def excluded(self, *parts: Frames) -> set[str]:
        """A match is remembered while its rule stands, since the worktree or the line that showed it can go."""
        if self._limits.unreadable:
            raise UserError(
                f"Nothing is stored or exported while your settings have a mistake. {self._limits.unreadable}"
            )
        found: set[str] = set()
        remembered = self._read(self._excluded) if self._limits.exclude else set()
        for rule in self._limits.exclude:
            for frames in parts:
                names = set(frames.sessions.filter(among(sessions_in(frames, rule)))["session"])
                if self._may_write:
                    with suppress(OSError):  # they are held back now, and matched afresh next time
                        add_digests(self._excluded, (f"{rule.path}\n{name}" for name in names))
                found |= names
                found |= {name for name in frames.sessions["session"] if digest(f"{rule.path}\n{name}") in remembered}
        return found

    def forgotten(self, sessions: Iterable[str]) -> set[str]:
        digests = set[str]().union(*map(self._read, self._forgotten))
        return {name for name in sessions if digest(name) in digests} if digests else set()

    def has_forgotten(self) -> bool:
        return any(map(self._read, self._forgotten))

    def forget(self, sessions: Iterable[str]) -> None:
        """Raises OSError."""
        add_digests(self._forgotten[0], sessions)

    def _read(self, path: Path) -> set[str]:
        try:
            return read_digests(path)
        except OSError as error:
            raise UserError(f"Nothing is stored or exported, as {path} cannot be read ({error.strerror}).") from None
