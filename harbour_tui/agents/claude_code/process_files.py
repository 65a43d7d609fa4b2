"""The file that each running Claude Code keeps in `sessions/`. It is not documented, so any field may be absent."""

import os
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from harbour_tui.agents.processes import Process, ProcessFileProblem, ProcessStatus, WaitReason
from harbour_tui.text.json_lines import read_object
from harbour_tui.text.json_values import text

_NAME = re.compile(r"([1-9][0-9]{0,8})\.json")  # the keys that lie beside these are never opened
_MOST_BYTES = 1 << 16
_STATUSES: dict[str, ProcessStatus] = {"busy": "busy", "idle": "idle", "waiting": "waiting"}
_WAITS: dict[str, WaitReason] = {"permission prompt": "permission", "input needed": "question", "dialog open": "dialog"}
_EARLIEST_MS, _LATEST_MS = 1.5e12, 4e12


def read_process(path: str) -> Process | ProcessFileProblem | None:
    if not (named := _NAME.fullmatch(os.path.basename(path))):
        return None
    try:
        values = read_object(path) if os.path.getsize(path) <= _MOST_BYTES else {}
    except (OSError, RecursionError):
        return ProcessFileProblem.DAMAGED
    session, pid = text(values.get("sessionId")), int(named[1])
    if not (session and session.isprintable()) or values.get("pid", pid) != pid:
        return ProcessFileProblem.DAMAGED
    if not _is_ours(values.get("pidDomain")):
        return ProcessFileProblem.FOREIGN
    status, waits_for = _STATUSES.get(text(values.get("status"))), _WAITS.get(text(values.get("waitingFor")))
    return Process(
        session,
        pid,
        "idle" if (status, waits_for) == ("waiting", "dialog") else status,
        waits_for,
        _time(values.get("statusUpdatedAt")),
        text(values.get("tmux")) or None,
        started=_time(values.get("startedAt")),
        start_ticks=ticks if (ticks := text(values.get("procStart"))).isdecimal() else None,
        path=path,
    )


def _time(milliseconds: Any) -> datetime | None:
    is_time = type(milliseconds) in (int, float) and _EARLIEST_MS < milliseconds < _LATEST_MS
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if is_time else None


def _is_ours(domain: Any) -> bool:
    """Returns whether a pid of that domain means the same process here."""
    if domain is None:
        return True
    return domain == _linux_domain() if sys.platform == "linux" else text(domain).partition(":")[0] == sys.platform


@cache
def _linux_domain() -> str:
    machine = namespace = ""
    with suppress(OSError, ValueError):
        machine = Path("/etc/machine-id").read_text(encoding="ascii").strip()
    with suppress(OSError):
        namespace = os.readlink("/proc/self/ns/pid")
    return f"linux:{machine}:{namespace}"
