"""One class a frame: each field is a column. Plain Python, so that worker processes need no polars.

In each class, any fields after the blank line are labels that `label_session` works out from the session's other rows.
A `position` orders rows within a session (see `Origin`), and `active` is active time so far, in microseconds.
"""

from typing import Annotated, Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from harbour_tui.agents.records import Offer, OwnCost
from harbour_tui.fleets.schema import RULES_VERSION

Time = Annotated[int, "microseconds since 1970, UTC"]
Strings = tuple[str, ...]
Integers = tuple[int, ...]
EXIT_ITEM = "/exit"  # of the block that says a person closed the session
SAME_CALL = ("tool", "tool_kind", "command", "command_size", "summary")  # the columns that a call made again repeats
NO_TEXT = "(no text)"  # the title of what was exported without its text


class LineType(NamedTuple):
    lines: int
    type: str


class PullRequest(NamedTuple):
    repo: str  # owner/name
    number: int
    branch: str  # that the session was on when it first named it; empty if not known


class Missing(NamedTuple):
    """Holds requests that no transcript holds. Their tokens are in none of a turn's own counts."""

    cause: str  # subagent, compaction, or own-total for what the agent's own total holds beyond the turns
    key: str  # the same in every reading; a subagent's starts with its thread and a colon
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    web_searches: int
    model: str


class FileRow(Struct, gc=False):
    """Holds a file as it stood when it was read. A file that is no transcript has this row and no others."""

    path: str
    main_path: str
    size: int
    mtime_ns: int
    rules: str
    lines: int
    usage_lines: int
    skipped_lines: int
    bad_lines: Strings  # "line: reason"; only the first few
    problem: str | None
    version: str
    line_tokens: int = 0  # summed over every line that has a usage
    responses: int = 0  # in this file, with copies of other files' and without advisors'
    response_tokens: int = 0
    passed_over: tuple[LineType, ...] = ()  # the types of line that hold nothing we count
    half_written: bool = False  # its last line, which is read once it is whole
    named_path: str | None = None  # `main_path` as the user's PATH spelled it, where that went through a link
    misdated: int | None = None  # lines whose time is impossible
    own_costs: tuple[OwnCost, ...] | None = None
    active_spans: Integers | None = None  # the start and the end of each stretch of activity
    shrank: bool = False  # its session holds rows that its files no longer do

    @staticmethod
    def unread(path: str, main_path: str, size: int = 0, mtime_ns: int = 0, problem: str | None = None) -> "FileRow":
        """Returns the row of a file that was not read. It has no rules, so it is read at the next chance."""
        return FileRow(path, main_path, size, mtime_ns, "", 0, 0, 0, (), problem, "")


class SessionRow(Struct, gc=False):
    session: str
    path: str
    fleet: str
    role: str
    ticket: str | None
    start_repo: str | None
    checkout: str
    title: str
    started: Time
    last_at: Time  # of any of its files
    main_last_at: Time
    active: int
    agent_name: str
    version: str | None = None  # of the agent, at its start
    headless: bool | None = None  # no person drives it
    from_log: bool | None = None  # read from what a headless run printed
    last_reply: str | None = None  # ended, or text if it may have; None while the agent has more to do
    reader_version: int = RULES_VERSION  # of the release that read its lines
    source: str | None = None  # the machine that exported it; None for this one
    gone: bool = False  # its transcript is no longer on disk
    person: str | None = None  # the user in its first folder
    remote: str | None = None  # what it showed the remote of `start_repo` to be called
    ticket_keys: Strings | None = None  # of the upper-case ids in its prompts and branches
    pull_requests: tuple[PullRequest, ...] | None = None
    signs: Strings | None = None  # of work starting and stopping, each as its time and its kind (see `Sign`)
    pull_request_times: Strings | None = None  # when it first named each of its own repo's, and its number

    repo: str | None = None
    turns: int = 0
    calls: int = 0
    beats: int = 0
    awaiting_since: Time | None = None  # of the latest call that has no result yet
    calls_to_productive: int | None = None
    minutes_to_productive: float | None = None


class BeatRow(Struct, gc=False):
    key: str
    position: int
    at: Time
    active: int
    title: str
    kind: str | None
    ticket: str | None
    branch: str | None = None  # where the fleet lets a branch name the ticket
    mentioned: str | None = None  # an id in its prompt, which is its ticket only if the key is known from elsewhere

    beat: int = 0
    first: bool = False  # the one whose orientation is briefing and finding
    productive: bool = False


