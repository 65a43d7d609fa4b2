"""The JSON that Claude Code gives its status line and its hooks, and takes back. Any field can be missing."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from harbour_tui.agents.claude_code.host.tail import read_transcript_end
from harbour_tui.agents.host_records import CachedPrompt, HookEvent, QuotaReading, SessionStatus
from harbour_tui.text.json_values import fields, text

_WINDOW_MINUTES = {"five_hour": 300, "seven_day": 10_080}
_LARGEST = 1e10  # as a time, in the year 2286


def status(raw: bytes) -> SessionStatus:
    payload = _parsed(raw)
    transcript, limits = text(payload.get("transcript_path")), fields(payload.get("rate_limits"))
    workspace, window = fields(payload.get("workspace")), fields(payload.get("context_window"))
    folders = (payload.get("cwd"), workspace.get("current_dir"), workspace.get("project_dir"))
    latest = read_transcript_end(transcript)
    usage = fields(window.get("current_usage"))
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    tokens = sum(_number(usage.get(name)) or 0 for name in inputs)
    return SessionStatus(
        text(payload.get("session_id")),
        transcript,
        tuple(filter(None, map(text, folders))),
        _number(fields(payload.get("cost")).get("total_cost_usd")),
        tokens or (None if "current_usage" in window else latest.window),
        _number(window.get("used_percentage")),
        _cache(payload, latest.cache),
        tuple(_limits(limits)),
        _number(fields(limits.get("spend_limit")).get("used_percentage")),
        latest,
    )


def event(raw: bytes, now: float) -> HookEvent | None:
    """Returns why a hook was run, or None if that is not ours to act on."""
    payload = _parsed(raw)
    transcript, folder = text(payload.get("transcript_path")), text(payload.get("cwd"))
    match payload.get("hook_event_name"), payload.get("source"):
        case "SessionEnd", _:
            return HookEvent("end", transcript, folder)
        case "SessionStart", "resume" | "fork":
            cache = _resumed_cache(payload, read_transcript_end(transcript).cache, now)
            return HookEvent("resume", transcript, folder, cache)
        case "SessionStart", "startup" | "clear":
            return HookEvent("start", transcript, folder, session=text(payload.get("session_id")))
    return None


def for_the_user(message: str) -> str:
    return json.dumps({"systemMessage": message})


def for_the_model(context: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})


def _parsed(raw: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return fields(json.loads(raw.decode(json.detect_encoding(raw), errors="replace")))
    return {}


def _number(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < _LARGEST else None


def _model(payload: dict[str, Any], seen: CachedPrompt | None) -> str:
    return text(payload.get("model")) or text(fields(payload.get("model")).get("id")) or (seen.model if seen else "")


def _limits(limits: dict[str, Any]) -> Iterator[QuotaReading]:
    for name, minutes in _WINDOW_MINUTES.items():
        window = fields(limits.get(name))
        if (used := _number(window.get("used_percentage"))) is not None and used < 1000:
            yield QuotaReading(minutes, used, _number(window.get("resets_at")) or None)


def _cache(payload: dict[str, Any], seen: CachedPrompt | None) -> CachedPrompt | None:
    """Returns the session's cache. Before version 2.1.251 only the transcript tells."""
    if not (cache := fields(payload.get("prompt_cache"))):
        return seen
    expires_at = _number(cache.get("expires_at"))
    if cache.get("caching_observed") is False or (expires_at is None and cache.get("warm") is not False):
        return None
    tokens, fast = _number(cache.get("recache_tokens_if_cold")), payload.get("fast_mode") is True
    return CachedPrompt(tokens, expires_at or 0, cache.get("ttl") == "1h", _model(payload, seen), fast)


def _resumed_cache(payload: dict[str, Any], seen: CachedPrompt | None, now: float) -> CachedPrompt | None:
    """Returns a resumed session's cache. Claude Code's own word on the size and the expiry comes first."""
    expired, tokens = payload.get("prompt_cache_likely_expired"), _number(payload.get("context_tokens"))
    if expired is False or not (seen or expired is True):
        return None
    cache = seen or CachedPrompt(None, now, False, "", False)
    expires_at = min(now, cache.expires_at) if expired is True else cache.expires_at
    estimate = _number(payload.get("estimated_cache_write_usd"))
    return cache._replace(
        tokens=tokens or cache.tokens, expires_at=expires_at, model=_model(payload, seen), own_estimate=estimate
    )
