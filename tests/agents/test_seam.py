"""An agent is one class and one registry entry. This one keeps many sessions in a database, with running totals."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import harbour_tui
from harbour_tui.agents.agent import Agent, FileStamp, SessionMember, Transcript
from harbour_tui.agents.records import MAIN_THREAD, Origin, Prompt, Response, ToolResult, ToolUse
from harbour_tui.agents.registry import AGENTS
from harbour_tui.text.json_lines import ReadCounts
from tests.loading import loaded, session, spent
from tests.transcript import START
from tests.transcript import Transcript as ClaudeTranscript


def query(path, sql, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql, values).fetchall()


class Rows(Transcript):
    title = "From a database"

    def __init__(self, path):
        super().__init__(ReadCounts())
        self._database, self.session_id = os.path.split(path)
        self._total, self.is_transcript = 0, True

    def can_resume(self):
        return True

    def batches(self):
        rows = query(self._database, "select total, file from steps where session = ?", self.session_id)
        for total, file in rows[self.counts.lines :]:
            self.counts.lines += 1
            self.clock.tick(START.timestamp() + 3600 + self.counts.lines)
            at, key = self.clock.at, f"{self.session_id}:{self.counts.lines}"
            asked, origin, answered = (Origin(key, MAIN_THREAD, at + n, at, 0, 0, "/srv/app", "main") for n in range(3))
            used, self._total = total - self._total, total
            yield [
                Prompt(asked, "typed", "Review TIDE-7.", "Review TIDE-7."),
                Response(origin, key, "claude-opus-5", None, used, 0, 0, 0, 0, True),
                ToolUse(origin, f"{key}:call", "peek", {}, "read", paths=(file,)),
                ToolResult(answered, f"{key}:call", "x", 1, "ok"),
            ]


class Ledger(Agent):
    name, title, own_folder = "ledger", "Ledger", ".ledger"

    def default_roots(self):
        return []

    def may_own(self, file_name):
        return file_name.endswith(".ledger")

    def members(self, file, named):
        counted = query(file.path, "select session, count(*) from steps group by session")
        paths = ((os.path.join(file.path, name), rows) for name, rows in counted)
        return [SessionMember(path, FileStamp(path, rows, 0), True) for path, rows in paths]

    def session_id(self, session_path, recorded=""):
        return recorded

    def open(self, path):
        return Rows(path)


@pytest.fixture
def database(root, monkeypatch):
    monkeypatch.setitem(AGENTS, Ledger.name, Ledger())
    query(path := root / "all.ledger", "create table steps (session, total, file)")
    query(path, "insert into steps values ('a', 1, 'tides.py'), ('a', 3, 'moon.py'), ('b', 4, 'sun.py')")
    return path


def test_its_sessions_are_counted_stored_and_kept(root, store, database):
    assert spent(loaded(root, store=store)) == 7
    query(database, "insert into steps values ('b', 12, 'sun.py')")
    query(database, "delete from steps where session = 'a'")
    snapshot = loaded(root, store=store)
    assert spent(snapshot) == 15
    assert sorted(snapshot.dataset.sessions.select("session", "agent_name", "gone").rows()) == [
        ("a", "ledger", True),
        ("b", "ledger", False),
    ]


def test_its_reads_repeat_another_agents(root, database):
    ClaudeTranscript(root).say("Fix TIDE-7.").read_file("tides.py").save()
    assert loaded(root).dataset.reads.filter("repeat")["thing"].to_list() == ["app:tides.py"]


def test_when_it_fails_it_costs_only_its_own_sessions(root, database):
    database.write_text("no database at all")
    session(root, 1, 8)
    snapshot = loaded(root)
    [notice] = snapshot.notices
    assert (spent(snapshot), str(database) in notice) == (8, True)


def test_nothing_outside_the_agents_folders_names_one_of_claude_codes_tools_or_lines():
    names = re.compile(
        r'"(?:Bash|Read|Edit|Write|Grep|Glob|Skill|Task|ToolSearch|toolUseResult|isMeta)"|mcp__|acompact'
    )
    package = Path(harbour_tui.__file__).parent
    outside = (file for file in package.rglob("*.py") if package / "agents" not in file.parent.parents)
    assert [file.name for file in outside if names.search(file.read_text(encoding="utf-8"))] == []
