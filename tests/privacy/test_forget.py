import shutil

import pytest

from tests.host.given import write_settings
from tests.loading import texts_in
from tests.transcript import Transcript


@pytest.fixture
def secret(team, projects):
    Transcript(projects, 2).reply().save()
    session = Transcript(projects, 1, cwd="/srv/clients/acme").say("Layoffs.").reply().save()
    assert team.end(session) == {1: 1, 2: 1}
    return session


def test_it_takes_the_sessions_that_ran_in_a_folder_and_they_never_come_back(secret, team, cli, projects, store):
    Transcript(projects, 3, cwd="/srv/clients/acme/site").say("Layoffs, not stored yet.").reply().save()
    assert cli("forget", "/srv/clients/acme", "--yes").out.startswith("Forgot 2 sessions")
    assert team.has == team.end(secret) == {2: 1} and "Layoffs" not in texts_in(store)
    shutil.rmtree(store)
    assert team.end(secret) == {2: 1}
    shutil.rmtree(store.parent)
    assert 1 not in team.end(secret)


def test_it_reaches_a_session_that_only_the_export_has(secret, team, cli, store):
    secret.path.unlink()
    shutil.rmtree(store.parent)
    assert (cli("forget", "--session", secret.id, "--yes").status, team.has) == (0, {2: 1})


@pytest.mark.parametrize("change", ["another file", "another name", "left the team"])
def test_it_reaches_the_export_whatever_the_settings_say_now(change, secret, team, cli, tmp_path):
    (tmp_path / "other.toml").write_text("")
    if change == "another name":
        team.join(name="ann-2")
    elif change == "left the team":
        write_settings("")
    config = ("--config", tmp_path / "other.toml") if change == "another file" else ()
    assert (cli("forget", "--session", secret.id, "--yes", *config).status, team.has) == (0, {2: 1})


@pytest.mark.parametrize("mount_point_stays", [False, True])
@pytest.mark.parametrize("next_time", ["forget", "hook"])
def test_it_says_what_it_could_not_reach_and_finishes_next_time(next_time, mount_point_stays, secret, team, cli):
    away = team.folder.rename(team.folder.with_name("away"))
    if mount_point_stays:
        team.folder.mkdir()
    outcome = cli("forget", "--session", secret.id, "--yes")
    assert (outcome.status, outcome.out, str(team.folder) in outcome.err) == (1, "", True)
    away.replace(team.folder)
    if next_time == "hook":
        team.end()
    else:
        assert cli("forget", "--session", secret.id, "--yes").status == 0
    assert team.has == {2: 1}


def test_export_leaves_it_out_unless_it_is_asked_for(secret, cli, tmp_path):
    cli("export", tmp_path / "out")
    cli("forget", "--session", secret.id, "--yes")
    assert "Left out 1 session" in cli("export", tmp_path / "out").err
    assert "Layoffs" not in texts_in(tmp_path / "out")
    cli("export", tmp_path / "asked", "--session", secret.id)
    assert "Layoffs" in texts_in(tmp_path / "asked")


def test_a_fork_does_not_bring_its_prompts_back_but_a_forks_parent_stays(secret, team, cli, projects, store):
    def fork(number, parent):
        copy = Transcript(projects, number, start=parent.now)
        copy.lines = list(parent.lines)
        return copy.say("Another way.").reply().save()

    team.join(more="text = true")
    public = Transcript(projects, 4).say("Public.").reply().save()
    for session in (secret, fork(5, public)):
        cli("forget", "--session", session.id, "--yes")
    fork(3, secret)
    secret.path.unlink()
    assert team.end() == {2: 1, 4: 1} and "Layoffs" not in texts_in(team.folder) + texts_in(store)


def test_it_holds_under_a_new_name_after_this_machines_lists_are_lost(secret, team, cli, store):
    cli("forget", "--session", secret.id, "--yes")
    shutil.rmtree(store.parent)
    team.join(name="bob")
    assert team.end() == {2: 1}


def test_the_hook_writes_nothing_to_an_empty_mount_point(secret, team):
    team.folder.rename(team.folder.with_name("away"))
    team.folder.mkdir()
    assert team.end() == {}
