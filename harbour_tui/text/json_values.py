"""Takes values out of a line's JSON, whatever a writer put there."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
MOST_TOKENS = 1 << 40
_MOST_DOLLARS = 1e9
_from_iso = datetime.fromisoformat


def text(value: Any) -> str:
    return value if type(value) is str else ""


def texts(value: Any) -> list[str]:
    return [text(item) for item in value] if type(value) is list else []


def count(value: Any) -> int:
    """Returns a token count, with null as 0. Anything else raises ValueError, which costs its line."""
    if type(value) is int and 0 <= value < MOST_TOKENS:
        return value
    if value is None:
        return 0
    try:
        if 0 <= (number := float(value)) < MOST_TOKENS:
            return int(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("a token count is not a whole number")


def dollars(value: Any) -> float | None:
    """Returns a cost, or None for what cannot be one and for the 0 that a subscription records."""
    return float(value) if type(value) in (int, float) and 0 < value < _MOST_DOLLARS else None


def microseconds(value: Any) -> int | None:
    """Parses an ISO 8601 time (UTC unless it says otherwise), or a Unix time in any usual unit."""
    try:
        since = _from_iso(value) - _EPOCH
        return (since.days * 86_400 + since.seconds) * 1_000_000 + since.microseconds
    except (TypeError, ValueError):
        return _other_spelling(value)


def _other_spelling(value: Any) -> int | None:
    try:
        number = float(value)
        scale = 1e6 if number < 1e11 else 1e3 if number < 1e14 else 1 if number < 1e17 else 1e-3
        return round(number * scale)
    except (TypeError, ValueError, OverflowError):
        pass
    try:
        spelled = text(value).strip().upper().replace("/", "-").removesuffix("UTC").removesuffix("GMT").strip()
        moment = datetime.fromisoformat(spelled)
    except ValueError:
        return None
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def content_text(content: Any) -> str:
    """Returns the text of a message or a tool result. Images and other base64 are left out."""
    if type(content) is str:
        return content
    if type(content) is not list:
        return ""
    return "\n".join(
        block if isinstance(block, str) else text(block.get("text"))
        for block in content
        if type(block) is str or (type(block) is dict and block.get("type") == "text")
    )


def without_base64(value: Any) -> Any:
    if type(value) is list:
        return [without_base64(item) for item in value]
    if type(value) is not dict:
        return value
    encoded = "data" if value.get("type") == "base64" else "base64"
    return {key: without_base64(item) for key, item in value.items() if key != encoded}


def fields(value: Any) -> dict[str, Any]:
    return value if type(value) is dict else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def line_number(value: Any) -> int:
    """Returns a line number, or 0 for what cannot be one."""
    written = str(value) if type(value) in (int, str) else ""
    return int(written) if written.isdecimal() and len(written) < 10 else 0
