"""Finds transcripts on disk, groups them into sessions, and notices which have changed."""

import logging
import os
import stat
import time
from collections.abc import Iterable, Sequence, Set
from pathlib import Path

from harbour_tui.agents.agent import FileStamp, SessionFiles, SessionMember
from harbour_tui.agents.registry import AGENTS

log = logging.getLogger(__name__)

_NEVER_SEARCHED = frozenset({".git", "node_modules", "__pycache__"}).union(
    *(agent.skipped_folders for agent in AGENTS.values())
)
# Within a clock tick of its last change, a folder can change again and keep its time.
_SETTLING_NS = 2_000_000_000

_Session = tuple[str, str]  # its agent, and its path


class Scanner:
    """Tracks what is on disk under some roots. Looking again at a path costs one `stat` unless it has changed."""

    def __init__(self, roots: Sequence[Path], marker_names: Set[str] = frozenset()) -> None:
        """Takes in `marker_names` the names that make `take_listed` give the folder that holds one."""
        self._marker_names = marker_names
        self.roots = list(dict.fromkeys(os.path.realpath(root) for root in roots))
        self.files: dict[str, FileStamp] = {}
        self.folders: dict[str, int] = {}
        self.unreadable: dict[str, str] = {}
        self._children: dict[str, set[str]] = {}
        self._members_by_file: dict[str, set[tuple[str, SessionMember]]] = {}  # by file, with their agent
        self._members: dict[_Session, set[SessionMember]] = {}
        self._changed: set[_Session] = set()
        self._listed: set[str] = set()

    def update(self, paths: Iterable[str]) -> None:
        """Brings these files and folders up to date, with any new folders below them."""
        waiting = list(paths)
        while waiting:
            path = waiting.pop()
            try:
                found = os.stat(path)
            except (OSError, ValueError):
                self._forget(path)
                continue
            if stat.S_ISDIR(found.st_mode):
                if self.folders.get(path) != found.st_mtime_ns:
                    waiting += self._list(path, found.st_mtime_ns)
            elif stat.S_ISREG(found.st_mode):
                self._note(FileStamp(path, found.st_size, found.st_mtime_ns))
                for agent in {agent for agent, _ in self._members_by_file.get(path, ())} if path in self.roots else ():
                    waiting += AGENTS[agent].companions(path)

    def nearest_known(self, path: str) -> str | None:
        """Returns the file that a change to this path bears on if we know it, else the closest folder that we do."""
        for agent in AGENTS.values():
            path = path.removesuffix(agent.side_file_suffix)
        while path not in self.files and path not in self.folders and path not in self.roots:
            if (above := os.path.dirname(path)) == path:
                return None
            path = above
        return path

    def take_listed(self) -> set[str]:
        """Returns the folders with a marker in them that may have changed since they were last taken."""
        listed, self._listed = self._listed, set()
        return listed

    def take_changed(self) -> list[SessionFiles]:
        """Returns the sessions whose files changed since they were last taken. One that has gone has no files."""
        changed, self._changed = self._changed, set()
        return [self._session(*session) for session in sorted(changed)]

    def written_since(self, seconds: float) -> list[SessionFiles]:
        """Returns the sessions that were written since that Unix time, newest first."""
        fresh = [key for key, held in self._members.items() if any(m.stamp.mtime_ns > seconds * 1e9 for m in held)]
        return sorted((self._session(*key) for key in fresh), key=lambda session: -session.mtime_ns)

    def _session(self, agent: str, path: str) -> SessionFiles:
        members = sorted(self._members[agent, path], key=lambda member: (not member.is_main, member.stamp.path))
        return SessionFiles(agent, path, tuple(m.stamp for m in members), any(m.is_main for m in members))

    def _list(self, folder: str, mtime_ns: int) -> list[str]:
        children, above = set(), os.path.basename(folder)
        self.folders[folder] = mtime_ns if time.time_ns() - mtime_ns > _SETTLING_NS else -1
        self.unreadable.pop(folder, None)
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name in self._marker_names:
                        self._listed.add(folder)
                    is_skipped = entry.name in _NEVER_SEARCHED or f"{above}/{entry.name}" in _NEVER_SEARCHED
                    if not is_skipped and (path := _path_to_scan(entry)):
                        children.add(path)
        except OSError as error:
            self.unreadable[folder], self.folders[folder] = error.strerror or "unreadable", -1
        for path in self._children.get(folder, set()) - children:
            if os.path.dirname(path) == folder:
                self._forget(path)
        self._children[folder] = children
        # Links are followed by their real paths, so a loop comes back to a folder that is known.
        return [path for path in children if path not in self.folders]

    def _note(self, stamp: FileStamp) -> None:
        for agent in AGENTS.values():
            stamp = agent.stamp(stamp)
        if self.files.get(stamp.path) == stamp and stamp.path not in self.unreadable:  # a lock ends with no sign
            return
        self.files[stamp.path] = stamp
        self.unreadable.pop(stamp.path, None)
        name, named = os.path.basename(stamp.path), stamp.path in self.roots
        owners = [agent for agent in AGENTS.values() if agent.claims(stamp.path, named)]
        for agent in owners or AGENTS.values():
            try:
                members = agent.members(stamp, named) if named or agent.may_own(name) else []
            except Exception as error:  # one agent's fault must not cost the others' sessions
                log.info("%s could not list %s", agent.title, stamp.path, exc_info=True)
                self.unreadable[stamp.path] = getattr(error, "strerror", None) or type(error).__name__
                return
            if members:
                self._set_members(stamp.path, {(agent.name, member) for member in members})
                return
        # A file that is being rewritten keeps its session, but one that held several can be emptied.
        self._set_members(
            stamp.path, {held for held in self._members_by_file.get(stamp.path, ()) if held[1].stamp.path == stamp.path}
        )

    def _set_members(self, path: str, members: set[tuple[str, SessionMember]]) -> None:
        for agent, member in self._members_by_file.pop(path, set()) ^ members:
            self._members.setdefault((agent, member.session_path), set()).symmetric_difference_update({member})
            self._changed.add((agent, member.session_path))
        if members:
            self._members_by_file[path] = members

    def _forget(self, path: str) -> None:
        self.folders.pop(path, None)
        self.files.pop(path, None)
        self.unreadable.pop(path, None)
        for child in self._children.pop(path, ()):
            if os.path.dirname(child) == path:
                self._forget(child)
        self._set_members(path, set())


def _path_to_scan(entry: os.DirEntry[str]) -> str | None:
    try:
        if not entry.is_dir() and not any(agent.may_own(entry.name) for agent in AGENTS.values()):
            return None
        return os.path.realpath(entry.path) if entry.is_symlink() else entry.path
    except OSError:
        return None
