"""A changed rule relabels stored sessions: from their transcripts, or else from what the store holds."""

import shutil
from pathlib import Path

import pytest

from harbour_tui.engine.demo import samples_folder
from harbour_tui.facts.relabel import relabel
from harbour_tui.fleets.schema import bundled_fleets
from tests.loading import loaded
from tests.reading import read
from tests.transcript import Transcript, session_id

YARD = r"""
[[fleets]]
name = "yard"
recognise.prompt = '\A\[yard\] '
role.prompt = '\A\[yard\] (?P<role>\w+)'
ticket.prompt = '(?P<ticket>JOB-\d+)'
commands = [{ program = "yard", match = 'submit', act = "dispatch" }]
"""
LABELS = ("fleet", "role", "ticket", "calls_to_productive", "turns")


@pytest.fixture
def labels(root, report, tmp_path):
    (tmp_path / "yard.toml").write_text(YARD)
    Transcript(root).say("[yard] welder on JOB-7").read_file("hull.py").bash("yard submit").reply().save()

    def under(rules):
        row = report("sessions", *(["--config", tmp_path / "yard.toml"] if rules == "yard" else []))[session_id(1)]
        return tuple(row[label] for label in LABELS)

    return under


@pytest.mark.parametrize("transcript", ["remains", "is gone"])
def test_a_new_fleet_relabels_a_stored_session(root, labels, transcript):
    assert labels("bundled")[::3] == ("plain", None)
    if transcript == "is gone":
        shutil.rmtree(root)
    assert labels("yard") == ("yard", "welder", "JOB-7", 1, 3)


def test_relabelling_from_records_is_done_once(root, labels, monkeypatch):
    labels("bundled")
    shutil.rmtree(root)
    relabelled = labels("yard")
    monkeypatch.setattr("harbour_tui.facts.relabel.relabel", None)
    assert labels("yard") == relabelled


def test_a_run_without_a_fleet_does_not_erase_its_labels(root, labels):
    before = labels("yard")
    shutil.rmtree(root)
    assert labels("bundled")[0] == "plain"
    assert labels("yard") == before


def test_the_same_rules_give_the_same_labels_from_records_as_from_transcripts():
    """Every upgrade relabels history, so this is what keeps its figures still."""
    frames = loaded(Path(samples_folder(), "projects")).dataset.frames
    sessions = frames.to_facts()
    for facts in sessions:
        relabel(facts, bundled_fleets())
    assert sessions == frames.to_facts()


def test_a_stored_powershell_call_and_a_long_ticket_write_keep_their_labels(tmp_path):
    t = Transcript(tmp_path, cwd="C:\\app").say("Go").call("PowerShell", {"command": "Get-Content lib\\a.cs"})
    facts = read(t.call("mcp__linear__create_issue", {"description": "x" * 500}))
    relabel(facts, bundled_fleets())
    assert [(call.program, call.acts) for call in facts.calls] == [
        ("Get-Content", ("read",)),
        ("linear", ("substantive-ticket-write", "ticket-write")),
    ]
    assert [touch.thing for touch in facts.touches] == ["app:lib/a.cs"]


def test_a_session_that_was_named_after_its_worktree_moves_to_the_repo(tmp_path):
    facts = read(Transcript(tmp_path, cwd="/src/app-worktrees/oslo", branch="tidy").say("Go").read_file("a.py"))
    session = facts.sessions[0]
    session.start_repo, session.ticket, facts.beats[0].ticket = "oslo", "oslo@tidy", "oslo@tidy"
    relabel(facts, bundled_fleets())
    assert (session.start_repo, session.ticket, facts.turns[0].ticket) == ("app", "app@tidy", "app@tidy")
