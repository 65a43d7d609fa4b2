"""Splits the `usage` of a tool's result, which adds up the requests that the tool made, among its subagents."""

from typing import NamedTuple

from harbour_tui.agents.lines import Entry
from harbour_tui.agents.pi.layout import thread_of
from harbour_tui.agents.records import UNKNOWN_MODEL
from harbour_tui.text.json_values import count, dollars, fields, objects, text

_COUNTS = ("input", "output", "cacheRead", "cacheWrite")


class UsageShare(NamedTuple):
    thread: str  # of the subagent whose own file holds the same requests, or empty
    counts: tuple[int, ...]
    cost: float
    model: str = UNKNOWN_MODEL  # that the subagent was asked to use


def child_threads(result: Entry) -> list[str]:
    return [thread_of(child["sessionFile"]) for child in _children(result)]


def shares(result: Entry) -> list[UsageShare]:
    """Returns a share for each subagent that has a file, and then whatever the total has beyond those."""
    total, children = _share("", result), _children(result)
    if not any(total.counts):
        return []
    named = [_share(thread_of(child["sessionFile"]), child) for child in children]
    counts = tuple(max(0, whole - sum(share.counts[i] for share in named)) for i, whole in enumerate(total.counts))
    unsized = next((share.thread for share in named if not any(share.counts)), "")
    rest = UsageShare(unsized, counts, max(0, total.cost - sum(share.cost for share in named)))
    return [share for share in (*named, rest) if any(share.counts)]


def _children(result: Entry) -> list[Entry]:
    """Returns the subagents that a launch lists, or those of the background runs that a wait lists."""
    details = fields(result.get("details"))
    runs = (details, *objects(details.get("completions")))
    listed = (child for run in runs for child in objects(run.get("results")) or [run])
    return [child for child in listed if text(child.get("sessionFile"))]


def _share(thread: str, holder: Entry) -> UsageShare:
    usage = fields(holder.get("usage"))
    cost = fields(usage.get("cost")).get("total", usage.get("cost"))
    counts = tuple(count(usage.get(name)) for name in _COUNTS)
    return UsageShare(thread, counts, dollars(cost) or 0, text(holder.get("model")) or UNKNOWN_MODEL)
