"""Follows the files that agents keep about their own processes, and checks each against the system."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from harbour_tui.agents.processes import Process, Processes, ProcessFileProblem
from harbour_tui.agents.registry import AGENTS
from harbour_tui.engine.inputs import Inputs

if TYPE_CHECKING:
    import psutil

_CLOCK_SLACK_SECONDS = 2  # Linux dates a process from its boot, which it gives in whole seconds
_LONGEST_START_SECONDS = 60
_MOST_DEPARTED = 200
_URGENCY = {"waiting": 3, "busy": 2, "idle": 1, None: 0}


class _File(NamedTuple):
    stamp: tuple[int, int, int] | None  # None if it is to be read again
    process: Process | None
    running: "psutil.Process | None"
    fault: ProcessFileProblem | None = None


class ProcessFiles:
    """Keeps `processes` up to date. It is replaced when it changes, and is never changed in place."""

    def __init__(self, inputs: Inputs) -> None:
        self.processes: Processes = inputs.processes or {}
        self._inputs = inputs
        self._files: dict[str, _File] = {}
        self._departed: dict[str, Process] = {}  # by session, those that no file tells of any more
        self._folders: set[str] = set()
        self._folders_seen = -1

    def update(self, scanned: Collection[str]) -> bool:
        """Looks beside the roots and these folders below them. Returns whether any process has changed."""
        if self._inputs.now or self._inputs.processes is not None:
            return False
        if len(scanned) != self._folders_seen:
            self._folders_seen = len(scanned)
            self._folders |= _process_folders(self._inputs.roots, scanned)
        before, self._files = self._files, dict(self._look())
        if before == self._files:
            return False
        for path, (_, old, *_) in before.items():
            new = self._files[path].process if path in self._files else None
            if old and (path not in self._files or (new and new.session != old.session)):
                self._depart(old)
        reported = [*self._departed.values(), *(file.process for file in self._files.values() if file.process)]
        found = {process.session: process for process in sorted(reported, key=_precedence)}
        if found == self.processes:
            return False
        self.processes = found
        return True

    def check(self, transcripts: Iterable[str]) -> list[Process | ProcessFileProblem]:
        """Looks beside the roots and these transcripts. Returns what each file says, or why it cannot be trusted."""
        folders = {Path(folder) for folder in set(map(os.path.dirname, transcripts))}
        self.update({str(above) for folder in folders for above in (folder, *folder.parents)})
        return list(filter(None, (file.process or file.fault for file in self._files.values())))

    def _depart(self, process: Process) -> None:
        """Remembers a process whose file has gone: it closed its session, or died and the next one cleaned up."""
        left = replace(process, is_alive=False, status=None, waits_for=None) if process.is_alive else process
        self._departed.pop(process.session, None)
        self._departed[process.session] = left
        if len(self._departed) > _MOST_DEPARTED:
            del self._departed[next(iter(self._departed))]

    def _look(self) -> Iterator[tuple[str, _File]]:
        for folder in self._folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    with suppress(OSError):
                        if entry.is_file(follow_symlinks=False):
                            found = entry.stat()
                            yield entry.path, self._file(entry.path, (found.st_ino, found.st_size, found.st_mtime_ns))

    def _file(self, path: str, stamp: tuple[int, int, int]) -> _File:
        known = self._files.get(path)
        if known and known.stamp == stamp:
            if known.process and known.running and not _still_runs(known.running):
                return _File(stamp, replace(known.process, is_alive=False), None)
            return known
        process = _read(path)
        if isinstance(process, Process):
            checked, running = _checked(process, written=stamp[2] / 1e9)
            return _File(stamp, checked, running, None if checked else ProcessFileProblem.UNCHECKED)
        if known and known.stamp and known.process:
            # It may have been caught as it was being written, so what it said holds for one more look.
            return known._replace(stamp=None)
        return _File(stamp, None, None, process)


def proven_process(process: Process) -> "psutil.Process | None":
    """Returns the system's process, if its file still names that session and proves that it is the one that wrote it.

    Call it at the moment of signalling. psutil then refuses a pid that has passed to another process since.
    """
    import psutil

    is_file = os.path.isfile(process.path) and not os.path.islink(process.path)
    reported = _read(process.path) if is_file else None
    if not (isinstance(reported, Process) and reported.started):
        return None
    if (reported.session, reported.started) != (process.session, process.started):
        return None
    _, running = _checked(reported, reported.started.timestamp())
    with suppress(psutil.Error):
        if running and running.pid == process.pid != os.getpid():
            has_same_ticks = reported.start_ticks and reported.start_ticks == _start_ticks(reported.pid)
            if has_same_ticks or reported.started.timestamp() - running.create_time() <= _LONGEST_START_SECONDS:
                return running
    return None


def _process_folders(roots: Collection[Path], scanned: Collection[str]) -> set[str]:
    spelled = [Path(spell(root)) for root in roots for spell in (os.path.abspath, os.path.realpath)]
    folders = {*scanned, *(str(folder) for root in spelled for folder in (root, *root.parents))}
    found = (agent.process_folder(folder) for agent in AGENTS.values() for folder in folders)
    return {os.path.realpath(folder) for folder in found if folder}


def _read(path: str) -> Process | ProcessFileProblem | None:
    return next(filter(None, (agent.read_process(path) for agent in AGENTS.values())), None)


def _precedence(process: Process) -> tuple[bool, int, float, int]:
    """Orders the processes that name one session, so that the one that most needs a person comes last."""
    urgency = _URGENCY[process.status] if process.is_alive else 0
    return process.is_alive, urgency, process.since.timestamp() if process.since else 0, process.pid


def _checked(process: Process, written: float) -> tuple[Process | None, "psutil.Process | None"]:
    """Returns it as alive or dead, with the system's process if it is alive. Both are None if that cannot be told."""
    import psutil

    dead = replace(process, is_alive=False), None
    try:
        running = psutil.Process(process.pid)
        started = process.started.timestamp() if process.started else written
        began_later = running.create_time() > started + _CLOCK_SLACK_SECONDS
    except psutil.NoSuchProcess:
        return dead
    except psutil.Error:
        return None, None
    if process.start_ticks and (ticks := _start_ticks(process.pid)):
        if ticks != process.start_ticks:
            return dead
        if began_later:  # the two disagree, as they do once the clock has been set
            return None, None
    return (process, running) if not began_later and _still_runs(running) else dead


def _still_runs(running: "psutil.Process") -> bool:
    import psutil

    try:
        return running.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _start_ticks(pid: int) -> str | None:
    """Returns when the process started, in clock ticks. Only Linux has them, and psutil does not give them."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
    except (OSError, IndexError):
        return None
