"""All that the rest of harbour-tui may ask of a coding agent."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from harbour_tui.agents.clock import TranscriptClock
from harbour_tui.agents.processes import Process, ProcessFileProblem
from harbour_tui.agents.records import (
    MAIN_THREAD,
    EstimatedUsage,
    Origin,
    OwnCost,
    OwnTotal,
    Record,
    Reply,
    Response,
    ToolUse,
)
from harbour_tui.agents.signs import WORKING_SIGNS, Sign
from harbour_tui.text.json_lines import LineReader, ReadCounts
from harbour_tui.text.json_values import UUID

SUFFIXES = tuple(kind + packing for kind in (".jsonl", ".ndjson", ".json") for packing in ("", ".gz", ".zst"))
_MOST_TYPES = 40


class FileStamp(NamedTuple):
    """Tells how a transcript stood. One of several in a file has a path below that file's, and any size that grows."""

    path: str
    size: int
    mtime_ns: int


def is_inside_a_file(path: str) -> bool:
    """Returns whether a transcript is one of several in a file, so that only its agent can open it."""
    return os.path.isfile(os.path.dirname(path))


class SessionMember(NamedTuple):
    session_path: str  # where the main transcript is, or would be
    stamp: FileStamp
    is_main: bool


class SessionFiles(NamedTuple):
    """Holds a main transcript, first, and its subagents'. `path` is where the main one is, or would be."""

    agent: str
    path: str
    files: tuple[FileStamp, ...]
    has_main: bool = True

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def mtime_ns(self) -> int:
        return max((file.mtime_ns for file in self.files), default=0)


# What a finding may want of an agent, and the value that goes with it: the cache's lifetime, as `5m` or `1h`; the
# window to compact at, in tokens; an alias, a space and the type of subagent to run on it; a level of effort; and none
# for the last two.
SettingKind = Literal["cache", "compact-at", "subagent-model", "effort", "lean-startup", "no-to-do-list"]


class SetUp(NamedTuple):
    """Describes how an agent is set up, so that advice can fit it. It is never stored or shown.

    An empty one stands for a machine that cannot be seen.
    """

    folder: str | None = None  # of the user's own settings, as they would type it
    roots: tuple[str, ...] = ()  # the sessions below these ran with it
    variables: Mapping[str, str] = {}  # of the environment, that bear on advice
    files: Mapping[str, str] = {}  # settings and instructions, by path
    has_checkout: bool = False  # else the files leave out the repo's


class Advice(NamedTuple):
    """Holds whole sentences that a person can follow."""

    action: str
    undo: str


class Transcript(ABC):
    """Reads one transcript into records. It keeps whatever it needs to go on where it stopped."""

    with_messages = False  # it also gives the agent's replies and errors
    is_partial = False  # it is given only some of its lines

    def __init__(self, counts: ReadCounts) -> None:
        self.counts = counts
        self.session_id = self.version = self.recorded_title = ""
        self.thread, self.cwd, self.branch, self.offset = MAIN_THREAD, "", "", 0  # as of the present line
        self.clock = TranscriptClock()
        self.role = ""  # that the agent itself gave the session, as in a team
        self.headless: bool | None = False  # no person drives it
        self.is_log = False  # what a run printed, which gives way to the transcript of the same run
        self.reply: Reply | None = None  # how the main thread's latest reply stands, until a prompt follows it
        self.signs: list[tuple[int, Sign]] = []  # of its own thread, each with its time
        self.sign: Sign | None = None  # the latest
        self.own_costs: tuple[OwnCost, ...] = ()
        # What it tells of requests that it does not hold, by a key that is the same in every copy of the line.
        self.estimates: dict[str, EstimatedUsage] = {}
        self.totals: dict[str, OwnTotal] = {}
        self.usage_lines = self.line_tokens = 0  # before a response's lines are counted as one
        self.passed_over: Counter[str] = Counter()  # by type
        self.is_transcript = False  # else it is another program's file

    @property
    def title(self) -> str:
        return self.recorded_title

    @abstractmethod
    def batches(self) -> Iterator[list[Record]]:
        """Yields the records added since the last call. The first batch is small, since it may be read again."""

    def can_resume(self) -> bool:
        """Returns whether all that was read still stands."""
        return isinstance(self.counts, LineReader) and self.counts.can_resume()

    def origin(self, key: str) -> Origin:
        """Returns where the present line stands."""
        clock, line = self.clock, self.counts.lines
        return Origin(
            key, self.thread, clock.position, clock.at, clock.active, self.offset, self.cwd, self.branch, line
        )

    def pass_over(self, kind: str) -> None:
        """Counts a line of a type that holds nothing we use."""
        self.passed_over[kind if kind in self.passed_over or len(self.passed_over) < _MOST_TYPES else ""] += 1

    def count_usage_line(self, tokens: int) -> None:
        self.usage_lines += 1
        self.line_tokens += tokens

    def add_own_cost(self, model: str, cost: float) -> None:
        """Adds to what the agent itself says that the session has spent on a model."""
        costs = {own.model: own.cost for own in self.own_costs}
        costs[model] = costs.get(model, 0) + cost
        self.own_costs = tuple(OwnCost(*each) for each in costs.items())

    def note(self, sign: Sign) -> None:
        """Records how the file's own thread stands as of the present line."""
        if sign != "closed":
            self.reply = None if sign in WORKING_SIGNS else "ended"
        if sign != self.sign:
            at = self.signs.pop()[0] if (self.sign, sign) == ("prompted", "working") else self.clock.at
            self.signs.append((at, sign))
            self.sign = sign

    def records(self) -> Iterator[Record]:
        return chain.from_iterable(self.batches())

    def has_lines(self) -> bool:
        """Returns whether it is stored as JSON lines, so that a part of it can be read alone."""
        return isinstance(self.counts, LineReader)

    def read_only(self, lines: Iterable[tuple[int, dict[str, Any]]]) -> None:
        """Makes it read these lines, each given with its offset, instead of its file."""
        if isinstance(self.counts, LineReader):
            self.counts.chosen, self.is_partial = lines, True

    def may_hold_prompt(self, line: bytes) -> bool:
        """Returns whether a line is worth parsing in a search for what the person typed."""
        return b'"user"' in line


