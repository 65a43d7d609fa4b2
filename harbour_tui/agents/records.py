"""What a transcript says, in terms that hold for every agent. Times are microseconds since 1970, UTC."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

MAIN_THREAD = ""
UNKNOWN_MODEL = "unknown"
NEVER = 1 << 62  # later than any time or position
SHORT_CACHE, OPENAI_CACHE, LONG_CACHE = 300, 1800, 3600  # the seconds that a cache lasts
REUSED_ID_SEPARATOR = "#"  # in a key, between an id that its file has used before and the key of its line

# The first and last line read. A last of None runs to the end; a first of None means that the range is not known.
LineRange = tuple[int | None, int | None]
WHOLE_FILE: LineRange = (1, None)
UNKNOWN_LINES: LineRange = (None, None)

PromptKind = Literal["typed", "meta", "notice", "summary", "exit"]
AttachmentKind = Literal["hook", "queued", "memory", "file", "output", "reminder", "base"]
WordsKind = Literal["reply", "error", "prompt"]  # a prompt here was typed while the agent worked
Dialect = Literal["posix", "powershell"]
Reply = Literal["ended", "text"]  # it says that it has ended, or else its last block is text
CallStatus = Literal["ok", "failed", "refused"]
CallKind = Literal[
    "shell",
    "read",
    "edit",
    "search",  # in files' contents
    "list",  # of files' names
    "web",
    "subagent",
    "message",  # to another agent
    "plan",  # a to-do list, or plan mode
    "approval",  # of a plan, by the person
    "question",  # to the person, who must answer before the work goes on
    "skill",
    "connector",  # a tool of an MCP server
    "load-tools",
    "background",  # fetches the output of something that is still running
    "other",
]
# A response that is no step of a thread, and that no call launched. An attempt failed over to another model, and
# what is unshown is in a total but has no line. A run is the total of a log that shows no turns at all.
SideCall = Literal["advisor", "compaction", "attempt", "unshown", "cache-warm", "run"]
OWN_SIDE_CALLS = ("compaction", "cache-warm", "run")  # that a thread makes for itself, so that they are no subagents
# Where its counts come from, if not from a line of its own.
Basis = Literal["progress", "run total"]
# What may explain a cache rewrite, likeliest first. The API itself reports the first four.
REPORTED_HINTS = ("tools", "system", "model", "messages")
_OCCASIONS = ("plan", "skill", "interruption", "prompt", "notification")
CACHE_HINTS = (*REPORTED_HINTS, "shape", "effort", "version", "cleared", *_OCCASIONS)


class Origin(Struct, gc=False):
    """Says where a record stands.

    `position` is the line's time, nudged forward so that it rises with file order even where the clock steps back.
    Unlike a line number, it still orders rows after the file has been rewritten.
    """

    key: str
    thread: str
    position: int
    at: int
    active: int
    offset: int  # a hint for finding it again
    cwd: str
    branch: str
    number: int = 0  # of its line

    def part(self, name: object) -> "Origin":
        """Returns the origin of one of several records that come from the same line."""
        return replace(self, key=f"{self.key}:{name}")


class Response(Struct, gc=False):
    """Holds one API response, counted on its own and never as a running total. A later one with its key replaces it.

    The agent makes the key, which is the same in every copy of the response and in no other.
    """

    origin: Origin
    key: str
    model: str
    service_tier: str | None  # one of `settings.prices.SERVICE_TIERS`, or None at the standard rates
    input: int  # what was neither read from the cache nor written to it
    output: int  # with any reasoning
    cache_read: int
    cache_write: int
    cache_write_1h: int
    finished: bool
    cache_seconds: int | None = None  # how long what it wrote to the cache lasts
    side_call: SideCall | None = None
    region: str | None = None  # that it was confined to, at a higher price
    web_searches: int = 0
    unrecorded_output: int = 0  # an estimate, while it is unfinished
    basis: Basis | None = None
    skill: str | None = None
    cache_hint: str | None = None
    # If it took several steps, whose counts are added up: the last one's window, and the first one's cache read.
    window: int | None = None
    first_read: int | None = None
    recorded_cost: float | None = None  # in dollars, by the agent. It is the cost where the model has no rate.
    effort: str | None = None  # how hard the model was asked to think, in the agent's own word


class ToolUse(Struct, gc=False):
    """Holds a call. `tool` and `input` are the agent's own, and are only for showing and for a fleet's patterns."""

    origin: Origin
    key: str
    tool: str
    input: dict[str, Any]
    kind: CallKind
    command: str = ""  # of a shell
    paths: tuple[str, ...] = ()  # read or edited, as the call spelled them; for a shell, what it also patched
    lines: LineRange = WHOLE_FILE
    about: str = ""  # a pattern, a URL or a description, and never a file's contents
    connector: str = ""
    subagent_type: str = ""
    dialect: Dialect = "posix"
    revises: bool = False  # it replaces the call with its key, now that more is known of it


class ToolResult(Struct, gc=False):
    origin: Origin
    key: str
    text: str
    size: int  # in bytes
    status: CallStatus
    launched: str | None = None  # a subagent's thread, or what comes before the / in several
    web_searches: int = 0  # that its response's own count leaves out
    # Where the agent records what an edit changed: the lines of each file's hunks, each after its sign.
    diffs: dict[str, list[str]] | None = None  # by path, which is empty for the one that the call named


class Prompt(Struct, gc=False):
    """Holds user text. `typed` is what the person typed, without what the agent wrapped around it."""

    origin: Origin
    kind: PromptKind
    text: str
    typed: str
    skill: str | None = None  # whose text it is
    follows: int | None = None  # the position that it goes on from, which is an earlier one after a rewind


class ConversationText(Struct, gc=False):
    """Holds words that no row needs, from a transcript `with_messages`. A later one with its key replaces it."""

    origin: Origin
    key: str
    kind: WordsKind
    text: str


class Offer(NamedTuple):
    """Names a skill or a connector that the model is told of, and the bytes that takes."""

    kind: str
    size: int
    name: str  # as a call would spell it


class Attachment(Struct, gc=False):
    """Holds whatever else the agent put in the window. `fields` are its own, and are only for searching."""

    origin: Origin
    kind: AttachmentKind
    name: str
    size: int
    fields: dict[str, Any]
    text: str = ""  # a hook's output
    path: str = ""  # of a file
    offers: tuple[Offer, ...] = ()


class Compaction(Struct, gc=False):
    origin: Origin
    keeps: tuple[int, ...] = ()  # the positions that stay in the window


class Cleared(Struct, gc=False):
    """Names by their keys what leaves the window: calls' results, turns' output, prompts or attachments."""

    origin: Origin
    keys: tuple[str, ...]
    left: int = 0  # the bytes that stay in the place of each


class Images(Struct, gc=False):
    """Holds the images in an earlier result or prompt, by its key."""

    origin: Origin
    key: str
    tokens: int


class PullRequestLink(Struct, gc=False):
    origin: Origin
    repo: str  # owner/name
    number: int


class Quota(Struct, gc=False):
    """Says how much of one of the account's limits is used. All sessions read the same, so they never add up."""

    origin: Origin
    window_minutes: int
    used_pct: float
    resets_at: int | None


