"""The JSON that Claude Code gives its status line and its hooks, and takes back. Any field can be missing."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from harbour_tui.agents.claude_code.tail import recent
from harbour_tui.agents.host_records import CachedPrompt, HookEvent, QuotaReading, SessionStatus
from harbour_tui.text.json_values import fields, text

_WINDOW_MINUTES = {"five_hour": 300, "seven_day": 10_080}
_LARGEST = 1e10  # as a time, in the year 2286


def status(given: bytes) -> SessionStatus:
    told = _parsed(given)
    transcript, limits = text(told.get("transcript_path")), fields(told.get("rate_limits"))
    workspace, window, latest = fields(told.get("workspace")), fields(told.get("context_window")), recent(transcript)
    usage = fields(window.get("current_usage"))
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    tokens = sum(_number(usage.get(name)) or 0 for name in inputs)
    return SessionStatus(
        text(told.get("session_id")),
        transcript,
        tuple(filter(None, map(text, (told.get("cwd"), workspace.get("current_dir"), workspace.get("project_dir"))))),
        _number(fields(told.get("cost")).get("total_cost_usd")),
        tokens or (None if "current_usage" in window else latest.window),
        _number(window.get("used_percentage")),
        _cache(told, latest.cache),
        tuple(_limits(limits)),
        _number(fields(limits.get("spend_limit")).get("used_percentage")),
        latest,
    )


def event(given: bytes, now: float) -> HookEvent | None:
    """None for one that is not ours to act on."""
    told = _parsed(given)
    transcript, folder = text(told.get("transcript_path")), text(told.get("cwd"))
    match told.get("hook_event_name"), told.get("source"):
        case "SessionEnd", _:
            return HookEvent("end", transcript, folder)
        case "SessionStart", "resume" | "fork":
            return HookEvent("resume", transcript, folder, _resumed_cache(told, recent(transcript).cache, now))
        case "SessionStart", "startup" | "clear":
            return HookEvent("start", transcript, folder, session=text(told.get("session_id")))
    return None


def for_the_user(message: str) -> str:
    return json.dumps({"systemMessage": message})


def for_the_model(context: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})


def _parsed(given: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return fields(json.loads(given.decode(json.detect_encoding(given), errors="replace")))
    return {}


def _number(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < _LARGEST else None


def _model(told: dict[str, Any], seen: CachedPrompt | None) -> str:
    return text(told.get("model")) or text(fields(told.get("model")).get("id")) or (seen.model if seen else "")


def _limits(limits: dict[str, Any]) -> Iterator[QuotaReading]:
    for name, minutes in _WINDOW_MINUTES.items():
        window = fields(limits.get(name))
        if (used := _number(window.get("used_percentage"))) is not None and used < 1000:
            yield QuotaReading(minutes, used, _number(window.get("resets_at")) or None)


def _cache(told: dict[str, Any], seen: CachedPrompt | None) -> CachedPrompt | None:
    """Before version 2.1.251 only the transcript tells."""
    if not (cache := fields(told.get("prompt_cache"))):
        return seen
    expires_at = _number(cache.get("expires_at"))
    if cache.get("caching_observed") is False or (expires_at is None and cache.get("warm") is not False):
        return None
    tokens, fast = _number(cache.get("recache_tokens_if_cold")), told.get("fast_mode") is True
    return CachedPrompt(tokens, expires_at or 0, cache.get("ttl") == "1h", _model(told, seen), fast)


def _resumed_cache(told: dict[str, Any], seen: CachedPrompt | None, now: float) -> CachedPrompt | None:
    """Claude Code's own word on the size and the expiry comes first."""
    expired, tokens = told.get("prompt_cache_likely_expired"), _number(told.get("context_tokens"))
    if expired is False or not (seen or expired is True):
        return None
    cache = seen or CachedPrompt(None, now, False, "", False)
    expires_at = min(now, cache.expires_at) if expired is True else cache.expires_at
    estimate = _number(told.get("estimated_cache_write_usd"))
    return cache._replace(
        tokens=tokens or cache.tokens, expires_at=expires_at, model=_model(told, seen), own_estimate=estimate
    )
