import json
import shutil

import polars as pl
import pytest
from filelock import FileLock

from harbour_tui.cli import hook_jobs
from harbour_tui.host import hook
from harbour_tui.host.last_run import last_problem
from harbour_tui.store.exports import MANIFEST
from harbour_tui.store.parquet import write_tables
from tests.host.given import NOW, about, line, status
from tests.loading import keep_lines, texts_in
from tests.privacy.conftest import git_repo
from tests.transcript import Transcript


def test_only_the_named_repos_leave_and_what_was_published_stays(team, projects, cli):
    shop = Transcript(projects, 1, cwd="/srv/shop").read_file("a.py").save()
    Transcript(projects, 2, cwd="/srv/diary").read_file("a.md").save()
    wanderer = Transcript(projects, 3, cwd="/srv/shop").read_file("a.py")
    wanderer.cwd = "/srv/diary"
    wanderer.read_file("a.md").save()
    team.join(repos="")
    assert team.end(shop) == {}
    assert '["diary", "shop"]' in cli("report", "usage").err
    team.join(repos="'Shop'")
    assert team.end() == {1: 1} and "diary" not in texts_in(team.folder)
    assert cli("report", "usage").err == ""
    team.join(repos="")
    assert team.end(shop.reply().save()) == {1: 1}


def test_a_repo_answers_to_its_remotes_name_and_a_namesake_does_not(team, projects, tmp_path, store):
    ours = git_repo(tmp_path / "work" / "clone", "git@example.com:acme/shop.git")
    mine = git_repo(tmp_path / "play" / "shop", "git@example.com:ann/shop.git")
    Transcript(projects, 1, cwd=str(ours)).read_file("a.py").save()
    Transcript(projects, 2, cwd=str(mine)).read_file("a.py").save()
    (notes := tmp_path / "notes" / "shop").mkdir(parents=True)
    Transcript(projects, 3, cwd=str(notes)).read_file("diary.md").bash("~/divorce.sh").save()
    team.join(repos="'shop'")
    assert team.end() == {} and "could be acme/shop or ann/shop" in last_problem(store)
    team.join(repos="'acme/shop'")
    assert team.end() == {1: 1}
    team.join()
    assert len(team.end()) == 3 and not any(word in texts_in(team.folder) for word in ("diary", "notes", "divorce"))


def test_two_machines_with_one_name_are_both_kept(team, tmp_path, monkeypatch):
    for number in (1, 2, 1):
        for name in ("CLAUDE_CONFIG_DIR", "XDG_DATA_HOME"):
            monkeypatch.setenv(name, str(tmp_path / str(number)))
        team.end(Transcript(tmp_path / str(number) / "projects", number).reply().save())
    assert team.has == {1: 1, 2: 1}


@pytest.mark.parametrize("fate", ["lost", "damaged", "newer"])
def test_the_export_outlives_the_store(fate, team, projects, store):
    expired, cut = (Transcript(projects, number).say("Go.").reply().reply().save() for number in (1, 2))
    line(status(cut))
    team.end(cut)
    expired.path.unlink()
    keep_lines(cut, slice(2))
    if fate == "lost":
        shutil.rmtree(store.parent)
    for path in store.glob("*/*/turns.parquet") if fate == "damaged" else ():
        path.write_bytes(b"")
    if fate == "newer":
        (store / "store.json").write_text('{"format": 99}')
    assert team.end(Transcript(projects, 3).reply().save()) == {1: 2, 2: 2, 3: 1}
    assert pl.read_parquet(team.folder / "ann" / "quotas.parquet")["used_pct"].to_list() == [42]


def test_a_damaged_export_is_replaced_only_if_that_loses_nothing(team, projects, store):
    first = Transcript(projects, 1).reply().save()
    team.end(first)
    (team.folder / "ann" / "calls.parquet").unlink()
    assert team.end(Transcript(projects, 2).reply().save()) == {1: 1, 2: 1}
    (team.folder / "ann" / "calls.parquet").unlink()
    first.path.unlink()
    shutil.rmtree(store)
    assert team.end() == {1: 1, 2: 1} and "is damaged" in last_problem(store)


def test_an_export_with_a_newer_releases_column_is_left_alone(team, projects, store):
    team.end(Transcript(projects, 1).reply().save())
    tables = {path.stem: pl.read_parquet(path).with_columns(later=1) for path in team.folder.glob("ann/*.parquet")}
    write_tables(team.folder / "ann" / MANIFEST, tables.items(), format=1, source="ann")
    assert team.end(Transcript(projects, 2).reply().save()) == {1: 1} and "newer" in last_problem(store)


def test_an_owner_whose_export_has_stopped_is_told_unasked(team, projects, cli):
    session = Transcript(projects).reply().save()
    team.folder.rmdir()
    team.end(session)
    started = hook.answer(json.dumps(about(session, hook_event_name="SessionStart", source="startup")).encode(), NOW)
    assert "does not exist" in json.loads(started)["systemMessage"]
    assert "team export stopped" in line(status(session)) and "does not exist" in cli("report", "usage").err
    team.folder.mkdir()
    team.end(session)
    assert "stopped" not in line(status(session))


def test_one_job_serves_the_sessions_that_end_together(team, tmp_path, store, monkeypatch):
    sessions = [Transcript(tmp_path / "elsewhere", number).reply().save() for number in range(1, 13)]
    store.mkdir(parents=True)
    with FileLock(store / "hook-queue-lock"):
        assert [team.end(session) for session in sessions[:-1]] == [{}] * 11
    served, serve = [], hook_jobs._store_queued
    monkeypatch.setattr(hook_jobs, "_store_queued", lambda waiting, store: served.append(serve(waiting, store)))
    assert (len(team.end(sessions[-1])), len(served), list((store / "hook-queue").iterdir())) == (12, 1, [])


@pytest.mark.parametrize("missing", [MANIFEST, "turns.parquet"])
def test_a_teammate_who_is_half_there_is_named_where_the_total_stands(missing, team, projects, cli, tmp_path):
    Transcript(projects).reply().save()
    for name in ("ann", "bob"):
        cli("export", team.folder / name, "--source", name)
    (team.folder / "bob" / missing).unlink()
    for words in (("summary",), ("summary", "--format", "md"), ("report", "usage"), ("screenshot", "spend")):
        assert "the export of bob" in cli(*words, team.folder).out


def test_with_no_text_only_names_in_git_repos_and_known_tickets_leave(team, projects):
    at_home = (
        Transcript(projects / "-home-ann", 1, cwd="/home/ann").say("About HIV-2").read_file("Documents/results.pdf")
    )
    at_home.cwd = "/home/ann/Documents/clinic"
    at_home.read_file("letter.md").save()
    Transcript(projects / "-home-ann-divorce", 2, cwd="/home/ann/divorce", branch="").read_file("assets.csv").save()
    Transcript(projects, 3, branch="ann/ent-7-tidy").say("ENT-7, unlike COV-19").read_file("tides.py").save()
    assert team.end() == {1: 2, 2: 1, 3: 1}
    texts = texts_in(team.folder)
    assert [
        word for word in ("HIV", "results.pdf", "Documents", "letter", "divorce", "assets", "COV") if word in texts
    ] == []
    assert "ENT-7" in texts and "app:tides.py" in texts
