import json
import os
import shutil
import subprocess

import pytest

from harbour_tui.cli import hook_jobs
from harbour_tui.host import hook
from harbour_tui.host.readings import kept
from tests.host.given import HOUR, NOW, about, line, status, write_settings
from tests.transcript import Transcript


@pytest.fixture
def projects(scratch_home):
    return scratch_home / "claude" / "projects"


@pytest.fixture
def team(tmp_path, monkeypatch):
    (folder := tmp_path / "team").mkdir()
    folder.chmod(0o750)
    monkeypatch.setattr("socket.gethostname", lambda: "box")
    monkeypatch.setenv("LOGNAME", "user-a")
    write_settings(f"[team]\nfolder = '{folder}'\nrepos = 'app'\n[store]\nexclude = '/srv/private'")
    return folder


def answer(session, event, now=NOW, **more):
    return hook.answer(json.dumps(about(session, hook_event_name=event, **more)).encode(), now)


def sessions_in(cli, *paths):
    return cli("report", "sessions", *paths, "--format", "json").rows


def test_a_session_that_ends_outlives_its_transcript(projects, cli, monkeypatch):
    session, started, start = Transcript(projects).say("Go.").reply().save(), [], subprocess.Popen
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", os.path.dirname(os.path.dirname(os.path.dirname(hook.__file__))))
        patch.setattr("subprocess.Popen", lambda *args, **how: started.append(start(*args, **how)))
        assert answer(session, "SessionEnd") == ""
    assert started[0].wait() == 0
    session.path.unlink()
    assert session.id in sessions_in(cli)


def test_only_a_large_cold_session_is_warned_of(root):
    large = Transcript(root).reply(input=0, read=150_000, write_1h=50_000).save()
    told = json.loads(answer(large, "SessionStart", NOW + HOUR, source="resume"))
    assert list(told) == ["systemMessage"] and "200k tokens again, for about $2.00" in told["systemMessage"]
    assert answer(large, "SessionStart", source="resume") == ""
    assert answer(large, "SessionStart", NOW + HOUR, source="startup") == ""
    assert answer(Transcript(root, 2).reply(write=500).save(), "SessionStart", NOW + HOUR, source="resume") == ""


def test_pointers_are_for_the_branchs_ticket(projects, tmp_path, capsys):
    subprocess.run(["git", "init", "-q", "-b", "me/ent-7-tidy", tmp_path], check=True)
    session = Transcript(projects, branch="ENT-7").say("Go.").read_file("lib/tide.py").edit("lib/tide.py").save()
    hook_jobs.keep(str(session.path))
    hook_jobs.start(str(tmp_path), "s1")
    assert "- lib/tide.py" in capsys.readouterr().out


def test_two_homes_show_as_two_people_with_no_text(team, tmp_path, cli, monkeypatch):
    for number, user in enumerate(("user-a", "user-b"), 1):
        monkeypatch.setenv("LOGNAME", user)
        for name in ("CLAUDE_CONFIG_DIR", "XDG_DATA_HOME"):
            monkeypatch.setenv(name, str(tmp_path / user))
        session = Transcript(tmp_path / user / "projects", number, cwd="/home/dev/app").say("A secret.").reply().save()
        hook_jobs.keep(str(session.path))
    people = cli("report", "usage", team, "--by", "person", "--format", "json").rows
    assert set(people) == {"user-a@box", "user-b@box", "all"}
    assert "secret" not in str(sessions_in(cli, team))
    if os.name != "nt":
        assert {path.stat().st_mode & 0o777 for path in team.rglob("*")} == {0o750, 0o640}


def test_the_export_leaves_out_what_is_excluded_or_forgotten(team, projects, tmp_path, cli, store):
    elsewhere = Transcript(tmp_path / "other", 1).reply().save()
    hook_jobs.keep(str(elsewhere.path))
    session = Transcript(projects, 2).reply().save()
    Transcript(projects, 3, cwd="/srv/private/app").bash("ls").save()
    line(status(session))
    hook_jobs.keep(str(session.path))
    assert set(sessions_in(cli, team)) - {"all"} == {elsewhere.id, session.id}
    assert [row["used_pct"] for row in cli("report", "quota", team, "--format", "json").rows.values()] == [42]
    session.path.unlink()
    cli("forget", "--session", session.id, "--yes")
    assert set(sessions_in(cli, team)) - {"all"} == {elsewhere.id} and kept(store) == []


def test_forget_takes_the_readings_of_a_session_that_was_never_stored(root, cli, store):
    line(status(Transcript(root / "a", 1), 10))
    line(status(Transcript(root / "b", 2), 20))
    assert "1 unstored session" in cli("forget", root / "a", "--yes").out
    assert [reading.used_pct for reading in kept(store)] == [20]


def test_a_missing_team_folder_costs_only_the_export_and_doctor_says_so(team, projects, cli):
    shutil.rmtree(team)
    session = Transcript(projects).reply().save()
    hook_jobs.keep(str(session.path))
    session.path.unlink()
    assert session.id in sessions_in(cli) and not team.exists()
    assert "The team folder" in cli("doctor").out
