"""Estimates the requests that Claude Code tells of but may not have written down. docs/method.md has the method."""

import re
from typing import Any, NamedTuple

from harbour_tui.agents.agent import Transcript
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import (
    MAIN_THREAD,
    SHORT_CACHE,
    EstimatedUsage,
    Origin,
    OwnTotal,
    Response,
    ToolResult,
    ToolUse,
    UsageCounts,
    byte_size,
)
from harbour_tui.text.json_values import MOST_TOKENS, fields, text

NOTIFICATION = "<task-notification>"
_CALLS_A_TURN, _MEAN_WINDOW, _BYTES_A_TOKEN = 1.5, 0.6, 3
_MOST_CALLS = 100_000
_TASK, _CALL = (re.compile(rf"<{tag}>([\w-]{{1,100}})<") for tag in ("task-id", "tool-use-id"))
_AGENT = re.compile(r"^agentId: ([\w-]{1,100})", re.MULTILINE)
# It is written as tags or as `name: value` lines.
_SIZE = re.compile(r"(?s)<usage>\W{0,20}(?:total|subagent)_tokens\W{1,3}(\d{1,9})\b.{0,60}?tool_uses\W{1,3}(\d{1,5})\b")
_TOTALS = (
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
    "cacheCreationEphemeral1hInputTokens",
    "webSearchRequests",
)
# The versions from which Explore runs on its parent's model, and from which `haiku` means Haiku 5.5.
_EXPLORE_INHERITS, _NEWER_HAIKU = [2, 1, 198], [2, 1, 293]


class _Launch(NamedTuple):
    use: ToolUse
    response: Response
    model: str


class _SubagentRun(NamedTuple):
    window: int  # the subagent's last
    calls: int
    report_bytes: int
    lasts_an_hour: bool = False  # what it wrote to the cache


class MissingRequestEstimator:
    """Follows one file, and fills its transcript's `estimates` and `totals`."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._estimates = transcript, transcript.estimates
        self.latest: dict[str, Response] = {}  # by thread
        self._launches: dict[str, _Launch] = {}  # by the call's id, and by the subagent's
        self._compactions: dict[str, str] = {}  # by thread, the key of the one whose summary is to come

    def on_launch(self, name: str, use: ToolUse, response: Response) -> None:
        self._launches[name] = _Launch(use, response, _model_of(use, response.model, self._transcript.version))

    def on_result(self, name: str, result: ToolResult, details: Any) -> None:
        if not (launch := self._launches.get(name)):
            return
        details = fields(details)
        named = _AGENT.search(result.text)
        thread = result.launched or (named[1] if named else "")
        launch = self._launches[name] = launch._replace(model=text(details.get("resolvedModel")) or launch.model)
        if thread:
            self._launches[thread] = launch
        if window := _count_or_zero(details.get("totalTokens")):
            split = fields(fields(details.get("usage")).get("cache_creation"))
            lasts_an_hour = bool(split.get("ephemeral_1h_input_tokens"))
            run = _SubagentRun(window, _count_or_zero(details.get("totalToolUseCount")), result.size, lasts_an_hour)
            self._subagent(launch, thread, result.origin, run)
        elif reported := _run_in(result.text):
            self._subagent(launch, thread, result.origin, reported)

    def on_notification(self, content: str, origin: Origin) -> None:
        for notice in content.split(NOTIFICATION)[1:]:
            task, call = (found[1] if (found := tag.search(notice)) else "" for tag in (_TASK, _CALL))
            launch = self._launches.get(call) or self._launches.get(task)
            if launch and (run := _run_in(notice)):
                self._subagent(launch, task, origin, run)

    def _subagent(self, launch: _Launch, thread: str, origin: Origin, run: _SubagentRun) -> None:
        window, calls, report_bytes, lasts_an_hour = run
        # A workflow's tokens are the sum of many agents' windows, which no one request read.
        turns = 0 if launch.use.tool == "Workflow" else min(calls, _MOST_CALLS) / _CALLS_A_TURN
        read = round(_MEAN_WINDOW * window * turns)
        usage = UsageCounts(0, report_bytes // _BYTES_A_TOKEN, read, window, window if lasts_an_hour else 0)
        # One run can be told of several times, and a subagent that is resumed ends on another window.
        self._estimates.setdefault(
            f"{thread or launch.use.key}:{window}",
            EstimatedUsage(
                "subagent", launch.response.key, origin.position, launch.model, usage, thread, launch.use.key
            ),
        )

    def on_compaction(self, about: Entry, origin: Origin) -> None:
        if not (before := self.latest.get(origin.thread)):
            return
        given = _count_or_zero(about.get("preTokens") or about.get("pre_tokens"))
        window = given or before.window or before.input + before.cache_read + before.cache_write
        took = _count_or_zero(about.get("durationMs")) / 1e3
        is_cached = (origin.at - before.origin.at) / 1e6 - took <= (before.cache_seconds or SHORT_CACHE)
        usage = UsageCounts(cache_read=window) if is_cached else UsageCounts(input=window)
        if origin.key not in self._estimates:
            self._compactions[origin.thread] = origin.key
            self._estimates[origin.key] = EstimatedUsage("compaction", before.key, origin.position, before.model, usage)

    def on_summary(self, summary: str, origin: Origin) -> None:
        if key := self._compactions.pop(origin.thread, None):
            estimate = self._estimates[key]
            usage = estimate.usage._replace(output=byte_size(summary) // _BYTES_A_TOKEN)
            self._estimates[key] = estimate._replace(usage=usage)

    def on_cost_state(self, entry: Entry) -> None:
        models = {
            model: UsageCounts(*(_count_or_zero(used.get(name)) for name in _TOTALS))
            for model, used in entry["modelUsage"].items()
            if type(used) is dict
        }
        tokens, started = sum(map(sum, models.values())), entry.get("startTime")
        if tokens and (last := self.latest.get(MAIN_THREAD)):
            total = OwnTotal(last.key, started * 1000 if type(started) is int else None, models)
            self._transcript.totals.setdefault(f"{last.key}:{tokens}", total)


def _run_in(report: str) -> _SubagentRun | None:
    sizes = _SIZE.findall(report)
    return _SubagentRun(int(sizes[-1][0]), int(sizes[-1][1]), byte_size(report)) if sizes else None


def _count_or_zero(value: Any) -> int:
    """Returns 0 for what is no count, since a bad figure here must not cost the rest of its line."""
    return value if type(value) is int and 0 < value < MOST_TOKENS else 0


def _model_of(launch: ToolUse, parent: str, version: str) -> str:
    """Returns the likeliest model. One that a subagent's own definition names is in no transcript."""
    release = [int(part) for part in re.findall(r"\d{1,9}", version)]
    is_older = release < _EXPLORE_INHERITS
    is_small = launch.subagent_type == "claude-code-guide" or (launch.subagent_type == "Explore" and is_older)
    asked = text(launch.input.get("model")) or ("haiku" if is_small else "")
    if asked.startswith("claude-"):
        return asked[:100]
    if asked in parent or "claude" not in parent:
        return parent
    if asked == "haiku":
        return "claude-haiku-4-5" if release < _NEWER_HAIKU else "claude-haiku-5-5"
    if asked in ("sonnet", "opus"):
        return f"claude-{asked}-4-5" if is_older else f"claude-{asked}-5"
    return parent
