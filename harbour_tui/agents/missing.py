"""What a transcript tells of requests that it does not hold. Each goes with a response that it does hold."""

from typing import Literal, NamedTuple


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