class TurnRow(Struct, gc=False):
    key: str
    thread: str
    position: int
    at: Time
    model: str
    fast: bool
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    finished: bool
    cache_seconds: int | None  # how long what it wrote to the cache lasts
    side_call: str | None
    window: int
    first_read: int | None  # where it took several steps, what the first one read from the cache
    line_key: str | None  # of its first line
    branch: str | None
    region: str | None
    web_searches: int | None
    unrecorded_output: int | None
    basis: str | None
    skill: str | None
    cache_hint: str | None
    service_tier: str | None  # older sessions have only `fast`
    own_cost: float | None  # as the agent recorded it
    effort: str | None = None
    cleared_at: int | None = None  # the position at which its output left the window
    missing: tuple[Missing, ...] | None = None  # what it launched, or what followed it

    turn: int = 0  # from 1, within its thread
    beat: int = 0  # 0 is the bootstrap
    phase: str = ""
    ticket: str | None = None
    compacted: bool = False  # the first turn after a compaction
    resends: int = 0  # the turns that carry its output
    rewritten: int = 0
    rewrite_cause: str | None = None

    def with_usage_of(self, other: "TurnRow") -> "TurnRow":
        """Returns this turn with the usage of a later copy, which can be the final one."""
        return replace(
            other, thread=self.thread, position=self.position, at=self.at, compacted=self.compacted, branch=self.branch
        )


class CallRow(Struct, gc=False):
    key: str
    thread: str
    position: int
    at: Time
    active: int
    offset: int
    tool: str
    tool_kind: str
    connector: str | None
    command: str
    command_size: int
    cwd: str
    summary: str
    call_class: str
    acts: Strings
    questions: Strings
    block: str
    item: str
    status: str = "pending"  # then ok, failed or refused
    size: int = 0  # of the result, in bytes
    result_position: int | None = None
    result_offset: int | None = None
    agent: str | None = None  # the thread that it launched
    subagent_type: str | None = None
    program: str | None = None  # with its subcommand, else the MCP server, else the tool
    image_tokens: int | None = 0  # in its result
    cleared_at: int | None = None  # the position at which its result left the window
    check: str | None = None  # the test, build or script that it runs, as `shell/runners.py` names it
    error: str | None = None  # the signature of its failure, empty if that has no words; None if it did not fail
    # Whether its output was as last time. Only for a check behind a pipe, whose output does not say that it passed.
    same_output: bool | None = None
    milestone: str | None = None  # todo, todo-done, commit or pull-request
    milestone_name: str | None = None  # the start of the item, message or title
    own_output: bool = False  # has an act that is productive for the session's role

    turn: int = 0
    beat: int = 0
    productive: bool = False
    enters: int = 0  # the first turn that carries its result
    resends: int = 0


class TouchRow(Struct, gc=False):
    """Holds a read, an edit, or an event of the fleet's such as a dispatch."""

    call: str
    thread: str
    position: int
    at: Time
    action: str
    kind: str
    repo: str | None
    thing: str
    first_line: int | None
    last_line: int | None
    size: float = 0  # a read's share of its call's result
    parent: str | None = None  # of the ticket, for the actions parent and child

    beat: int = 0
    ticket: str | None = None
    orienting: bool = False


class BlockRow(Struct, gc=False):
    """Holds whatever entered the main thread's window other than a result or a turn's output."""

    key: str
    position: int
    at: Time
    block: str
    item: str
    size: int
    text: str | None = None  # the start of a prompt
    tokens: int = 0  # where they are known and need no estimate from the size
    resets: bool = False  # a compaction
    keeps: Integers | None = None  # the positions that the compaction leaves in the window
    follows: int | None = None  # the position that a typed prompt goes on from
    offers: tuple[Offer, ...] | None = None  # the skills or connectors that it lists
    cleared_at: int | None = None  # the position at which it left the window
    remnant: bool | None = None  # it is what was left of something that was cut short

    enters: int = 0
    resends: int = 0


class QuotaRow(Struct, gc=False):
    """Holds a reading of one of the account's limits, kept when it differs from the last in its file."""

    at: Time
    window_minutes: int
    used_pct: float
    resets_at: Time | None


class SessionFacts(Struct, gc=False):
    """Holds the rows of one main transcript and its subagents'. `sid` joins them in the frames."""

    sid: int
    files: list[FileRow] = []
    sessions: list[SessionRow] = []  # one, or none
    beats: list[BeatRow] = []
    turns: list[TurnRow] = []
    calls: list[CallRow] = []
    touches: list[TouchRow] = []
    blocks: list[BlockRow] = []
    quotas: list[QuotaRow] = []


ROW_TYPES: dict[str, Any] = {
    "files": FileRow,
    "sessions": SessionRow,
    "beats": BeatRow,
    "turns": TurnRow,
    "calls": CallRow,
    "touches": TouchRow,
    "blocks": BlockRow,
    "quotas": QuotaRow,
}
FIELDS = {table: row.__struct_fields__ for table, row in ROW_TYPES.items()}


class EditRow(Struct, gc=False):
    """Holds what a call changed in one file, or a commit that it made. It is in no frame, export or query."""

    call: str
    at: Time
    thing: str | None = None  # as touches name it
    added: bytes = b""  # the lines' hashes, end to end
    removed: bytes = b""
    commit: str | None = None  # as git showed it, so mostly abbreviated


SessionEdit = tuple[int, str, str, int, str | None, bytes, bytes, str | None]  # a row, after its `sid` and `session`
