"""Makes responses of usage lines, and quota readings of rate limits."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from harbour_tui.agents.lines import Entry, LineTranscript
from harbour_tui.agents.records import OPENAI_CACHE, UNKNOWN_MODEL, Origin, Quota, Response, side_thread
from harbour_tui.settings.prices import service_tier_named
from harbour_tui.text.json_values import count, microseconds, text

_SAME_RESET = 120_000_000  # a reset is worked out afresh for each reading, so it wavers
_LATEST_RESET = 4_102_444_800_000_000


def token_counts(usage: Entry) -> tuple[int, int, int, int]:
    """Returns the uncached input, the output, the cache read and the cache write."""
    sent, output = count(usage.get("input_tokens")), count(usage.get("output_tokens"))
    read, written = count(usage.get("cached_input_tokens")), count(usage.get("cache_write_input_tokens"))
    return max(0, sent - read - written), output, read, written


class UsageTracker:
    """Makes responses. A usage comes after all that its response wrote, so it is placed at the first item."""

    def __init__(self, transcript: LineTranscript) -> None:
        self._transcript = transcript
        self.model = UNKNOWN_MODEL
        self.effort: str | None = None
        self._tier: str | None = None
        self.hint: str | None = None
        self.opening: Origin | None = None
        self.calls = self.searches = 0  # of the open response
        self._total: Any = None
        self._recorded: set[str] = set()
        self._without_calls: Response | None = None  # the task's latest response, if it made no call

    def end_task(self) -> None:
        self.opening = self._without_calls = None
        self.calls = self.searches = 0

    def set_up(self, settings: Entry) -> None:
        self.model = text(settings.get("model")) or self.model
        if "service_tier" in settings:
            self._tier = service_tier_named(settings["service_tier"])
        effort = text(settings.get("effort") or settings.get("reasoning_effort"))
        if effort and self.effort and effort != self.effort:
            self.hint = "effort"
        self.effort = effort or self.effort

    def note_copied(self, info: Entry) -> None:
        """Keeps a copy's total, since its last event is sent again."""
        self._total = info.get("total_token_usage")

    def on_token_count(self, info: Entry, origin: Origin) -> None:
        """Adds a turn if the total has moved. The event is sent again whenever anything in it changes."""
        total, last = info.get("total_token_usage"), info.get("last_token_usage")
        if self._recorded or not last:
            return
        before, self._total = self._total, total
        is_inherited = before is None and self.opening is None and total not in (last, None)
        self._add(last, origin.key, self.model, origin, is_new=(total is None or total != before) and not is_inherited)

    def on_usage_record(self, record: Entry, origin: Origin, thread: str) -> None:
        name = text(record.get("response_id"))
        key = f"{text(record.get('thread_id')) or thread}:{name}" if name else origin.key
        self._add(record["usage"], key, text(record.get("model")) or self.model, origin, key not in self._recorded)
        self._recorded.add(key)

    def _add(self, usage: Entry, key: str, model: str, origin: Origin, is_new: bool) -> None:
        fresh, output, read, written = token_counts(usage)
        self._transcript.count_usage_line(fresh + read + written + output)
        if not is_new or not (fresh or output or read or written):
            return
        response = Response(self.opening or origin, key, model, self._tier, fresh, output, read, written, 0, True)
        response.cache_seconds = OPENAI_CACHE if written else None
        response.web_searches, response.cache_hint, response.effort = self.searches, self.hint, self.effort
        self._transcript.batch.append(response)
        self._without_calls = None if self.calls else response
        self.opening = self.hint = None
        self.calls = self.searches = 0

    def compacted(self) -> None:
        """Marks as the compaction a last response that neither called a tool nor ended its task."""
        if summary := self._without_calls:
            origin = replace(summary.origin, thread=side_thread(summary.origin.thread, f"{summary.key}:compaction"))
            self._transcript.batch.append(replace(summary, origin=origin, side_call="compaction"))
        self.end_task()


class QuotaTracker:
    """Gives the account's limits, each time that a reading changes."""

    def __init__(self) -> None:
        self._limits: Entry = {}
        self._readings: dict[int, Quota] = {}

    def changed(self, limits: Entry, origin: Origin) -> Iterator[Quota]:
        # Some models have limits of their own, which say nothing of the plan's.
        if limits == self._limits or limits.get("limit_id") not in (None, "codex"):
            return
        self._limits = limits
        for window in (limits.get("primary"), limits.get("secondary")):
            if type(window) is dict and (now := _reading(window, origin)):
                last = self._readings.get(now.window_minutes)
                moved = last and abs((now.resets_at or 0) - (last.resets_at or 0)) > _SAME_RESET
                if last is None or last.used_pct != now.used_pct or (moved and now.used_pct):
                    self._readings[now.window_minutes] = now
                    yield now


def _reading(window: Entry, origin: Origin) -> Quota | None:
    minutes, used, left = window.get("window_minutes"), window.get("used_percent"), window.get("resets_in_seconds")
    if type(minutes) is not int or not 0 < minutes < 1 << 31 or not isinstance(used, int | float):
        return None
    resets = origin.at + left * 1_000_000 if type(left) is int else microseconds(window.get("resets_at"))
    return Quota(origin, minutes, float(used), resets if resets and 0 < resets < _LATEST_RESET else None)
