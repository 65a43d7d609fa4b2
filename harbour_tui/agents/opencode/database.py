"""The sessions in opencode's database. Only the tables named here are read: others hold its secrets."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harbour_tui.agents.agent import FileStamp, SessionMember
from harbour_tui.agents.lines import Entry
from harbour_tui.agents.opencode.session_data import SAFE_ID, SessionData, root_of
from harbour_tui.text.files import size_and_time
from harbour_tui.text.json_lines import parse_line
from harbour_tui.text.json_values import text

if TYPE_CHECKING:
    from sqlite3 import Connection

_MAGIC = b"SQLite format 3\0"
_SESSIONS = ("session", "session_v2")  # 2.x copies the old rows into its own tables, and leaves them
_ROWS = ("message", "part", "session_message", "session_part")
_BYTES_A_ROW = 2000  # roughly, since measuring them would read them all
_BUSY_TIMEOUT_SECONDS = 0.1


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def members(path: str) -> list[SessionMember]:
    """Returns the sessions, each with the made-up path `database/id`."""
    parents: dict[str, str] = {}
    rows, latest, changes = Counter[str](), Counter[str](), Counter[str]()
    with _open_read_only(path) as database:
        tables = _tables(database)
        for table in (table for table in _SESSIONS if table in tables):
            for session, parent in database.execute(f"select id, parent_id from {table}"):
                if SAFE_ID.fullmatch(text(session)):
                    parents[session] = text(parent)
        for table in tables:
            # Going through a table in its own order is several times faster than going by an index.
            for session, number, last, total in database.execute(
                f"select {'id' if table in _SESSIONS else 'session_id'}, count(*), max(cast(time_updated as int)), "
                f"sum(time_updated % 1000000) from {table} not indexed group by 1"
            ):
                rows[session] += number
                latest[session] = max(latest[session], min(last or 0, 1 << 42))
                changes[session] += int(total or 0)
    found = []
    for session in parents:
        # The digits below a millisecond tell of a change to any row but the latest.
        mtime_ns = latest[session] * 1_000_000 + changes[session] % 1_000_000
        stamp = FileStamp(os.path.join(path, session), rows[session] * _BYTES_A_ROW, mtime_ns)
        root = root_of(session, parents)
        found.append(SessionMember(os.path.join(path, root), stamp, root == session))
    return found


def holds(path: str, session: str) -> bool:
    with _open_read_only(path) as database:
        return _info(database, _tables(database), session) is not None


def read(path: str, session: str) -> tuple[SessionData, bool]:
    """Returns the session, and whether it is a subagent of another that is there."""
    with _open_read_only(path) as database:
        tables = _tables(database)
        if (info := _info(database, tables, session)) is None:
            raise OSError("the database no longer has it")
        stored = SessionData(info)
        old = _old_messages(database, stored) if "message" in tables and "part" in tables else {}
        new = _new_messages(database, stored, "session_part" in tables) if "session_message" in tables else {}
        is_subagent = _info(database, tables, text(info["parentID"])) is not None
    # A copy has lost some of its counts, and the old row has not.
    stored.messages = [*old.values(), *(message for name, message in new.items() if name not in old)]
    if old and new:
        stored.messages.sort(key=lambda message: message["row_created"])
    return stored, is_subagent


def _tables(database: "Connection") -> list[str]:
    """Returns opencode's tables, or none for another program's database, which may well have a `session` table."""

    def columns(table: str) -> set[str]:
        return {row[1] for row in database.execute(f"pragma table_info({table})")}

    sessions = [table for table in _SESSIONS if {"parent_id", "directory", "time_updated"} <= columns(table)]
    rows = [table for table in _ROWS if {"session_id", "time_updated", "data"} <= columns(table)]
    return [*sessions, *rows] if sessions and rows else []


def _info(database: "Connection", tables: list[str], session: str) -> Entry | None:
    for table in (table for table in reversed(_SESSIONS) if table in tables):
        query = f"select parent_id, directory, title, version, time_created from {table} where id = ?"
        for parent, directory, title, version, created in database.execute(query, (session,)):
            named = {"id": session, "parentID": parent, "directory": directory, "title": title, "version": version}
            return named | {"time": {"created": created}}
    return None


def _rows(
    database: "Connection", stored: SessionData, columns: str, table: str, order: str
) -> Iterator[tuple[Any, ...]]:
    query = f"select cast(data as blob), {columns} from {table} where session_id = ? order by {order}"
    for data, *others in database.execute(query, (stored.info["id"],)):
        try:
            yield dict(parse_line(data or b"")), *others
        except (TypeError, ValueError):
            stored.damaged.append(f"a row of the table {table} is not a JSON object")


def _old_messages(database: "Connection", stored: SessionData) -> dict[str, Entry]:
    rows = _rows(database, stored, "id, cast(time_created as int)", "message", "time_created, id")
    messages = {name: data | {"id": name, "row_created": created or 0, "parts": []} for data, name, created in rows}
    for data, message in _rows(database, stored, "message_id", "part", "time_created, id"):
        if message in messages:
            messages[message]["parts"].append(data)
    return messages


def _new_messages(database: "Connection", stored: SessionData, has_parts: bool) -> dict[str, Entry]:
    rows = _rows(database, stored, "id, type, cast(time_created as int)", "session_message", "seq")
    messages = {name: data | {"id": name, "type": kind, "row_created": at or 0} for data, name, kind, at in rows}
    parts = _rows(database, stored, "message_id, type", "session_part", "ordinal") if has_parts else ()
    for data, message, kind in parts:
        if message in messages and not messages[message].get("content"):
            messages[message].setdefault("parts", []).append({"type": kind} | data)
    return messages


@contextmanager
def _open_read_only(path: str) -> Iterator["Connection"]:
    """Opens it without writing to it, holding up its writer or making a file beside it. Any failure is an OSError."""
    import sqlite3  # only for those who have a database

    try:
        with _connected(path) as database:
            database.text_factory = lambda value: value.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from error


@contextmanager
def _connected(path: str) -> Iterator["Connection"]:
    """Connects without making the log (-wal) or writing to its index (-shm), as plain read-only mode would."""
    import sqlite3

    before, log = size_and_time(path), size_and_time(f"{path}-wal")
    if log[0] and not os.path.exists(f"{path}-shm"):
        yield _private_copy(path, before, log)
        return
    at_rest = not log[0] and not size_and_time(f"{path}-journal")[0]
    address = f"{Path(path).absolute().as_uri()}?mode=ro&{'immutable' if at_rest else 'readonly_shm'}=1"
    with closing(sqlite3.connect(address, _BUSY_TIMEOUT_SECONDS, uri=True)) as database:
        database.execute("begin")  # so that all its tables are seen at one moment
        yield database
    if at_rest and size_and_time(path) != before:
        raise OSError(None, "it changed while it was being read")


@lru_cache(maxsize=1)
def _private_copy(path: str, *_sizes_and_times: tuple[int, int]) -> "Connection":
    """Returns a copy to read. SQLite cannot read a log that has lost its index without making another."""
    import shutil
    import sqlite3
    from tempfile import TemporaryDirectory

    private = sqlite3.connect("", check_same_thread=False)  # it has no name on disk, and goes with the process
    with TemporaryDirectory() as folder:
        copy = os.path.join(folder, "copy")
        for suffix in ("", "-wal"):
            shutil.copyfile(path + suffix, copy + suffix)
        with closing(sqlite3.connect(copy)) as database:
            database.backup(private)
    return private
