import shutil
import subprocess

import pytest

from tests.host.given import write_settings
from tests.loading import texts_in
from tests.privacy.conftest import git_repo
from tests.transcript import Transcript


@pytest.fixture
def kept(cli, projects, tmp_path, scratch_home):
    """All that the store and an export hold, beside one session that is not excluded."""
    Transcript(projects, 9).say("Public work.").reply().save()

    def run(*args):
        outcome = cli("export", tmp_path / "out", *args)
        assert outcome.status == 0, outcome.err
        texts = texts_in(tmp_path / "out") + texts_in(scratch_home / "data")
        assert texts.count("Public work") >= 2
        return texts

    return run


@pytest.mark.parametrize(
    "rule",
    ["~/clients/*", "$HOME/clients", "${HOME}/clients/", "~/clients ", " ~/Clients", "~/*/acme", "**/acme", "~/cli*"],
)
def test_a_rule_works_as_people_type_it(rule, kept, projects, scratch_home):
    Transcript(projects, cwd=f"{scratch_home}/clients/acme/site").say("Layoffs.").reply().save()
    write_settings(f"[store]\nexclude = ['{rule}']")
    assert "Layoffs" not in kept()


@pytest.mark.parametrize("rule", ["$NO_SUCH/clients", "clients", "~/a, ~/b", "~\\clients", "~/{a,b}", "~nobody9/x"])
def test_a_rule_that_cannot_work_is_refused(rule, cli, projects, store):
    Transcript(projects).reply().save()
    write_settings(f"[store]\nexclude = ['{rule}']")
    outcome = cli("report", "usage")
    assert (outcome.status, "store.exclude" in outcome.err, store.exists()) == (1, True, False)


@pytest.mark.parametrize(
    "act",
    [
        lambda t: t.bash("cd acme && cat layoffs.csv"),
        lambda t: t.bash("git -C acme log -- layoffs.csv"),
        lambda t: t.bash("wc -l $HOME/clients/acme/layoffs.csv"),
        lambda t: t.bash(f"open file://{t.cwd}/acme/layoffs.csv"),
        lambda t: t.read_file("acme/layoffs.csv"),
        lambda t: t.say("Look at ~/clients/acme/layoffs.csv").reply(),
        lambda t: t.attach("file", filename=f"{t.cwd}/acme/layoffs.csv", content="x" * 99).reply(),
    ],
)
def test_a_session_that_reaches_in_from_the_folder_above_is_excluded(act, kept, projects, scratch_home):
    act(Transcript(projects, cwd=f"{scratch_home}/clients").say("Go.")).save()
    Transcript(projects, 2, cwd=f"{scratch_home}/clients").say("Other.").bash("cat acme-two/x.csv").save()
    write_settings("[store]\nexclude = '~/clients/acme'")
    assert ("layoffs" in (texts := kept()), "acme-two" in texts) == (False, True)


def test_a_worktree_is_excluded_even_after_it_has_gone(kept, projects, scratch_home, tmp_path):
    repo = git_repo(scratch_home / "clients" / "acme")
    subprocess.run(["git", "-C", repo, "worktree", "add", "-q", tmp_path / "fix"], check=True)
    Transcript(projects, cwd=str(tmp_path / "fix")).say("Layoffs.").reply().save()
    Transcript(projects, 2, cwd="/home/ann/.codex/worktrees/ab12/acme").say("Layoffs.").reply().save()
    Transcript(projects, 3, cwd=str(tmp_path / "shop")).say("Layoffs.").bash("cat ../fix/a.csv").save()
    write_settings("[store]\nexclude = '~/clients'")
    assert "Layoffs" not in kept()
    shutil.rmtree(tmp_path / "fix")
    assert "Layoffs" not in kept()
    write_settings("")
    assert "Layoffs" in kept()


def test_another_settings_file_does_not_lift_it(kept, cli, projects, tmp_path, store):
    Transcript(projects, cwd="/srv/acme").say("Layoffs.").reply().save()
    (tmp_path / "other.toml").write_text("")
    write_settings("[store]\nexclude = '/srv/acme")
    assert "Nothing is stored or exported" in cli("report", "usage", "--config", tmp_path / "other.toml").err
    assert cli("export", tmp_path / "out", "--config", tmp_path / "other.toml").status == 1
    write_settings("[store]\nexclude = '/srv/acme'")
    assert "Layoffs" not in kept("--config", tmp_path / "other.toml")


def test_a_new_rule_takes_sessions_out_of_the_teams_export(team, projects, scratch_home):
    private = Transcript(projects, 1, cwd="/srv/acme").reply().save()
    assert team.end(Transcript(projects, 2).reply().save()) == {1: 1, 2: 1}
    private.path.unlink()
    shutil.rmtree(scratch_home / "data")
    team.join(more="[store]\nexclude = '/srv/acme'")
    assert team.end() == {2: 1}


def test_doctor_says_what_each_rule_matches(cli, projects):
    Transcript(projects, cwd="/srv/acme").reply().save()
    cli("report", "usage")
    write_settings("[store]\nexclude = ['/srv/acme', '/srv/acne']")
    said = " ".join(cli("doctor").out.split())
    assert "/srv/acme matches 1 session. The store has 1 of them" in said and "/srv/acne matches no session" in said
