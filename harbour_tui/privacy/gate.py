"""The one gate that sessions pass on their way into the store or an export. When in doubt, it lets nothing through."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path

import polars as pl

from harbour_tui.errors import UserError
from harbour_tui.facts.merge import OWNER_ORDER
from harbour_tui.frames.tables import Frames, among
from harbour_tui.privacy.folders import sessions_in
from harbour_tui.settings.model import Settings
from harbour_tui.store.digests import add_digests, digest, read_digests

_PROMPT = pl.concat_str("key", pl.col("at").dt.epoch(), separator=" ").alias("mark")


class Gate:
    """Holds back the sessions that are excluded or forgotten. Its lists lie beside the store, and outlive it."""

    def __init__(self, settings: Settings, store: Path, may_write: bool = True) -> None:
        self._limits, self._may_write = settings.store, may_write
        self._excluded = store.with_name("excluded")
        self._forgotten = (store.with_name("forgotten"), store / "forgotten")  # store format 2 kept it inside

    def withheld(self, *parts: Frames, asked_for: Collection[str] = ()) -> set[str]:
        """Returns the ids of those among these sessions that must stay behind. One that is forgotten may be
        `asked_for`. Raises UserError if the rules cannot be known."""
        return self.excluded(*parts) | (self._forgotten_in(parts) - set(asked_for))

    def storable(self, frames: Frames) -> Frames:
        """Returns what may be stored. Even the name of a file that holds no session can give an excluded one away."""
        withheld = self.excluded(frames, is_whole=False) | self._forgotten_in([frames])
        sids = frames.sids_named(withheld)
        without_session = frames.without(set(frames.sessions["sid"])) if self._limits.exclude else frames
        return frames.without(sids.union(*(sessions_in(without_session, rule) for rule in self._limits.exclude)))

    def excluded(self, *parts: Frames, is_whole: bool = True) -> set[str]:
        """Returns the ids of the sessions that an `exclude` rule matches, or has matched while it stood.

        A match is remembered, since the worktree or the line that showed it can go. Only frames that are whole can tell
        a session's own prompts from those that it copied.
        """
        if cause := self._limits.unreadable:
            raise UserError(f"Nothing is stored or exported while your settings have a mistake. {cause}")
        found: set[str] = set()
        for rule, frames in product(self._limits.exclude, parts):
            names = set(frames.sessions.filter(among(sessions_in(frames, rule)))["session"])
            prompts, salt = _own_prompts(frames, names), f"{rule.path}\n"
            if self._may_write:
                with suppress(OSError):  # they are held back now, and matched afresh next time
                    add_digests(self._excluded, _digests(names | prompts if is_whole else names, salt))
            found |= _marked(frames, self._read(self._excluded) | _digests(names | prompts, salt), salt)
        return found

    def forgotten(self, sessions: Iterable[str]) -> set[str]:
        digests = self._forgotten_digests()
        return {name for name in sessions if digest(name) in digests} if digests else set()

    def has_forgotten(self) -> bool:
        return bool(self._forgotten_digests())

    def forget(self, sessions: Collection[str], known: Frames) -> None:
        """Adds the sessions and their own prompts to the forgotten list. Raises OSError."""
        self.add_forgotten(_digests({*sessions, *_own_prompts(known, sessions)}))

    def add_forgotten(self, digests: Iterable[str]) -> None:
        """Adds the digests to the forgotten list. Raises OSError."""
        add_digests(self._forgotten[0], digests)

    def _forgotten_in(self, parts: Iterable[Frames]) -> set[str]:
        digests = self._forgotten_digests()
        return set[str]().union(*(_marked(frames, digests) for frames in parts)) if digests else set()

    def _forgotten_digests(self) -> set[str]:
        return set[str]().union(*map(self._read, self._forgotten))

    def _read(self, path: Path) -> set[str]:
        try:
            return read_digests(path)
        except OSError as error:
            raise UserError(f"Nothing is stored or exported, as {path} cannot be read ({error.strerror}).") from None


def _digests(marks: Iterable[str], salt: str = "") -> set[str]:
    return {digest(salt + mark) for mark in marks}


def _own_prompts(frames: Frames, sessions: Collection[str]) -> set[str]:
    """Returns a mark for each prompt that these sessions had first. A fork that has one stays behind too."""
    holders = frames.beats.join(frames.sessions.select("sid", "session", *OWNER_ORDER), on="sid")
    firsts = holders.sort(OWNER_ORDER).unique(["key", "at"], keep="first")
    return set(firsts.filter(among(sessions, "session")).select(_PROMPT).to_series())


def _marked(frames: Frames, digests: set[str], salt: str = "") -> set[str]:
    """Returns the sessions whose id, or any prompt that they carry, is among the digests."""
    names = frames.sessions.select("sid", "session")
    prompts = frames.blocks.filter(block="prompts").join(names, on="sid").select("session", _PROMPT)
    marks = (*prompts.rows(), *((name, name) for name in names["session"]))
    return {name for name, mark in marks if digest(salt + mark) in digests}
