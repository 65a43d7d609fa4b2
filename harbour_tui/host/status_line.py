"""The line that an agent shows below its prompt."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from harbour_tui.agents import hosts
from harbour_tui.agents.host_records import QuotaReading, SessionStatus
from harbour_tui.host import readings
from harbour_tui.host.alert import alerts
from harbour_tui.host.cache_and_quota import rewrite_cost, time_of_day, window_name
from harbour_tui.host.last_run import last_problem
from harbour_tui.host.user_settings import user_settings
from harbour_tui.settings.locations import default_store_path
from harbour_tui.settings.model import Settings
from harbour_tui.text.numbers import dollars, pct, short

_MARGIN = 4  # that the agent leaves around the line
_BETWEEN = " · "
_YELLOW, _PLAIN = "\x1b[33m", "\x1b[0m"


class _Piece(NamedTuple):
    text: str
    priority: int  # the lowest go first as the line narrows
    continues: bool = False  # the piece before it, which has a higher priority


def answer(given: bytes, now: float) -> str:
    status, settings = hosts.messages.status(given), user_settings()
    status = status._replace(limits=tuple(one for one in status.limits if not one.resets_at or one.resets_at > now))
    if settings:
        with suppress(OSError, ValueError):
            _keep_readings(status, settings, now)
    status = status._replace(limits=tuple(_at_highest(status, now)))
    alert = next(alerts(status, settings, now), None) if settings else "bad settings: run harbour-tui doctor"
    if not alert and settings and settings.team.folder and last_problem(default_store_path()):
        alert = "team export stopped: run harbour-tui doctor"
    columns = os.environ.get("COLUMNS", "").strip()
    width = max(1, int(columns) - _MARGIN) if columns.isdecimal() and int(columns) else None
    pieces = list(_pieces(status, settings or Settings(), now))
    line = _fitted([*pieces, _Piece(f"! {alert}", 8)] if alert else pieces, width)
    calm, mark, urgent = line.partition("! ")
    return f"{calm}{_YELLOW}{mark}{urgent}{_PLAIN}" if mark and not os.environ.get("NO_COLOR") else line


def _keep_readings(status: SessionStatus, settings: Settings, now: float) -> None:
    places = (status.transcript, *status.folders)
    if not status.limits or any(rule.matches(place) for rule in settings.store.exclude for place in places):
        return
    readings.keep(default_store_path(), [_reading(status, limit, now) for limit in status.limits])


def _at_highest(status: SessionStatus, now: float) -> Iterator[QuotaReading]:
    """Yields each limit at its highest reading, since an idle session goes on being told what it last heard."""
    for limit in status.limits:
        yield limit._replace(used_pct=readings.highest(default_store_path(), _reading(status, limit, now)))


def _reading(status: SessionStatus, limit: QuotaReading, now: float) -> readings.Reading:
    """Dates a reading by the last response, which it came with, unless the transcript does not have that yet."""
    replied, began = status.recent.replied_at or 0, (limit.resets_at or now) - limit.window_minutes * 60
    at = replied if began <= replied <= now else now
    return readings.Reading(hosts.NAME, status.session, status.transcript, round(at, 3), *limit)


def _pieces(status: SessionStatus, settings: Settings, now: float) -> Iterator[_Piece]:
    if status.cost is not None:
        yield _Piece(dollars(status.cost), 9)
        yield _Piece("at list price", 0, continues=True)
    share = None if status.window_pct is None else pct(status.window_pct)
    if status.window or share:
        yield _Piece(f"window {short(status.window) if status.window else share}", 5)
    if status.window and share:
        yield _Piece(f"({share})", 2, continues=True)
    if cache := status.cache:
        is_warm = cache.expires_at > now
        yield _Piece(f"cache until {time_of_day(cache.expires_at, now)}" if is_warm else "cache expired", 4)
        if cost := rewrite_cost(cache, settings, now):
            yield _Piece(f"({'then' if is_warm else 'next turn'} {dollars(cost)})", 3, continues=True)
    fullest = max(status.limits, key=lambda limit: limit.used_pct, default=None)
    for limit in status.limits:
        yield _Piece(f"{window_name(limit.window_minutes)} {pct(limit.used_pct)}", 7 if limit is fullest else 6)
        yield _Piece("used", 2, continues=True)
        if limit.resets_at:
            yield _Piece(f"(resets {time_of_day(limit.resets_at, now)})", 1 if limit is fullest else 0, continues=True)
    if status.spend_limit_pct is not None:
        yield _Piece(f"spend limit {pct(status.spend_limit_pct)} used", 6)


def _fitted(pieces: list[_Piece], width: int | None) -> str:
    from rich.cells import cell_len, set_cell_size

    for least in range(9):
        shown = (piece for piece in pieces if piece.priority >= least)
        line = "".join((" " if piece.continues else _BETWEEN) + piece.text for piece in shown).removeprefix(_BETWEEN)
        if width is None or cell_len(line) <= width:
            return line
    return set_cell_size(line, (width or 1) - 1) + "…"
