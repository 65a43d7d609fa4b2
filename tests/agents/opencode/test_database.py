"""The database is another program's: it is followed while that writes, and is left exactly as it was found."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from harbour_tui.agents.registry import is_on_disk
from tests.agents.opencode.sessions import Session, connect, database_of, tokens, tool
from tests.engine.live.test_appends import refresh, started
from tests.loading import contents, loaded, session, spent


def one(name="a", used=1):
    return Session(name, used).say("Go.").read(used)


def as_it_stands(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


@contextmanager
def held_open(path, sql):
    """By another process, since the connections of one share their locks and their index."""
    script = "import sqlite3, sys; d = sqlite3.connect(sys.argv[1]); d.executescript(sys.argv[2]); print(); input()"
    command = [sys.executable, "-uc", script, path, sql]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield
        process.communicate(b"\n")


@pytest.mark.parametrize("mode", [0o755, 0o555])
@pytest.mark.parametrize("left_with", [(), ("-wal",), ("-wal", "-shm")])
def test_nothing_is_written_to_it_or_beside_it(root, tmp_path, left_with, mode):
    source = database_of(tmp_path / "source.db", one())
    with closing(connect(source)) as writer:
        one("b", 2).insert(writer)
        for suffix in ("", *left_with):
            shutil.copy(f"{source}{suffix}", root / f"opencode.db{suffix}")
    root.chmod(mode)
    before = as_it_stands(root)
    assert spent(loaded(root)) == (3 if left_with else 1)
    assert as_it_stands(root) == before


def test_it_is_read_and_left_alone_while_opencode_is_in_the_middle_of_a_write(root):
    path = database_of(root / "opencode.db", one())
    with held_open(path, "update session set title = 'Moon'; begin immediate; delete from message;"):
        before = as_it_stands(root)
        snapshot = loaded(root)
        assert as_it_stands(root) == before
    assert (spent(snapshot), snapshot.dataset.sessions["title"][0]) == (1, "Moon")


def test_only_the_tables_of_sessions_are_read(root, monkeypatch):
    database_of(root / "opencode.db", one())
    tables, plain_connect = set(), sqlite3.connect

    def watched(*args, **options):
        database = plain_connect(*args, **options)
        database.set_authorizer(lambda action, table, *_: (action == sqlite3.SQLITE_READ and tables.add(table)) or 0)
        return database

    monkeypatch.setattr(sqlite3, "connect", watched)
    loaded(root)
    assert tables == {"session", "session_v2", "message", "part", "session_message"}


@pytest.mark.parametrize("kept_as", ["database", "tree"])
def test_a_session_that_changes_in_place_ends_as_a_fresh_load(root, store, kept_as):
    running = one().reply(tokens(0, 0), tool("bash", {"command": "pytest"}, status="running"))
    with closing(connect(root / "opencode.db")) as writer:

        def save(session):
            return session.insert(writer) if kept_as == "database" else session.save_tree(root / "storage")

        save(running)
        loader = started(root, store)
        main_file = (root / "opencode.db").stat().st_mtime_ns
        running.messages[-1]["info"]["tokens"] = tokens(2)
        running.messages[-1]["parts"] = [tool("bash", {"command": "pytest"}, "All of them passed.")]
        running.now += 1
        for changed, total in ((running, 3), (Session("b", 9, running).say("Look.").read(4), 7)):
            save(changed)
            refresh(loader)
            assert spent(loader.snapshot()) == total
            assert contents(loader.snapshot()) == contents(loaded(root))
        assert (root / "opencode.db").stat().st_mtime_ns == main_file


def test_a_locked_database_is_named_loses_nothing_and_is_read_once_it_is_free(root, store):
    path = database_of(root / "opencode.db", one())
    session(root, 1, 8)
    loaded(root, store=store)
    database_of(path, one("b", 2))
    with held_open(path, "pragma journal_mode = delete; begin exclusive; delete from message;"):
        loader = started(root, store)
        snapshot = loader.snapshot()
        assert snapshot.notices == (f"Could not look in {path}: database is locked",)
        assert (spent(snapshot), snapshot.dataset.sessions["gone"].any()) == (9, False)
    refresh(loader)
    assert (spent(loader.snapshot()), loader.snapshot().notices) == (11, ())


def test_a_session_that_was_locked_as_it_was_read_is_tried_again(root, store):
    loader = started(root, store)
    path = database_of(root / "opencode.db", one())
    loader.scanner.update(loader.scanner.roots)
    with held_open(path, "pragma journal_mode = delete; begin exclusive; delete from message;"):
        loader.read_changed(loader.changes())
        loader.commit()
    assert loader.snapshot().files["problem"].to_list() == ["database is locked"]
    loader.read_changed(loader.changes())
    loader.commit()
    assert spent(loader.snapshot()) == 1


def test_damage_costs_only_what_it_touches_and_is_named(root, cli):
    (root / "opencode-beta.db").write_text("no database at all" * 100)
    export = one("b", 2).export(root / "cut.json")
    export.write_bytes(export.read_bytes()[:-20])
    with closing(connect(root / "opencode.db")) as database:
        one().read(4).insert(database)
        database.execute("update message set data = '{' where id like '%001'")
    assert spent(loaded(root)) == 4
    said = cli("report", "usage", root).err
    assert "opencode-beta.db: file is not a database" in said
    assert "cut.json" in said


def test_another_programs_database_and_an_empty_one_are_passed_over(root):
    with closing(sqlite3.connect(root / "shop.db")) as database:
        database.execute("create table session (id, cookie)")
    snapshot = loaded(root, database_of(root / "opencode.db"))
    assert (snapshot.notices, snapshot.files.height) == ((), 0)


def test_a_stored_session_is_gone_only_once_it_is_deleted(root, store, cli):
    path = database_of(root / "opencode.db", one())
    loaded(root, store=store)
    loader = started(root, store)
    assert (loader.snapshot().dataset.sessions["gone"].to_list(), is_on_disk(str(path / "ses_a"))) == ([False], True)
    with closing(connect(path)) as database:
        database.execute("delete from session")
    refresh(loader)
    assert (loader.snapshot().dataset.sessions["gone"].to_list(), is_on_disk(str(path / "ses_a"))) == ([True], False)
    assert cli("forget", path, "--yes").out.startswith("Forgot 1 session")
    assert loaded(root, store=store).dataset.sessions.is_empty()


def test_it_is_found_with_no_set_up(scratch_home, tmp_path, monkeypatch, cli):
    folder = scratch_home / "data" / "opencode"
    database_of(folder / "opencode.db", one())
    database_of(folder / "opencode-beta.db", one("b", 2))
    one("c", 4).save_tree(folder / "storage")
    monkeypatch.setenv("OPENCODE_DB", str(database_of(tmp_path / "elsewhere", one("d", 8))))
    assert set(cli("report", "sessions", "--format", "json").rows) >= {"ses_a", "ses_b", "ses_c", "ses_d"}