class Agent(ABC):
    """Describes a coding agent, as one folder here and one entry in the registry. It holds no state."""

    name: str
    title: str
    own_folder: str  # in a home folder it holds plans and notes, and in a repo its worktrees
    worktree_folder: str | None = None  # a pattern for a folder, in any place, that holds a worktree named as its repo
    memory_files: tuple[str, ...] = ("AGENTS.md",)  # that it reads from the top of a repo as it starts
    instruction_paths: tuple[str, ...] = ()  # in a repo: its agents, commands, hooks and settings
    takes_aliases = False  # its subagents can be given a model such as `haiku`
    skipped_folders: frozenset[str] = frozenset()  # by name, or as parent/name
    side_file_suffix = ""  # a file with this added to its name is written in the place of the file itself
    resume_words: tuple[str, ...] = ()  # of the command that takes a session up again, before the session's id
    id_pattern = UUID  # of the ids that this command takes
    cannot_tell: tuple[str, ...] = ()  # what its format does not record
    edit_fields = ("old_string", "new_string")  # in an edit's input, the text that goes and the text that comes

    @abstractmethod
    def default_roots(self) -> list[Path]:
        """Returns where its sessions live."""

    def may_own(self, file_name: str) -> bool:
        """Returns whether a file found in a folder is worth showing to `members`."""
        return file_name.endswith(SUFFIXES)

    def claims(self, path: str, named: bool) -> bool:
        """Returns whether a file is ours by its path alone, so that no other agent need open it."""
        return False

    def stamp(self, file: FileStamp) -> FileStamp:
        """Returns how any file stands, along with those that change in its place."""
        return file

    def holds(self, path: str) -> bool:
        """Returns whether a transcript is still there."""
        return os.path.exists(path) or os.path.exists(f"{path}.gz")

    @abstractmethod
    def members(self, file: FileStamp, named: bool) -> list[SessionMember]:
        """Returns the transcripts in a file, or none if it is not ours or does not say yet.

        A file that the user `named` is offered whatever it is called.
        """

    def companions(self, path: str) -> list[str]:
        """Returns the files and folders that a transcript brings with it when it is named on its own."""
        return []

    def session_id(self, session_path: str, recorded: str = "") -> str:
        """Returns a session's id, from where its main transcript is and the id that its lines give."""
        return recorded or Path(session_path).stem

    @abstractmethod
    def open(self, path: str) -> Transcript:
        """Returns a transcript's reader, which is imported here so that it costs nothing until a file needs it."""

    def process_folder(self, folder: str) -> str | None:
        """Returns where its processes tell of themselves, if this is the folder that they keep sessions in."""
        return None

    def read_process(self, path: str) -> Process | ProcessFileProblem | None:
        """Returns what a file in that folder says, or None if it is no process file. Nothing in it is checked."""
        return None

    def resume_command(self, session: str) -> list[str] | None:
        """Returns the words of the command that takes a session up again, or None if there is none for this id."""
        return [*self.resume_words, session] if self.resume_words and self.id_pattern.fullmatch(session) else None

    def usage_lines(self, path: str) -> Iterator[Response]:
        """Yields each line's usage as it stands, for an agent whose lines other trackers add up."""
        return iter(())

    def after_edit(self, edit: ToolUse, before: str | None) -> str | None:
        """Returns what an edit left in a file that held `before`, or None if that cannot be told."""
        return None

    def patches(self, call: ToolUse) -> list[str]:
        """Returns the patches that a call applies, in the syntax of `apply_patch`."""
        return [value for value in call.input.values() if type(value) is str and value.startswith("*** Begin Patch")]

    def read_set_up(self, checkouts: Iterable[Path]) -> SetUp:
        """Returns this user's own settings and instructions, with those in the checkouts that git does not track."""
        return SetUp()

    def has_already(self, setting: SettingKind, value: str, version: str | None, set_up: SetUp) -> bool:
        """Returns whether the steps of its advice have been taken."""
        return False

    def advice(self, setting: SettingKind, value: str, version: str | None, set_up: SetUp) -> Advice | None:
        """Returns how to make the setting in that version, or after an upgrade, or None if the agent has none such."""
        return None

    def plugin_of(self, kind: str, name: str) -> str | None:
        """Returns the plugin that a skill or a connector comes with."""
        return None