class OwnCost(NamedTuple):
    """Holds what the agent itself reckons that a session has spent on a model. It is only ever compared."""

    model: str
    cost: float


Record = (
    Response
    | ConversationText
    | ToolUse
    | ToolResult
    | Prompt
    | Attachment
    | Compaction
    | Cleared
    | Images
    | PullRequestLink
    | Quota
)


def side_thread(owner: str, key: str) -> str:
    """Returns the thread of a side call that `owner` made for itself. A subagent's is named below its own."""
    return key if owner == MAIN_THREAD else f"{owner}/{key}"


def sized_parts(sizes: Mapping[str, int], origin: Origin, kind: AttachmentKind = "base") -> list[Attachment]:
    """Returns an attachment for each named part of a system prompt or a list of tools."""
    return [Attachment(origin.part(name), kind, name, size, {}) for name, size in sizes.items()]


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


class UsageCounts(NamedTuple):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # the part of `cache_write` that lasts an hour
    web_searches: int = 0


class EstimatedUsage(NamedTuple):
    """Estimates what a subagent or a compaction is likely to have used. It counts only if its own lines are nowhere."""

    cause: Literal["subagent", "compaction"]
    response: str  # the key of the one that launched it, or came before it
    position: int  # of the line that tells of it
    model: str
    usage: UsageCounts
    thread: str = ""  # the subagent's, if the line names it
    call: str = ""  # the key of the call that launched the subagent


class OwnTotal(NamedTuple):
    """Holds all that the agent itself had counted at some point, by model."""

    response: str  # the key of the main thread's last before it
    started: int | None  # when it began to count
    models: dict[str, UsageCounts]
