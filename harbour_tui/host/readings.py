"""The quota readings that the status line has seen: a file of JSON lines in the store, added to without a lock."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

# An account is known by the agent's config folder, which holds the folder of transcripts.
ACCOUNT = r"^(.+)[/\\](?:projects|sessions|archived_sessions)[/\\]"
SAME_RESET_SECONDS = 300  # a reset that is told as a time to wait moves a little from reading to reading
_TAIL_BYTES = 1 << 18
_LARGEST = 1e10


class Reading(NamedTuple):
    """Holds one reading of a quota. Its times are Unix seconds."""

    agent: str
    session: str
    transcript: str
    at: float
    window_minutes: int
    used_pct: float
    resets_at: float | None


def readings_path(store: Path) -> Path:
    return store / "quota.jsonl"


def keep(store: Path, readings: Sequence[Reading]) -> None:
    """Adds the readings that are new. An idle session repeats its last one each time that its line is drawn."""
    store.mkdir(0o700, parents=True, exist_ok=True)
    with open(readings_path(store), "a+b", buffering=0, opener=_for_owner) as file:
        tail = _tail(file)
        own = {json.dumps(reading.session).encode() for reading in readings}
        own_lines = b"\n".join(line for line in tail.splitlines() for one in own if one in line)
        known = set(map(_identity, parsed(own_lines)))
        if new := [reading for reading in readings if _identity(reading) not in known]:
            was_cut = tail[-1:] not in (b"", b"\n")
            file.write((b"\n" if was_cut else b"") + as_lines(new))


def highest(store: Path, reading: Reading) -> float:
    """Returns the most that any session has been told of this account's window. Use only rises within one."""
    if not reading.resets_at:
        return reading.used_pct
    try:
        with open(readings_path(store), "rb") as file:
            lines = _tail(file).splitlines()
    except OSError:
        return reading.used_pct
    # Only the lines of about that reset are parsed, to keep the status line quick.
    starts = tuple(b" %d" % ((reading.resets_at + step) // 1000) for step in (-SAME_RESET_SECONDS, SAME_RESET_SECONDS))
    same = (
        other.used_pct
        for other in parsed(b"\n".join(line for line in lines if line.startswith(starts, line.rfind(b" "))))
        if other.used_pct > reading.used_pct
        and abs((other.resets_at or 0) - reading.resets_at) <= SAME_RESET_SECONDS
        and _limit(other) == _limit(reading)
    )
    return max(same, default=reading.used_pct)


def kept(store: Path) -> list[Reading]:
    try:
        return list(parsed(readings_path(store).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return []


def parsed(content: bytes) -> Iterator[Reading]:
    """Yields the readings in these lines. A damaged line costs only itself."""
    for line in content.splitlines():
        with suppress(ValueError, TypeError, RecursionError):
            reading = Reading(*json.loads(line))
            numbers = (reading.at, reading.window_minutes, reading.used_pct, reading.resets_at or 0)
            is_valid = all(type(part) is str for part in reading[:3]) and type(reading.window_minutes) is int
            if is_valid and all(0 <= number < _LARGEST for number in numbers):
                yield reading


def _tail(file: BinaryIO) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return file.read()


def _limit(reading: Reading) -> tuple[object, ...]:
    account = re.match(ACCOUNT, reading.transcript)
    return reading.agent, account and account[1], reading.window_minutes


def _identity(reading: Reading) -> tuple[object, ...]:
    """Returns what tells readings apart. Each session's are kept, since they show which account it drew on."""
    return *_limit(reading), reading.session, reading.used_pct, reading.resets_at


def as_lines(readings: Sequence[Reading]) -> bytes:
    return "".join(f"{json.dumps(reading)}\n" for reading in readings).encode()


def _for_owner(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
